"""The native engine. cpp/bindings holds the contracts."""

import enum
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

type _Ids = NDArray[np.uint32]
type _Ends = NDArray[np.int64]
type _Keys = NDArray[np.uint64]
type _Floats = NDArray[np.float32]
type _Bytes = bytes | memoryview
type _Report = Callable[[float], None]

SIMD_LEVEL: str
UNICODE_VERSION: str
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

class CharacterTable(enum.Enum):
    FIRST = 0
    UNFOLDED = 1
    FOLDED = 2

class Rules:
    def __init__(
        self,
        whitespace: bool,
        lowercase: bool,
        keep_punctuation: bool,
        mask_numbers: bool,
        split_sentences: bool,
        characters: CharacterTable,
        any_script: bool,
        inner_stops: bool,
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
    def sorted(self, min_count: int = 1, most_words: int = ..., threads: int = 1) -> Vocabulary: ...
    def absorb(self, other: Vocabulary, threads: int = 1) -> _Ids: ...
    def ids_of(self, other: Vocabulary, threads: int = 1) -> _Ids: ...

class Tokenizer:
    def __init__(self, rules: Rules, respell: Callable[[str], str]) -> None: ...
    def tokens(self, text: str) -> list[str]: ...
    def spans(self, text: str, with_words: bool) -> tuple[list[str], _Ends, _Ends, _Ends]: ...
    def sentences(self, text: str) -> list[list[str]]: ...
    def encode(
        self, text: _Bytes, layout: Layout, vocabulary: Vocabulary | None, grow: bool
    ) -> tuple[_Ids, _Ends, _Ends]: ...

def encode_tokens(vocabulary: Vocabulary | None, text: _Bytes, offsets: _Ids, grow: bool) -> _Ids: ...
def hash_runs(ids: _Ids, ends: _Ends, seed: int) -> _Keys: ...
def json_fields(
    lines: _Bytes, paths: list[list[str]], last_is_id: bool, most_spaces_in_token: int | None
) -> tuple[list[list[list[str]]], tuple[NDArray[np.uint8], NDArray[np.uint32], NDArray[np.int64], str] | None]: ...
def count_lines(text: _Bytes) -> int: ...
def renumber(ids: _Ids, sentence_ends: _Ends, document_ends: _Ends, new_ids: _Ids) -> tuple[_Ids, _Ends, _Ends]: ...

class GramIndex:
    def __init__(self, ids: _Ids, ends: _Ends, n: int, threads: int, report: _Report) -> None: ...
    def __len__(self) -> int: ...
    def first_positions(self) -> _Ids: ...
    def occurrences(self) -> _Ids: ...
    def sum_by_skip(self, skips: NDArray[np.uint8], threads: int) -> tuple[_Ends, _Ends]: ...
    def gram_at(self, threads: int) -> _Ids: ...

class CoverageScan:
    def __init__(self, index: GramIndex, k: int, threads: int = 1) -> None: ...
    def scan(self, ids: _Ids, ends: _Ends) -> None: ...
    def smallest_skips(self, threads: int) -> NDArray[np.uint8]: ...

class RankedScan:
    def __init__(self, index: GramIndex, k: int, threads: int = 1) -> None: ...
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
    def all_keys(self, ids: _Ids, ends: _Ends) -> _Keys: ...
    def count(
        self,
        ids: _Ids,
        ends: _Ends,
        min_count: int,
        memory: int,
        releases: list[bool],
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
    def present(self, ids: _Ids, sentence_ends: _Ends, document_ends: _Ends) -> tuple[_Ids, _Ids]: ...

type _Doubles = NDArray[np.float64]

def row_sums(
    columns: _Ids, ends: _Ends, values: _Doubles | None, weights: _Doubles, scales: _Doubles
) -> tuple[_Doubles, _Doubles]: ...
def prediction_lines(
    ids: int | list[str], labels: list[str], scores: _Doubles, are_probabilities: bool, is_multilabel: bool
) -> bytes: ...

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
        dim: int = ...,
    ) -> None: ...
    def use_subwords(self, rows: _Ids, edges: _Ends) -> None: ...
    def use_tags(self, rows: _Ids, edges: _Ends) -> None: ...
    def train(
        self,
        ids: _Ids,
        ends: _Ends,
        documents: _Floats | None,
        rates: tuple[float, float],
        seed: int,
        threads: int,
        report: _Report,
        in_lanes: bool,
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
def cosine(first: _Floats, second: _Floats) -> float: ...

class BestRows:
    def __init__(self, queries: int, top: int, among_itself: bool) -> None: ...
    def add(
        self, scores: _Floats, first_query: int, first_row: int, query_scales: _Floats, row_scales: _Floats
    ) -> None: ...
    def finish(self) -> tuple[NDArray[np.int64], _Floats]: ...

def best_products(
    column_ends: _Ends,
    rows: _Ids,
    values: _Floats,
    row_count: int,
    query_ends: _Ends,
    columns: _Ids,
    weights: _Floats,
    top: int,
    threads: int,
    report: _Report,
) -> tuple[NDArray[np.int64], _Floats]: ...
def add_margins(
    layout: GramKeys,
    keys: _Keys,
    counts: NDArray[np.generic],
    margins: NDArray[np.int64],
    threads: int,
    report: _Report,
) -> None: ...
def subtract_cut_grams(
    ids: _Ids,
    ends: _Ends,
    are_mapped: list[bool],
    n: int,
    k: int,
    margins: NDArray[np.int64],
    threads: int,
    report: _Report,
) -> None: ...
def count_pairs_of(layout: GramKeys, keys: _Keys, marks: NDArray[np.uint8]) -> int: ...
def gathered(pieces: Sequence[list[list[str]]]) -> list[list[str]]: ...
def hidden_lists(words: list[str], ids: _Ids, ends: _Ends) -> list[list[str]]: ...
def find_keys(keys: _Keys, wanted: _Keys) -> NDArray[np.int64]: ...
def encode_words(words: Vocabulary, vocabulary: Vocabulary | None, grow: bool) -> _Ids: ...

class PhraseJoiner:
    def __init__(self, words: Vocabulary, ids: _Ids, ends: _Ends, delimiter: str) -> None: ...
    def join(
        self, words: Vocabulary, ids: _Ids, sentence_ends: _Ends, document_ends: _Ends
    ) -> tuple[_Ids, _Ends, _Ends]: ...
    def numbering(self, words: Vocabulary) -> PhraseNumbering: ...
    def join_numbered(
        self, numbering: PhraseNumbering, ids: _Ids, ends: _Ends
    ) -> tuple[tuple[_Ids, _Ends, _Ends], _Ids]: ...

class PhraseNumbering:
    def tokens(self) -> _Ids: ...

class Bridges:
    def __init__(self, connectors: _Ids, word_count: int) -> None: ...
    def __len__(self) -> int: ...
    def connectors_of(self, bridge: int) -> list[int]: ...
    def absorb(self, other: Bridges) -> _Ids: ...
    def find(self, ids: _Ids, ends: _Ends) -> _Ids: ...

class ItemIndex:
    def __init__(
        self,
        ids: NDArray[np.uint32],
        ends: tuple[NDArray[np.int64], ...],
        letters: NDArray[np.float32],
        is_number: NDArray[np.bool_],
        report: Callable[[float], None],
    ) -> None: ...
    def standings(self) -> NDArray[np.uint8]: ...
    def reach(self) -> int: ...

class LeakScan:
    def __init__(self, index: ItemIndex, lowest_score: float, threshold: float) -> None: ...
    def scan(
        self, ids: NDArray[np.uint32], ends: NDArray[np.int64]
    ) -> tuple[NDArray[np.int64], NDArray[np.float64], NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]: ...

type _Sketch = tuple[NDArray[np.uint64], _Ids, _Ids]

class CopyRules:
    bands: int
    rows: int
    def __init__(self, threshold: float, shingle: int, min_words: int, has_marks: bool) -> None: ...
    def sketch_text(self, tokenizer: Tokenizer, text: bytes | memoryview, layout: Layout) -> _Sketch: ...
    def sketch_ids(self, vocabulary: Vocabulary, ids: _Ids, document_ends: _Ends) -> _Sketch: ...

class CopyFinder:
    def __init__(self, rules: CopyRules, memory: int, descriptors: Sequence[int]) -> None: ...
    def add_keys(self, keys: NDArray[np.uint64]) -> int: ...
    def add_tokens(self, block: int, edges: _Ids, tokens: _Ids) -> None: ...
    def find(
        self,
        order: NDArray[np.int64],
        threads: int,
        report: _Report,
        fetch_tokens: Callable[[NDArray[np.uint8]], None] | None,
        use: Callable[[_Ids, _Ids, _Floats], None],
    ) -> None: ...

OPENING_SPACE: bytes

class PieceGroup(enum.Enum):
    SPACE = 0
    ALONE = 1
    LETTER = 2
    DIGIT = 3
    OTHER = 4

class PieceModel:
    @staticmethod
    def word_level(pieces: Vocabulary, unknown: int) -> PieceModel: ...
    @staticmethod
    def word_piece(pieces: Vocabulary, unknown: int, continuing: str, most_characters: int) -> PieceModel: ...
    @staticmethod
    def unigram(pieces: Vocabulary, scores: NDArray[np.float64]) -> PieceModel: ...
    @staticmethod
    def byte_pairs(pieces: Vocabulary, merges: _Ids, takes_whole_words: bool) -> PieceModel: ...

type _AskLibrary = Callable[[list[bytes]], Sequence[list[int] | None]]

class PieceSplitter:
    def __init__(
        self,
        model: PieceModel | None,
        leads: tuple[str, str],
        form_of: Callable[[str], tuple[bool, list[tuple[PieceGroup, str]] | None]],
        of_stretches: _AskLibrary | None,
        of_documents: _AskLibrary,
        limits: tuple[int, int],
    ) -> None: ...
    def split(self, text: bytes, numbers: _Ids) -> tuple[_Ids, _Ends, _Ends]: ...

def add_words(words: Vocabulary, ids: _Ids, vocabulary: Vocabulary) -> _Ids: ...
def expand_ids(ids: _Ids, ends: _Ends, edges: _Ids, values: _Ids) -> tuple[_Ids, _Ends]: ...
def find_later_words(vocabulary: Vocabulary, other: Vocabulary, first: int) -> _Ids: ...
def marked_if_short(texts: object, size: int) -> bytes | None: ...

class IdFinder:
    def __init__(self, tokenizer: Tokenizer | PieceSplitter, ids: Vocabulary | _Ids) -> None: ...

class Pooling:
    def __init__(
        self,
        matrix: _Floats,
        weights: _Floats,
        components: _Floats,
        strengths: _Floats,
        scale_dimensions: bool,
        normalize: bool,
    ) -> None: ...
    def pool(self, rows: _Ids, ends: _Ends, extra: _Floats, out: _Floats) -> int: ...
    def pool_texts(
        self, texts: object, size: int, finder: IdFinder, mend: Callable[[str], list[int]] | None
    ) -> _Floats | None: ...
