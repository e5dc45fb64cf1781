"""Exact search by cosine, a block of the matrix at a time."""

import numpy as np
from numpy.typing import NDArray

_QUERIES_AT_ONCE = 512
_SCORES_AT_ONCE = 1 << 20


def inverse_lengths(matrix: NDArray[np.float32]) -> NDArray[np.float32]:
    """One over the length of each row, and 0 for rows of zeros."""
    lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
    return np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0)


def unit_rows(matrix: NDArray[np.float32]) -> NDArray[np.float32]:
    """The rows scaled to length 1; zeros stay zeros."""
    return matrix * inverse_lengths(matrix)[:, None]


def top_cosines(
    matrix: NDArray[np.float32], scales: NDArray[np.float32], queries: NDArray[np.float32], top: int
) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """For each query, the `top` rows nearest to it and their cosines; ties go to the earlier row.

    `scales` is `inverse_lengths(matrix)`. Rows of zeros are never found, and places left over hold -1 and -inf.
    """
    rows = np.full((len(queries), top), -1, np.int64)
    cosines = np.full((len(queries), top), -np.inf, np.float32)
    for first in range(0, len(queries), _QUERIES_AT_ONCE):
        some = slice(first, first + _QUERIES_AT_ONCE)
        units = unit_rows(queries[some])
        step = max(_SCORES_AT_ONCE // len(units), 4 * top)
        for start in range(0, len(matrix), step):
            block, scale = matrix[start : start + step], scales[start : start + step]
            # Scaling goes to the smaller of the two arrays.
            scores = units @ (block * scale[:, None]).T if len(units) > block.shape[1] else units @ block.T * scale
            scores[:, scale == 0] = -np.inf
            _merge(rows[some], cosines[some], scores, start)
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
