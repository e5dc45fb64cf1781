"""The native engine. cpp/bindings holds the contracts."""

import enum
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Ids: TypeAlias = NDArray[np.uint32]
_Ends: TypeAlias = NDArray[np.int64]
_Keys: TypeAlias = NDArray[np.uint64]
_Floats: TypeAlias = NDArray[np.float32]
_Bytes: TypeAlias = bytes | memoryview
_Report: TypeAlias = Callable[[float], None]

SIMD_LEVEL: str
ABSENT: int
UNCOVERED: int
NEVER: int
LONGEST_GRAM: int
ROW_MULTIPLE: int
MOST_BLOCKS: int
MOST_BLOCK_ROWS: int

class Layout(enum.Enum):
    LINES = 0
    WHOLE = 1
    MARKED = 2

class Rules:
    def __init__(
        self, whitespace: bool, lowercase: bool, keep_punctuation: bool, mask_numbers: bool, split_sentences: bool
    ) -> None: ...
    def last_cut(self, text: _Bytes) -> int: ...

class Vocabulary:
    def __init__(self, words: Sequence[str] = ..., counts: _Ends = ...) -> None: ...
    def __len__(self) -> int: ...
    def bytes(self) -> int: ...
    def find(self, word: str) -> int: ...
    def words(self) -> list[str]: ...
    def words_at(self, ids: _Ids) -> list[str]: ...
    def counts(self) -> NDArray[np.int64]: ...
    def sorted(self, min_count: int = 1, most_words: int = ...) -> Vocabulary: ...
    def absorb(self, other: Vocabulary) -> _Ids: ...
    def ids_of(self, other: Vocabulary) -> _Ids: ...

class Tokenizer:
    def __init__(self, rules: Rules, respell: Callable[[str], str]) -> None: ...
    def sentences(self, text: _Bytes) -> list[list[str]]: ...
    def encode(
        self, text: _Bytes, layout: Layout, vocabulary: Vocabulary | None, grow: bool
    ) -> tuple[_Ids, _Ends, _Ends]: ...

def encode_tokens(vocabulary: Vocabulary | None, text: _Bytes, offsets: _Ids, grow: bool) -> _Ids: ...
def hash_runs(ids: _Ids, ends: _Ends, seed: int) -> _Keys: ...
def count_lines(text: _Bytes) -> int: ...
def renumber(ids: _Ids, sentence_ends: _Ends, document_ends: _Ends, new_ids: _Ids) -> tuple[_Ids, _Ends, _Ends]: ...

class GramIndex:
    def __init__(self, ids: _Ids, ends: _Ends, n: int, report: _Report) -> None: ...
    def __len__(self) -> int: ...
    def first_positions(self) -> _Ids: ...
    def occurrences(self) -> _Ids: ...
    def gram_at(self) -> _Ids: ...

class CoverageScan:
    def __init__(self, index: GramIndex, k: int) -> None: ...
    def scan(self, ids: _Ids, ends: _Ends) -> None: ...
    def smallest_skips(self) -> NDArray[np.uint8]: ...

class RankedScan:
    def __init__(self, index: GramIndex, k: int) -> None: ...
    def scan(self, ids: _Ids, ends: _Ends, stretch_ends: _Ends, ranks: NDArray[np.int64]) -> NDArray[np.int64]: ...
    def lowest_ranks(self) -> NDArray[np.int64]: ...

class GramKeys:
    def __init__(self, orders: Sequence[tuple[int, int]], largest_id: int) -> None: ...
    @property
    def width(self) -> int: ...
    @property
    def pattern_count(self) -> int: ...
    def pack(self, ids: _Ids) -> _Keys: ...
    def unpack(self, keys: _Keys) -> _Ids: ...
    def scramble(self, keys: _Keys) -> _Keys: ...
    def unscramble(self, keys: _Keys) -> _Keys: ...
    def count(
        self,
        ids: _Ids,
        ends: _Ends,
        min_count: int,
        memory: int,
        ids_are_mapped: bool,
        descriptors: list[int],
        wide_counts: bool,
        threads: int,
        report: _Report,
    ) -> tuple[int, NDArray[np.uint8], NDArray[np.uint8]]: ...

class FeatureIndex:
    def __init__(self, keys: GramKeys, features: _Keys) -> None: ...
    def rows(
        self, ids: _Ids, sentence_ends: _Ends, document_ends: _Ends, threads: int, report: _Report
    ) -> list[tuple[_Ids, _Ids, _Ids]]: ...

class Objective(enum.Enum):
    SKIPGRAM = 0
    CBOW = 1
    DM = 2
    DBOW = 3
    DBOW_WORDS = 4

class WindowModel:
    def __init__(
        self,
        objective: Objective,
        input: _Floats,
        output: _Floats,
        counts: _Ends,
        window: int,
        negative: int,
        subsample: float,
        negative_power: float,
    ) -> None: ...
    def use_subwords(self, rows: _Ids, edges: _Ends) -> None: ...
    def train(
        self,
        ids: _Ids,
        ends: _Ends,
        documents: _Floats | None,
        rates: tuple[float, float],
        seed: int,
        threads: int,
        report: _Report,
    ) -> tuple[float, int]: ...
    def infer(
        self,
        ids: _Ids,
        ends: _Ends,
        documents: _Floats,
        epochs: int,
        rates: tuple[float, float],
        seed: int,
        threads: int,
        report: _Report,
    ) -> None: ...

class Cooccurrences:
    def __init__(
        self,
        ids: _Ids,
        ends: _Ends,
        blocks: int,
        block_rows: int,
        window: int,
        x_max: float,
        alpha: float,
        memory: int,
        spill_descriptor: int,
        cell_descriptor: int,
        threads: int,
        report: _Report,
    ) -> None: ...
    def __len__(self) -> int: ...
    def spills(self) -> int: ...
    def train(
        self, rows: _Floats, biases: _Floats, rate: float, seed: int, threads: int, report: _Report
    ) -> tuple[float, int]: ...

def subword_buckets(words: Iterable[str], min_n: int, max_n: int, buckets: int) -> tuple[_Ids, _Ends]: ...
def add_rows(matrix: _Floats, rows: _Ids, ends: NDArray[Any], sums: _Floats) -> None: ...
def parse_rows(text: bytes, dim: int, encoding: str) -> tuple[list[str], _Floats, int, bool]: ...
def format_rows(words: Sequence[bytes], matrix: _Floats) -> bytes: ...
