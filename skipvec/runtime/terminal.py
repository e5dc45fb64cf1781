"""Plain-text tables, and users' text made safe for a terminal."""

import re
from collections.abc import Sequence

# Control characters, overrides of the writing direction, and surrogates, which cannot be printed.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` with anything that a terminal would act on written as an escape."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def format_table(header: Sequence[str], rows: Sequence[Sequence[str]], text_columns: int = 0) -> str:
    """Aligned columns: the first `text_columns` to the left, the rest to the right."""
    lines = [[printable(cell) for cell in line] for line in (header, *rows)]
    widths = [max(len(line[column]) for line in lines) for column in range(len(header))]
    aligners = [str.ljust if column < text_columns else str.rjust for column in range(len(header))]
    return "\n".join(
        "  ".join(align(cell, width) for align, cell, width in zip(aligners, line, widths, strict=True)).rstrip()
        for line in lines
    )
