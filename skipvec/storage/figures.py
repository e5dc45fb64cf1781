"""Matplotlib figures in one style, and their files. Matplotlib is imported only here, and only when needed."""

import importlib.util
import io
import math
from contextlib import AbstractContextManager
from typing import Any

PICTURE_FORMATS = (".png", ".svg", ".pdf")


def can_draw() -> bool:
    """Whether the `plot` extra is installed."""
    return importlib.util.find_spec("matplotlib") is not None


def _matplotlib() -> Any:
    try:
        import matplotlib.figure
    except ImportError as error:
        raise ImportError("plots need matplotlib: install skipvec's 'plot' extra") from error
    return matplotlib


def plain_text() -> AbstractContextManager[object]:
    """While this holds, a "$" in a user's label is not the start of a formula."""
    context: AbstractContextManager[object] = _matplotlib().rc_context({"text.parse_math": False})
    return context


def new_figure(
    panels: int, *, across: int | None = None, size: tuple[float, float] | None = None
) -> tuple[Any, list[Any]]:
    """A figure apart from pyplot's global state, with `across` panels in a row, each of `size` inches."""
    columns = min(panels, across or panels)
    rows = math.ceil(panels / columns)
    inches = (max(6.4, 4.6 * columns), 3.8 * rows) if size is None else (size[0] * columns, size[1] * rows)
    figure = _matplotlib().figure.Figure(figsize=inches, layout="constrained")
    axes = [figure.add_subplot(rows, columns, number + 1) for number in range(panels)]
    for panel in axes:
        panel.spines[["top", "right"]].set_visible(False)
        panel.grid(axis="y", color="0.9")
        panel.set_axisbelow(True)
    return figure, axes


def picture(figure: Any, suffix: str, dpi: int = 130) -> bytes:
    """The content of a file with one of PICTURE_FORMATS."""
    content = io.BytesIO()
    figure.savefig(content, format=suffix[1:], dpi=dpi, bbox_inches="tight")
    return content.getvalue()
