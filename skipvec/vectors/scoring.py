"""Word-similarity and analogy files, and the scores that vectors get on them."""

import dataclasses
import os
import re
from collections.abc import Iterator

from skipvec.text.corpus import Corpus
from skipvec.text.tables import cells_of

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|\.\d+)")


@dataclasses.dataclass(frozen=True)
class _Score:
    used: int
    total: int

    @property
    def skipped(self) -> float:
        """The share of items left out because a word has no vector."""
        return 1 - self.used / self.total

    def _skipped_note(self) -> str:
        return f"on {self.used:,} of {self.total:,} items ({self.skipped:.1%} skipped)"


@dataclasses.dataclass(frozen=True, repr=False)
class SimilarityScore(_Score):
    """The correlation of cosines with people's ratings, over the `used` of `total` word pairs."""

    spearman: float
    pearson: float

    def __float__(self) -> float:
        return self.spearman

    def __repr__(self) -> str:
        return f"Spearman {self.spearman:.3f}, Pearson {self.pearson:.3f} {self._skipped_note()}"


@dataclasses.dataclass(frozen=True, repr=False)
class AnalogyScore(_Score):
    """How many of the `used` of `total` questions were answered correctly, in all and in each of `sections`."""

    correct: int
    sections: dict[str, "AnalogyScore"]

    @property
    def accuracy(self) -> float:
        """Over the questions used; NaN for a section that has none."""
        return self.correct / self.used if self.used else float("nan")

    def __float__(self) -> float:
        return self.accuracy

    def __repr__(self) -> str:
        return f"accuracy {self.accuracy:.3f} {self._skipped_note()}"


def _lines(path: str | os.PathLike[str], encoding: str) -> Iterator[tuple[int, str]]:
    """Those that are not blank or comments, with their numbers."""
    lines = enumerate(map(str, Corpus(path, encoding=encoding, format="text")), 1)
    return ((number, line.strip()) for number, line in lines if line.strip(" \t,;") and not line.startswith("#"))


def read_rated_pairs(path: str | os.PathLike[str], encoding: str) -> list[tuple[str, str, float]]:
    """Each row has two words, and a rating where the first has its first number. Titles and headers are skipped."""
    pairs: list[tuple[str, str, float]] = []
    column = 0
    for number, line in _lines(path, encoding):
        separator = next((separator for separator in "\t;|," if line.count(separator) > 1), None)
        cells = [cell.strip() for cell in (cells_of(line, separator) if separator else line.split())]
        if len(cells) > 3 and (cells[0].isdigit() or not cells[0]) and not _NUMBER.fullmatch(cells[2]):
            del cells[0]  # a row number
        if not pairs:
            column = next((at for at in range(2, len(cells)) if _NUMBER.fullmatch(cells[at])), len(cells))
        if column < len(cells) and _NUMBER.fullmatch(cells[column]):
            pairs.append((cells[0], cells[1], float(cells[column].replace(",", "."))))
        elif pairs:
            raise ValueError(f"{path}, line {number}: expected two words and a rating, but found {line[:80]!r}")
    if not pairs:
        raise ValueError(f"{path} has no rows of two words and a rating")
    return pairs


def read_analogies(path: str | os.PathLike[str], encoding: str) -> list[tuple[str, list[str]]]:
    """Each question's section and its four words. A line such as ": family" starts a section."""
    section = ""
    questions = []
    for number, line in _lines(path, encoding):
        words = re.split(r"[\s,;]+", line)
        if line.startswith(":"):
            section = line[1:].strip(" \t,;")
        elif len(words) == 4:
            questions.append((section, words))
        else:
            raise ValueError(f"{path}, line {number}: expected four words or ': section', but found {line[:80]!r}")
    if not questions:
        raise ValueError(f"{path} has no analogy questions")
    return questions


def tally_answers(answers: list[tuple[str, bool | None]]) -> AnalogyScore:
    """From each question's section and whether it was answered correctly, or None if it was skipped."""

    def score(results: list[bool | None], sections: dict[str, AnalogyScore]) -> AnalogyScore:
        return AnalogyScore(len(results) - results.count(None), len(results), results.count(True), sections)

    by_section: dict[str, list[bool | None]] = {}
    for section, result in answers:
        by_section.setdefault(section, []).append(result)
    return score([result for _, result in answers], {name: score(results, {}) for name, results in by_section.items()})
