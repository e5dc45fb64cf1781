"""Cuts a corpus into blocks of bytes that threads can turn into word ids independently."""

import dataclasses
import functools
import itertools
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from skipvec import _core
from skipvec._objects import DOCUMENT_END, DocumentPacker
from skipvec.text import documents, records, shards
from skipvec.text.corpus import Corpus
from skipvec.text.documents import Document
from skipvec.text.files import File
from skipvec.text.parts import Part
from skipvec.text.readers import chunks
from skipvec.text.readers.batch import Batch, Packed
from skipvec.text.readers.ranges import LineFile, has_ranges
from skipvec.text.records import OnRead
from skipvec.text.tokenizer import BaseTokenizer

LONGEST_WORD_BYTES = 16 << 20
_FORMAT_BYTES = 1 << 16


class Encoded(NamedTuple):
    """Word ids, and the number of them before each end. In a block, ids after the last end continue in the next."""

    ids: NDArray[np.uint32]
    sentence_ends: NDArray[np.int64]
    document_ends: NDArray[np.int64]


class Block:
    """Some text. If it holds whole documents, it can give each of them, and their ids if the source has `id=`."""

    size: int
    record_ids: Sequence[Any] | None = None

    def encode(self, vocabulary: _core.Vocabulary | None, *, grow: bool = False) -> Encoded:
        """New words are added if `grow` is set, and are otherwise `_core.ABSENT`. No vocabulary gives words' hashes."""
        raise NotImplementedError

    def documents(self) -> Sequence[Document]:
        """Each is decoded only when it is asked for."""
        raise NotImplementedError

    def pieces(self) -> list[Block]:
        """The same text as blocks that are each a TextBlock or a TokenBlock."""
        return [self]


@dataclasses.dataclass
class TextBlock(Block):
    """UTF-8 that starts and ends between tokens, but perhaps within a sentence."""

    text: bytes | memoryview
    layout: _core.Layout
    tokenizer: BaseTokenizer
    part: Part  # with the line on which the block starts, for errors
    line: int | Callable[[], int] = 1

    def __post_init__(self) -> None:
        self.size = len(self.text)

    def encode(self, vocabulary: _core.Vocabulary | None, *, grow: bool = False) -> Encoded:
        try:
            return Encoded(*self.tokenizer.encode(self.text, self.layout, vocabulary, grow))
        except UnicodeError as error:
            (offset,) = error.args
            problem = chunks.undecodable(UnicodeDecodeError("utf-8", bytes(self.text), offset, offset + 1, ""))
            line = (self.line() if callable(self.line) else self.line) + _core.count_lines(self.text[:offset])
            raise ValueError(f"{self.part}, line {line}: {problem}") from None

    def documents(self) -> Sequence[Document]:
        return _Texts(self.text, self.layout)


class _FileBlock(Block):
    """A range of a file of lines, which is read by the thread that uses it, and under no lock."""

    def __init__(self, file: LineFile, at: range, tokenizer: BaseTokenizer) -> None:
        self._file, self._at, self._tokenizer, self.size = file, at, tokenizer, len(at)

    def encode(self, vocabulary: _core.Vocabulary | None, *, grow: bool = False) -> Encoded:
        return self._read().encode(vocabulary, grow=grow)

    def documents(self) -> Sequence[Document]:
        return self._read().documents()

    def pieces(self) -> list[Block]:
        return [self._read()]

    def _read(self) -> TextBlock:
        line = functools.partial(self._file.line_at, self._at.start)
        return TextBlock(self._file.text(self._at), _core.Layout.LINES, self._tokenizer, self._file.part, line)


class _Texts(Sequence[Document]):
    def __init__(self, text: bytes | memoryview, layout: _core.Layout) -> None:
        self._text, self._is_marked = text, layout == _core.Layout.MARKED
        is_end = self._is_marked and np.frombuffer(text, np.uint8) == ord(DOCUMENT_END)
        self._ends = np.flatnonzero(is_end) + 1 if self._is_marked else chunks.line_ends(text)

    def __len__(self) -> int:
        return len(self._ends)

    def __getitem__(self, number: Any) -> Any:
        raw = bytes(self._text[self._ends[number - 1] if number else 0 : self._ends[number]])
        return raw.rstrip(DOCUMENT_END if self._is_marked else b"\r\n").decode("utf-8", "surrogatepass")


@dataclasses.dataclass
class TokenBlock(Block):
    """Whole documents of ready tokens, each one sentence."""

    text: bytes | memoryview
    offsets: NDArray[np.uint32]
    document_ends: NDArray[np.int64]
    tokenizer: BaseTokenizer
    sources: Sequence[Document] | None = None  # what a function made the tokens from

    def __post_init__(self) -> None:
        self.size = len(self.text)

    def encode(self, vocabulary: _core.Vocabulary | None, *, grow: bool = False) -> Encoded:
        return Encoded(*self.tokenizer.encode_ready(self.text, self.offsets, self.document_ends, vocabulary, grow))

    def documents(self) -> Sequence[Document]:
        return _TokenLists(self) if self.sources is None else self.sources


