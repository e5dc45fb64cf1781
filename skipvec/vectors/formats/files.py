"""Tells the formats apart by content, and reads and writes them."""

import codecs
import contextlib
import dataclasses
import os
import re

import numpy as np

from skipvec.runtime.progress import Progress
from skipvec.storage.replace import replacing
from skipvec.text.files import File, find_files
from skipvec.vectors.formats import fasttext, text, word2vec_binary
from skipvec.vectors.formats.table import LARGEST_DIM, ByteStream, Table, first_rows

FORMATS = ("word2vec", "word2vec-binary", "glove", "fasttext")
_HEAD_BYTES = 1 << 20
_CHUNK_BYTES = 1 << 21
_HEADER = re.compile(rb"\s*(\d+)[ \t]+(\d+)[ \t\r]*\n")
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_OTHER_FILES = {
    rb"\x80[\x02-\x05]": "a pickle, which skipvec never opens as it could run code; if it is gensim's, load it with "
    "gensim and use WordVectors.from_gensim",
    rb"PK\x03\x04|(?s:.{257})ustar": "an archive; unpack it first",
    rb"\x93NUMPY": "a NumPy array without words; use WordVectors(words, numpy.load(path))",
    rb"(?i)\s*<(!doctype|html)": "a web page, perhaps from a failed download",
    rb"version https://git-lfs": "a Git LFS pointer; fetch the real file",
    rb"\xff\xfe|\xfe\xff": "UTF-16 text; save it as UTF-8",
    rb"\s*\Z": "empty",
}


def read_vectors(
    path: str | os.PathLike[str], limit: int | None, encoding: str, threads: int, *, progress: bool
) -> Table:
    """Of a repeated word the first row is kept."""
    if os.path.isdir(path):
        raise ValueError(f"{path} is a folder but not a skipvec model; name the file of vectors")
    if not os.path.exists(path) and not re.match(r"-$|.*://", os.fspath(path)) and not os.fspath(path).startswith("~"):
        raise FileNotFoundError(f"there are no vectors at {path}")
    file = find_files(path)[0]
    with (
        Progress("Loading", file.size, "bytes", enabled=progress) as bar,
        contextlib.closing(file.chunks(_CHUNK_BYTES, bar.advance)) as chunks,
    ):
        return _without_repeats(_read(ByteStream(file, chunks), limit, encoding, threads))


def _read(stream: ByteStream, limit: int | None, encoding: str, threads: int) -> Table:
    if stream.peek(3) == codecs.BOM_UTF8:
        stream.read(3, "its first line")
    head = stream.peek(_HEAD_BYTES)
    if fasttext.is_fasttext(head):
        return fasttext.read_fasttext(stream, limit, encoding)
    for signature, kind in _OTHER_FILES.items():
        if re.match(signature, head):
            raise ValueError(f"{stream.file} is not a file of word vectors: it is {kind}")
    header = _HEADER.match(head)
    if header is None:
        return text.read_text(stream, _dim_without_header(stream.file, head), None, limit, encoding, threads)
    promised, dim = int(header[1]), int(header[2])
    if not 0 < dim <= LARGEST_DIM:
        raise ValueError(f"{stream.file} has a header that claims {dim:,} dimensions; the limit is {LARGEST_DIM:,}")
    stream.read(header.end(), "its header")
    if _is_text(head[header.end() :], dim):
        return text.read_text(stream, dim, promised, limit, encoding, threads)
    table = word2vec_binary.read_word2vec_binary(stream, dim, promised, limit, encoding)
    if len(table.words) and not np.isfinite([table.own_rows.min(), table.own_rows.max()]).all():
        raise ValueError(f"{stream.file} is damaged: it holds NaN or infinity")
    return table


def _is_text(body: bytes, dim: int) -> bool:
    """By chance, a binary row's first bytes can look like a few numbers, but its later ones are then not text."""
    numbers = text.trailing_numbers(body.lstrip().partition(b"\n")[0])
    if numbers >= max(dim, 3):
        return True
    return not _CONTROL_BYTE.search(body[:4096]) and (numbers > 0 or (body[:4096].isascii() and len(body) > 64))


def _dim_without_header(file: File, head: bytes) -> int:
    """The most common count of numbers in the first rows, since a word may end in a number or a row be damaged."""
    lines = [line for line in head.split(b"\n", 20)[:20] if line.strip()]
    counts = [text.trailing_numbers(line) for line in lines]
    dim = max(counts, key=counts.count)
    if not dim:
        raise ValueError(
            f"{file} is not a file of word vectors (word2vec, GloVe or fastText): it starts "
            f"{lines[0][:60].decode(errors='replace')!r}"
        )
    if max(counts) > 2 and lines[0].split()[-max(counts) :] == [b"%d" % column for column in range(max(counts))]:
        raise ValueError(f"{file} starts with a row of column numbers; remove it, or save with header=False")
    if all(re.search(rb"\d[,;]\s+\S+\s*$", line) for line in lines):
        raise ValueError(f"{file} has commas or semicolons between its numbers; save it with spaces or tabs alone")
    if all(b"." in line.split()[0] and text.NUMBER.fullmatch(line.split()[0]) for line in lines):
        raise ValueError(f"{file} has numbers but no words; use WordVectors(words, numpy.loadtxt(path))")
    return dim


def _without_repeats(table: Table) -> Table:
    if len(set(table.words)) == len(table.words):
        return table
    firsts = first_rows(table.words)
    rows = list(firsts.values())
    counts = None if table.counts is None else table.counts[rows]
    return dataclasses.replace(table, words=list(firsts), own_rows=table.own_rows[rows], counts=counts)


def write_vectors(path: str | os.PathLike[str], table: Table, format_name: str, threads: int) -> None:
    """`format_name` is one of FORMATS. A suffix such as .gz compresses the file."""
    with replacing(path) as file:
        if format_name == "fasttext":
            fasttext.write_fasttext(file, table)
        elif format_name == "word2vec-binary":
            word2vec_binary.write_word2vec_binary(file, table)
        else:
            text.write_text(file, table, threads, header=format_name == "word2vec")
