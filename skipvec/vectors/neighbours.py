"""Exact search by cosine, a block of the matrix at a time."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

_QUERIES_AT_ONCE = 512
_SCORES_AT_ONCE = 1 << 20


def inverse_lengths(matrix: Any) -> NDArray[np.float32]:
    """One over the length of each row of an array or CSR matrix: 0 for zeros, and NaN for a row that is not finite."""
    if isinstance(matrix, np.ndarray):
        lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix, dtype=np.result_type(matrix, np.float32)))
    else:
        lengths = np.sqrt(np.asarray(matrix.astype(float).power(2).sum(axis=1)).ravel())
    inverses: NDArray[np.float32] = np.divide(1, lengths, out=np.zeros(len(lengths), np.float32), where=lengths > 0)
    inverses[~np.isfinite(lengths)] = np.nan
    return inverses


def unit_rows(matrix: Any, scales: NDArray[np.float32] | None = None) -> Any:
    """The rows as float32 of length 1; zeros stay zeros. `scales` is `inverse_lengths(matrix)`, if that is known."""
    scales = (inverse_lengths(matrix) if scales is None else scales)[:, None]
    if isinstance(matrix, np.ndarray):
        return np.multiply(matrix, scales, dtype=np.float32)
    return matrix.multiply(scales).astype(np.float32).tocsr()


def cosine_blocks(
    matrix: Any, scales: NDArray[np.float32], queries: Any, *, least_rows: int = 1, later_only: bool = False
) -> Iterator[tuple[slice, int, NDArray[np.float32]]]:
    """Some queries, the first of some rows, and the cosines of those; -inf where either is zeros.

    With `later_only`, the rows before the first of those queries are left out.
    """
    for first in range(0, queries.shape[0], _QUERIES_AT_ONCE):
        some = slice(first, min(queries.shape[0], first + _QUERIES_AT_ONCE))
        query_scales = inverse_lengths(queries[some])
        units = unit_rows(queries[some], query_scales)
        step = max(_SCORES_AT_ONCE // max(units.shape[0], 16), least_rows)
        for start in range(first if later_only else 0, matrix.shape[0], step):
            block, scale = matrix[start : start + step], scales[start : start + step]
            if isinstance(block, np.ndarray) and block.dtype == np.float32 and units.shape[0] < block.shape[1]:
                scores = units @ block.T * scale  # the smaller of the two to scale
            else:
                scores = units @ unit_rows(block, scale).T
            scores = scores if isinstance(scores, np.ndarray) else scores.toarray()
            scores[:, scale == 0] = scores[query_scales == 0] = -np.inf
            yield some, start, scores


def top_cosines(
    matrix: Any,
    scales: NDArray[np.float32],
    queries: Any,
    top: int,
    *,
    among_itself: bool = False,
    report: Callable[[float], None] = lambda _: None,
) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """For each query, the `top` nearest rows and their cosines; ties go to the earlier row.

    `scales` is `inverse_lengths(matrix)`. Places left over hold -1 and -inf. With `among_itself`, query i is row i and
    does not find it.
    """
    rows = np.full((queries.shape[0], top), -1, np.int64)
    cosines = np.full(rows.shape, -np.inf, np.float32)
    for some, start, scores in cosine_blocks(matrix, scales, queries, least_rows=4 * top):
        if among_itself:
            own = np.arange(max(some.start, start), min(some.stop, start + scores.shape[1]))
            scores[own - some.start, own - start] = -np.inf
        _merge(rows[some], cosines[some], scores, start)
        report(some.start / len(rows))
    return rows, np.clip(cosines, -1, 1, out=cosines, where=rows >= 0)


def _merge(rows: NDArray[np.int64], cosines: NDArray[np.float32], scores: NDArray[np.float32], start: int) -> None:
    """Brings a block's scores into the best so far."""
    top = rows.shape[1]
    better = scores > cosines[:, -1:]
    if scores.shape[1] > top and np.count_nonzero(better) > 2 * rows.size:
        better &= scores >= np.partition(scores, -top, axis=1)[:, -top, None]
    query, column = np.divmod(np.flatnonzero(better), scores.shape[1])
    changed, added = np.unique(query, return_counts=True)
    all_rows = np.concatenate([rows[changed].ravel(), column + start])
    all_cosines = np.concatenate([cosines[changed].ravel(), scores[query, column]])
    order = np.lexsort((-all_cosines, np.concatenate([changed.repeat(top), query])))
    best = order[(np.cumsum(added + top) - (added + top))[:, None] + np.arange(top)]
    rows[changed], cosines[changed] = all_rows[best], all_cosines[best]