class _TokenLists(Sequence[Document]):
    def __init__(self, block: TokenBlock) -> None:
        self._block = block

    def __len__(self) -> int:
        return len(self._block.document_ends)

    def __getitem__(self, number: Any) -> Any:
        block, ends = self._block, self._block.document_ends
        edges = block.offsets[ends[number - 1] if number else 0 : ends[number] + 1].tolist()
        return [str(block.text[a:b], "utf-8", "surrogatepass") for a, b in itertools.pairwise(edges)]


class _RecordBlock(Block):
    """A batch, which is parsed by the thread that first uses it."""

    def __init__(self, batch: Batch, reader: BlockReader) -> None:
        self._batch, self._reader, self.size = batch, reader, batch.size

    @functools.cached_property
    def _parsed(self) -> list[Block]:
        batch, reader = self._batch, dataclasses.replace(self._reader, size=sys.maxsize)
        if (packed := batch.packed()) is None:
            return list(reader.record_blocks(batch.part, batch.records()))
        return [reader.packed_block(batch.part, packed)]

    def encode(self, vocabulary: _core.Vocabulary | None, *, grow: bool = False) -> Encoded:
        pieces = [block.encode(vocabulary, grow=grow) for block in self._parsed]
        if len(pieces) == 1:
            return pieces[0]
        starts = itertools.accumulate((len(piece.ids) for piece in pieces), initial=0)
        moved = [(ids, a + at, b + at) for (ids, a, b), at in zip(pieces, starts, strict=False)]
        nothing = np.empty(0, np.uint32), np.empty(0, np.int64), np.empty(0, np.int64)
        ids, sentence_ends, document_ends = map(np.concatenate, zip(nothing, *moved, strict=True))
        return Encoded(ids, np.unique(sentence_ends), document_ends)

    def documents(self) -> Sequence[Document]:
        found = [block.documents() for block in self._parsed]
        return found[0] if len(found) == 1 else list(itertools.chain(*found))

    def pieces(self) -> list[Block]:
        return self._parsed

    @functools.cached_property
    def record_ids(self) -> Sequence[Any] | None:  # type: ignore[override]
        has_ids = self._batch.part.options.id is not None
        return [name for block in self._parsed for name in block.record_ids or ()] if has_ids else None


