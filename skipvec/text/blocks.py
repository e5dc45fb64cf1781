"""Cuts a corpus into blocks of bytes that threads can turn into word ids independently."""

import codecs
import dataclasses
import functools
from collections.abc import Callable, Iterable, Iterator, Sized
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from skipvec import _core
from skipvec._objects import DOCUMENT_END, DocumentPacker
from skipvec.text import documents, files
from skipvec.text.corpus import DOCUMENT_BREAK, Corpus
from skipvec.text.files import File
from skipvec.text.tokenizer import Tokenizer, TokenizerFunction, tokens_from

LONGEST_WORD_BYTES = 16 << 20
_ENCODED_BREAK = DOCUMENT_BREAK.encode("utf-8", "surrogatepass")


class Encoded(NamedTuple):
    """Word ids, and the number of them before each end. In a block, ids after the last end continue in the next."""

    ids: NDArray[np.uint32]
    sentence_ends: NDArray[np.int64]
    document_ends: NDArray[np.int64]


@dataclasses.dataclass(frozen=True)
class TextBlock:
    """UTF-8 that starts and ends between tokens, but perhaps within a sentence."""

    text: memoryview
    layout: _core.Layout
    tokenizer: Tokenizer
    file: File | None  # with the line on which the block starts, for errors
    line: int

    def encode(self, vocabulary: _core.Vocabulary, *, grow: bool) -> Encoded:
        """New words are added to the vocabulary if `grow` is set, and are otherwise `_core.ABSENT`."""
        try:
            return Encoded(*self.tokenizer._native().encode(self.text, self.layout, vocabulary, grow))
        except UnicodeError as error:
            if self.file is None:
                raise
            (offset,) = error.args
            line = self.line + _core.count_lines(self.text[:offset])
            raise files.undecodable(self.file, line, "utf-8", bytes(self.text[offset : offset + 1])) from None


@dataclasses.dataclass(frozen=True)
class TokenBlock:
    """Whole documents of ready tokens, each one sentence."""

    text: bytes
    offsets: NDArray[np.uint32]
    document_ends: NDArray[np.int64]

    def encode(self, vocabulary: _core.Vocabulary, *, grow: bool) -> Encoded:
        return Encoded(vocabulary.encode_tokens(self.text, self.offsets, grow), self.document_ends, self.document_ends)


Block: TypeAlias = TextBlock | TokenBlock
OnRead: TypeAlias = Callable[[int], None]


@dataclasses.dataclass(frozen=True)
class BlockReader:
    """Reads a corpus as streams of blocks of about `size` bytes: one stream for each file, or one for an iterable."""

    corpus: Corpus
    tokenizer: TokenizerFunction
    size: int

    @property
    def needs_calling_thread(self) -> bool:
        """Users' iterables and functions may be tied to their thread, and only that one can be woken from a pipe."""
        found = self.corpus._files
        return found is None or not isinstance(self.tokenizer, Tokenizer) or any(file.is_pipe for file in found)

    def extent(self) -> tuple[int | None, str]:
        """The sum of what the streams will report to `on_read`, if known, and its unit."""
        if self.corpus._files is None:
            return len(self.corpus.source) if isinstance(self.corpus.source, Sized) else None, "documents"
        sizes = [file.size for file in self.corpus._files if file.size is not None]
        return sum(sizes) if len(sizes) == len(self.corpus._files) else None, "bytes"

    def streams(self, on_read: OnRead) -> list[Iterator[Block]]:
        """Nothing is opened before a stream's first block is asked for."""
        corpus = self.corpus
        if corpus._files is not None:
            return [self._file_blocks(file, on_read) for file in corpus._files]
        return [self._document_blocks(corpus if corpus.fields else documents.items_of(corpus.source), on_read)]

    def _file_blocks(self, file: File, on_read: OnRead) -> Iterator[Block]:
        corpus = self.corpus
        opened = corpus._open(file, self.size, on_read)
        if opened.format != "text" or not isinstance(self.tokenizer, Tokenizer):
            yield from self._document_blocks((document for _, document in corpus._file_records(opened)), lambda _: None)
        elif (corpus.encoding, corpus.errors) != ("utf-8", "strict") or corpus.document == "block":
            texts = (text.encode("utf-8", "surrogatepass") for text in corpus._broken_text(opened))
            marked = (text.replace(_ENCODED_BREAK, DOCUMENT_END) for text in texts)
            yield from _cut(marked, _core.Layout.MARKED, self.tokenizer, file)
        elif corpus.document == "line":
            yield from _cut(_without_bom(opened.chunks, end_last_line=True), _core.Layout.LINES, self.tokenizer, file)
        else:
            yield from _cut(_without_bom(opened.chunks, end_last_line=False), _core.Layout.WHOLE, self.tokenizer, file)
            yield from _cut([DOCUMENT_END], _core.Layout.MARKED, self.tokenizer, file)

    def _document_blocks(self, items: Iterable[Any], on_read: OnRead) -> Iterator[Block]:
        tokenizer = self.tokenizer
        if not isinstance(tokenizer, Tokenizer):
            cleaned = (documents.clean_document(item, number) for number, item in enumerate(items))
            items = (tokens_from(tokenizer, item) if isinstance(item, str) else item for item in cleaned)
        packer = DocumentPacker(items, documents.clean_document)
        while True:
            before = packer.packed
            if isinstance(tokenizer, Tokenizer) and (text := packer.pack_texts(self.size)):
                count = max(1, len(text) // self.size)  # a huge document is shared among the threads
                step = -(-len(text) // count)
                yield from _cut(
                    (text[at : at + step] for at in range(0, len(text), step)), _core.Layout.MARKED, tokenizer
                )
            else:
                text, offsets, ends = packer.pack_tokens(self.size)
                if not ends:
                    return
                yield TokenBlock(text, np.frombuffer(offsets, np.uint32), np.frombuffer(ends, np.int64))
            on_read(packer.packed - before)


def _without_bom(chunks: Iterator[bytes], *, end_last_line: bool) -> Iterator[bytes]:
    last = next(chunks, b"").removeprefix(codecs.BOM_UTF8)
    yield last
    for last in chunks:
        yield last
    if end_last_line and last and not last.endswith(b"\n"):
        yield b"\n"


def _cut(
    chunks: Iterable[bytes], layout: _core.Layout, tokenizer: Tokenizer, file: File | None = None
) -> Iterator[TextBlock]:
    """Moves the end of each chunk back to where no token is split."""
    rules = tokenizer._rules()
    block = functools.partial(TextBlock, layout=layout, tokenizer=tokenizer, file=file)
    rest = b""
    line = 1
    searched = 0  # the size of `rest` when it was last searched in vain
    for chunk in chunks:
        rest += chunk
        if len(rest) < min(2 * searched, LONGEST_WORD_BYTES):
            continue
        text = memoryview(rest)[: rules.last_cut(rest)]
        rest = rest[len(text) :]
        searched = 0 if text else len(rest)
        if text:
            yield block(text, line=line)
            line += _core.count_lines(text)
        elif len(rest) > LONGEST_WORD_BYTES:
            place = (
                "a document" if file is None else f"{file}" if layout == _core.Layout.MARKED else f"{file}, line {line}"
            )
            raise ValueError(
                f"{place} has over {LONGEST_WORD_BYTES >> 20} MB without a break between words; is it text?"
            )
    if rest:
        yield block(memoryview(rest), line=line)
