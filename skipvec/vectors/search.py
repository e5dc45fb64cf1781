"""Exact search among sentence vectors, dense or sparse, in bounded memory."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from skipvec.runtime.arguments import real_number, whole_number
from skipvec.runtime.progress import Progress
from skipvec.vectors.neighbours import cosine_blocks, inverse_lengths, share_done, top_cosines

MOST_PAIRS = 10_000_000
_FLOAT32_ERROR = 1e-4  # more than a cosine can be off by
_FLOAT64_ERROR = 1e-12
_PAIRS_AT_ONCE = 1 << 12


class Nearest(NamedTuple):
    """A row for each query, best first. Where there are too few neighbours, the index is -1 and the cosine is -inf."""

    indices: NDArray[np.int64]
    cosines: NDArray[np.float32]


def nearest(X: Any, queries: Any = None, top: int = 10, *, progress: bool = True) -> Nearest:
    """The `top` rows of `X` nearest by cosine to each query. Equal cosines go to the earlier row.

    Without `queries`, or if they are `X` itself, each row is a query and never finds itself. Rows of zeros are never
    found and find nothing. Either matrix may be sparse or memory-mapped. Rounding can part the cosines of
    exact copies in their last digit.
    """
    top = whole_number("top", top, 1)
    among_itself = queries is None or queries is X
    X, scales = _checked("X", X)
    queries = X if among_itself else _checked("queries", queries)[0]
    if queries.shape[1] != X.shape[1]:
        raise ValueError(f"the queries have {queries.shape[1]} dimensions, but X has {X.shape[1]}")
    with Progress("Searching", queries.shape[0], "queries", enabled=progress) as bar:
        return Nearest(*top_cosines(X, scales, None if among_itself else queries, min(top, X.shape[0]), bar.update))


def near_duplicates(X: Any, threshold: float = 0.9, *, progress: bool = True) -> list[tuple[int, int, float]]:
    """Each pair of rows i < j whose cosine is at least `threshold`, as (i, j, cosine), the most alike first.

    Rows of zeros are in no pair. More than ten million pairs are an error.
    """
    threshold = real_number("threshold", threshold, -1, 1)
    X, scales = _checked("X", X)
    found = [(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0))]
    count = 0
    with Progress("Searching", X.shape[0], "rows", enabled=progress) as bar:
        for block in cosine_blocks(X, scales, None):
            close_by = np.flatnonzero(block.scores >= threshold - _FLOAT32_ERROR)
            first, second = np.divmod(close_by, block.scores.shape[1])
            first, second = first + block.first_query, second + block.first_row
            is_pair = (first < second) & (scales[first] > 0) & (scales[second] > 0)
            first, second = first[is_pair], second[is_pair]
            cosines = _precise_cosines(X, first, second)
            close = cosines >= threshold - _FLOAT64_ERROR
            found.append((first[close], second[close], cosines[close]))
            count += int(close.sum())
            if count > MOST_PAIRS:
                raise ValueError(
                    f"over {MOST_PAIRS:,} pairs reach threshold={threshold}; raise it, or remove exact repeats first"
                )
            bar.update(share_done(block.first_query / X.shape[0], is_triangle=True))
    first, second, cosines = map(np.concatenate, zip(*found, strict=True))
    order = np.lexsort((second, first, -cosines.round(12)))
    return list(zip(first[order].tolist(), second[order].tolist(), cosines[order].tolist(), strict=True))


def _checked(name: str, matrix: Any) -> tuple[Any, NDArray[np.float32]]:
    """The matrix, not copied if it is an array or CSR, and the inverse lengths of its rows."""
    matrix = matrix.tocsr() if hasattr(matrix, "tocsr") else np.atleast_2d(np.asarray(matrix))
    if matrix.ndim != 2 or matrix.dtype.kind not in "fiub":
        raise TypeError(f"{name} must be a matrix of numbers with a row for each text, such as an encoder's output")
    scales = inverse_lengths(matrix)
    if np.isnan(scales).any():
        raise ValueError(f"row {np.isnan(scales).argmax()} of {name} holds NaN or infinity")
    return matrix, scales


def _precise_cosines(X: Any, first: NDArray[np.intp], second: NDArray[np.intp]) -> NDArray[np.float64]:
    def dot(a: Any, b: Any) -> NDArray[np.float64]:
        return np.asarray(a.multiply(b).sum(axis=1)).ravel() if hasattr(a, "multiply") else np.einsum("ij,ij->i", a, b)

    cosines = np.empty(len(first))
    for start in range(0, len(first), _PAIRS_AT_ONCE):
        some = slice(start, start + _PAIRS_AT_ONCE)
        a, b = X[first[some]].astype(float), X[second[some]].astype(float)
        cosines[some] = dot(a, b) / np.sqrt(dot(a, a) * dot(b, b))
    return cosines.clip(-1, 1)
