"""What `count_skipgrams` returns."""

import bisect
import functools
import os
from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from skipvec import _core
from skipvec.grams.counting import KeyCounts
from skipvec.runtime.arguments import whole_number
from skipvec.storage.folder import Stored, write_folder
from skipvec.text.tokenizer import TokenizerFunction, describe_tokenizer, restore_tokenizer

_ROWS_AT_ONCE = 1 << 16


class SkipgramCounts:
    """A read-only table of skip-grams and their counts, mapped from disk.

    `counts["hit", "the"]` is a gram's count, or 0. Iteration, `items`, `ids` and `counts` share one order, which looks
    random but is the same on every machine. `total` is the number of skip-grams in the text, those under `min_count`
    included.
    """

    def __init__(
        self,
        n: int,
        k: int,
        min_count: int,
        vocabulary: _core.Vocabulary,
        table: KeyCounts,
        tokenizer: TokenizerFunction | None,
    ) -> None:
        self.n, self.k, self.min_count, self.total, self.tokenizer = n, k, min_count, table.total, tokenizer
        self._vocabulary, self._table = vocabulary, table
        self._layout = _core.GramKeys([(n, k)], len(vocabulary))
        if table.keys.shape != (len(table.counts), self._layout.width):
            raise ValueError("the table of counts is damaged: its keys do not fit its counts")

    def __len__(self) -> int:
        return len(self._table.counts)

    def __repr__(self) -> str:
        return f"SkipgramCounts(n={self.n}, k={self.k}: {len(self):,} distinct grams, {self.total:,} in the text)"

    def __getitem__(self, gram: str | Sequence[str]) -> int:
        words = (gram,) if isinstance(gram, str) else tuple(gram)
        if len(words) != self.n:
            raise KeyError(f"a gram here is a tuple of {self.n} words, not {gram!r}")
        ids = np.array([[self._vocabulary.find(word) for word in words]], np.uint32)
        key, keys = self._layout.scramble(self._layout.pack(ids))[0].tolist(), self._table.keys
        row = bisect.bisect_left(range(len(keys)), key, key=lambda at: keys[at].tolist())
        return int(self._table.counts[row]) if row < len(keys) and keys[row].tolist() == key else 0

    def __contains__(self, gram: str | Sequence[str]) -> bool:
        return self[gram] > 0

    def __iter__(self) -> Iterator[tuple[str, ...]]:
        return (gram for gram, _ in self.items())

    def keys(self) -> Iterator[tuple[str, ...]]:
        """Each gram."""
        return iter(self)

    def items(self) -> Iterator[tuple[tuple[str, ...], int]]:
        """Each gram with its count."""
        for start in range(0, len(self), _ROWS_AT_ONCE):
            yield from self._items_at(slice(start, start + _ROWS_AT_ONCE))

    def most_common(self, top: int | None = None) -> list[tuple[tuple[str, ...], int]]:
        """The `top` most frequent grams with their counts, or all of them; by falling count, then by words."""
        top = len(self) if top is None else whole_number("top", top, 0)
        counts, best = self._table.counts, np.empty(0, np.intp)
        step = max(16 * _ROWS_AT_ONCE, top)
        for start in range(0, len(self) if top else 0, step):
            least = counts[best[-1]] if len(best) == top else 0
            rows = np.concatenate([best, start + np.flatnonzero(counts[start : start + step] > least)])
            best = rows[np.argsort(-counts[rows].astype(np.int64), kind="stable")[:top]]
        return sorted(self._items_at(best), key=lambda item: (-item[1], item[0]))

    @functools.cached_property
    def words(self) -> tuple[str, ...]:
        """The word of each id, the most frequent first."""
        return tuple(self._vocabulary.words())

    @property
    def ids(self) -> NDArray[np.uint32]:
        """A new array with a row of n word ids for each gram."""
        ids = np.empty((len(self), self.n), np.uint32)
        for start in range(0, len(self), _ROWS_AT_ONCE):
            ids[start : start + _ROWS_AT_ONCE] = self._ids_at(slice(start, start + _ROWS_AT_ONCE))
        return ids

    @property
    def counts(self) -> NDArray[np.int64]:
        """A new array with each gram's count."""
        return self._table.counts.astype(np.int64)

    def to_pandas(self) -> Any:
        """A data frame with the categorical columns word1 to wordN and the column count. Needs pandas."""
        import pandas as pd

        words = pd.CategoricalDtype(pd.Index(self.words, dtype=object))
        columns = {f"word{at}": pd.Categorical.from_codes(ids, dtype=words) for at, ids in enumerate(self.ids.T, 1)}
        return pd.DataFrame({**columns, "count": self.counts})

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a folder that `skipvec.load` opens."""
        write_folder(path, "SkipgramCounts", {**self._state(), "tokenizer": describe_tokenizer(self.tokenizer)})

    def _ids_at(self, rows: slice | NDArray[np.intp]) -> NDArray[np.uint32]:
        return self._layout.unpack(self._layout.unscramble(self._table.keys[rows]))

    def _items_at(self, rows: slice | NDArray[np.intp]) -> Iterator[tuple[tuple[str, ...], int]]:
        grams = zip(*map(self._vocabulary.words_at, self._ids_at(rows).T), strict=True)
        return zip(grams, self._table.counts[rows].tolist(), strict=True)

    def _state(self) -> Stored:
        shape = {"n": self.n, "k": self.k, "min_count": self.min_count}
        return {**shape, "words": self.words, "word_counts": self._vocabulary.counts(), **self._table._asdict()}

    @classmethod
    def _of_state(cls, state: Stored, tokenizer: TokenizerFunction | None) -> Self:
        table = KeyCounts(state["keys"], state["counts"], state["total"])
        return cls(
            state["n"],
            state["k"],
            state["min_count"],
            _core.Vocabulary(state["words"], state["word_counts"]),
            table,
            tokenizer,
        )

    @classmethod
    def _restore(cls, stored: Stored, tokenizer: TokenizerFunction | None) -> Self:
        return cls._of_state(stored, restore_tokenizer(stored["tokenizer"], tokenizer))

    def __reduce__(self) -> tuple[Any, ...]:
        return self._of_state, (self._state(), self.tokenizer)
