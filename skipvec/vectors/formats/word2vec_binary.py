"""word2vec's binary format: after the header line, each word, a space and float32s, with or without a line end."""

from typing import IO

import numpy as np

from skipvec.vectors.formats.table import ByteStream, GrowingMatrix, Table, decode_word, encode_word


def read_word2vec_binary(stream: ByteStream, dim: int, promised: int, limit: int | None, encoding: str) -> Table:
    """The stream is past the header."""
    wanted = promised if limit is None else min(promised, limit)
    what = f"the {promised:,} vectors that it promises"
    words: list[str] = []
    matrix = GrowingMatrix(dim)
    while len(words) < wanted:
        spellings, values = stream.read_records(4 * dim, wanted - len(words), what)
        words += [decode_word(word.lstrip(b"\n"), encoding) for word in spellings]
        matrix.append(np.frombuffer(values, np.float32))
    if wanted == promised and stream.peek(16).strip():
        raise ValueError(f"{stream.file} goes on after {what}; its header is wrong")
    return Table(words, matrix.finish())


def write_word2vec_binary(file: IO[bytes], table: Table) -> None:
    """With a line end after each vector, as the original program writes."""
    file.write(b"%d %d\n" % table.own_rows.shape)
    for word, row in zip(table.words, table.own_rows, strict=True):
        file.write(b"%b %b\n" % (encode_word(word, b" \n", "word2vec-binary"), row.tobytes()))