@dataclasses.dataclass(frozen=True)
class BlockReader:
    """Reads a corpus as streams of blocks of about `size` bytes: one stream for each of `parts`.

    With `whole_documents`, blocks end only where documents do.
    """

    corpus: Corpus
    tokenizer: BaseTokenizer
    size: int
    whole_documents: bool = False

    @functools.cached_property
    def parts(self) -> list[Part]:
        """The corpus's, with large Parquet files in ranges that threads can decode side by side."""
        return shards.for_threads(self.corpus.parts)

    @property
    def needs_calling_thread(self) -> bool:
        """Users' iterables and functions may be tied to their thread, and only that one can be woken from a pipe."""
        return self.tokenizer.function is not None or any(not part.file or part.file.is_pipe for part in self.parts)

    def extent(self) -> tuple[int | None, str]:
        """The sum of what the streams will report to `on_read`, if known, and its unit."""
        parts = self.corpus.parts
        if len(parts) == 1 and parts[0].file is None:
            return len(parts[0].items) if isinstance(parts[0].items, Sized) else None, "documents"
        sizes = [file.size for file in self.corpus.files if file.size is not None]
        return sum(sizes) if len(sizes) == len(parts) else None, "bytes"

    def streams(self, on_read: OnRead) -> list[Iterator[Block]]:
        """Nothing is opened before a stream's first block is asked for."""
        return [self._blocks(part, on_read) for part in self.parts]

    def _blocks(self, part: Part, on_read: OnRead) -> Iterator[Block]:
        options, is_native = part.options, self.tokenizer.function is None
        is_whole_file = options.document == "file" and not self.whole_documents
        if part.file and is_native and part.is_plain_text and has_ranges(part, part.file, self.size):
            yield from self._ranges(part, part.file, on_read)
        elif part.file and is_native and (part.is_plain_text or is_whole_file):
            _, content = records.OpenFile(part, part.file, self.size, on_read).text(options.errors)
            yield from self._cut(content if is_whole_file else _with_last_line_ended(content), part, is_whole_file)
            if is_whole_file:
                yield TextBlock(DOCUMENT_END, _core.Layout.MARKED, self.tokenizer, part)
        elif not part.file and not options.fields and options.tokens is not False:
            yield from self.item_blocks(part, on_read)
        else:
            yield from self.batch_blocks(part, records.batches(part, self.size, on_read))

    def item_blocks(self, part: Part, on_read: OnRead) -> Iterator[Block]:
        """For a part that is an iterable of documents."""
        return self.document_blocks(part, documents.items_of(part.items), on_read)

    def batch_blocks(self, part: Part, batches: Iterator[Batch]) -> Iterator[Block]:
        """For a part that holds records."""
        if self.tokenizer.function is None and (part.file or records.holds_arrow(part)):
            return (_RecordBlock(batch, self) for batch in batches)
        return self.record_blocks(part, (record for batch in batches for record in batch.records()))

    def _ranges(self, part: Part, file: File, on_read: OnRead) -> Iterator[Block]:
        records.OpenFile(part, file, _FORMAT_BYTES)  # which refuses what is not text
        lines = LineFile(part, file.name)
        for at in lines.ranges(self.size, *self._cutting(_core.Layout.LINES, self.whole_documents)):
            on_read(len(at))
            yield _FileBlock(lines, at, self.tokenizer)

    def _cut(self, content: Iterable[bytes], part: Part, is_one_document: bool) -> Iterator[TextBlock]:
        layout = _core.Layout.WHOLE if is_one_document else _core.Layout.LINES
        pieces = chunks.cut(part, content, *self._cutting(layout, self.whole_documents))
        return (TextBlock(text, layout, self.tokenizer, part, line) for text, line in pieces)

    def _cutting(self, layout: _core.Layout, between_lines: bool) -> tuple[Callable[[bytes], int], int, str]:
        """Where a block may end, the most bytes that may pass without such a place, and what those places part."""
        if between_lines:
            return chunks.after_last_line, chunks.LONGEST_DOCUMENT_BYTES, "documents"
        return lambda text: self.tokenizer.last_cut(text, layout), LONGEST_WORD_BYTES, "words"

    def packed_block(self, part: Part, packed: Packed) -> Block:
        block: Block
        if packed.tokens is None:
            block = TextBlock(packed.text, _core.Layout.MARKED, self.tokenizer, part)
        else:
            block = TokenBlock(packed.text, *packed.tokens, self.tokenizer)
        if part.options.id is not None and self.whole_documents:
            block.record_ids = packed.ids()
        return block

    def record_blocks(self, part: Part, found: Iterable[tuple[Any, Document]]) -> Iterator[Block]:
        if part.options.id is None or not self.whole_documents:
            return self.document_blocks(part, (document for _, document in found))
        for_ids, for_text = itertools.tee(found)
        return self.document_blocks(part, (document for _, document in for_text), ids=(name for name, _ in for_ids))

    def document_blocks(
        self,
        part: Part,
        items: Iterable[Any],
        on_read: OnRead = lambda _: None,
        ids: Iterator[Any] | None = None,
        clean: Callable[[Any, int], Document] = documents.clean_document,
    ) -> Iterator[Block]:
        tokenizer, sources = self.tokenizer, None
        if function := tokenizer.function:
            items = map(clean, items, itertools.count())
            if self.whole_documents:
                items, sources = itertools.tee(items)
            items = (function(item) if isinstance(item, str) else item for item in items)
        packer = DocumentPacker(items, clean)
        while True:
            before = packer.packed
            blocks: list[Block]
            if text := packer.pack_texts(self.size):
                pieces: Iterable[bytes | memoryview] = [text]
                if not self.whole_documents and len(text) > 2 * self.size:  # threads share a huge document
                    steps = (text[at : at + self.size] for at in range(0, len(text), self.size))
                    pieces = (piece for piece, _ in chunks.cut(part, steps, *self._cutting(_core.Layout.MARKED, False)))
                blocks = [TextBlock(piece, _core.Layout.MARKED, tokenizer, part) for piece in pieces]
            else:
                text, offsets, ends = packer.pack_tokens(self.size)
                if not ends:
                    return
                made_from = None if sources is None else list(itertools.islice(sources, packer.packed - before))
                blocks = [
                    TokenBlock(
                        text, np.frombuffer(offsets, np.uint32), np.frombuffer(ends, np.int64), tokenizer, made_from
                    )
                ]
            if ids is not None:
                blocks[0].record_ids = list(itertools.islice(ids, packer.packed - before))
            yield from blocks
            on_read(packer.packed - before)


def _with_last_line_ended(content: Iterator[bytes]) -> Iterator[bytes]:
    last = b"\n"
    for last in filter(None, content):
        yield last
    if not last.endswith(b"\n"):
        yield b"\n"
