"""The cells of tables that hold texts beside labels or scores."""

import math
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable
from typing import Any

from skipvec.text.documents import Document, is_null
from skipvec.text.tokenizer import DEFAULT

_FREQUENT = 6


def comparable(text: Document) -> str:
    """The same for texts that differ only in case, spacing and punctuation, even if one has been tokenised."""
    joined = text if isinstance(text, str) else " ".join(text)
    return "".join(DEFAULT(joined) or joined.split()).replace("'", "")


def label_of(value: Any, where: str) -> str:
    """Labels are text, whatever the format of the file."""
    if is_null(value) or isinstance(value, list | dict) or not str(value).strip():
        raise ValueError(f"{where}: expected one label, but found {value!r}")
    label = unicodedata.normalize("NFC", str(value).strip())
    return label.partition(".")[0] if re.fullmatch(r"-?\d+\.0+", label) else label  # as data frames write 1


def check_spellings(labels: Iterable[str], where: str) -> None:
    """Two labels that differ only in case are more likely a slip than two classes."""
    spellings: dict[str, str] = {}
    for label in sorted(set(labels)):
        if (other := spellings.setdefault(label.casefold(), label)) != label:
            raise ValueError(f"{where} has the labels {other!r} and {label!r}; spell them alike, or rename one")


def warn_of_lone_label(labels: Iterable[str], where: str) -> None:
    """Beside labels that are frequent, one that a single training record has is more likely a slip than a class."""
    counts = Counter(labels).most_common()
    if counts and counts[-1][1] == 1 and counts[0][1] > _FREQUENT:
        warnings.warn(f"{where} has only one training record with the label {counts[-1][0]!r}; a slip?", stacklevel=5)


def score_of(value: Any, where: str) -> float:
    """A finite number, which may have a decimal comma."""
    try:
        score = float(value.replace(",", ".") if isinstance(value, str) else value)
    except (TypeError, ValueError, OverflowError):
        score = math.nan
    if not math.isfinite(score):
        raise ValueError(f"{where}: expected a score, but found {value!r:.60}")
    return score


def text_of(value: Any, where: str) -> str:
    """A missing text is an empty one."""
    if isinstance(value, list | dict):
        raise ValueError(f"{where}: expected a text, but found {value!r:.60}; join ready tokens with spaces")
    return "" if is_null(value) else str(value)
