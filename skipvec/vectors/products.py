"""Exact search by 3CosMul, the product of shifted cosines of Levy and Goldberg (2014)."""

import numpy as np
from numpy.typing import NDArray

from skipvec import _core
from skipvec.vectors.neighbours import unit_rows

_EPSILON = 1e-6  # keeps the divisor above 0, and is gensim's
_ABOVE_ANY_SCORE = 2.0**20  # BestRows holds scores up to 1, and dividing by a power of two is exact
_QUERIES_AT_ONCE = 256
_SCORES_AT_ONCE = 1 << 17


def top_products(
    matrix: NDArray[np.float32], scales: NDArray[np.float32], terms: NDArray[np.float32], positives: int, top: int
) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """As `top_cosines`. `terms[query]` has a vector for each term, of which the first `positives` are multiplied."""
    best = _core.BestRows(len(terms), top, False)
    for first in range(0, len(terms), _QUERIES_AT_ONCE):
        some = terms[first : first + _QUERIES_AT_ONCE]
        halves, places = _distinct_halves(some)
        has_direction = some.any(axis=(1, 2)).astype(np.float32)
        step = _SCORES_AT_ONCE // len(some)
        for start in range(0, len(matrix), step):
            row_scales = scales[start : start + step]
            shifted = halves @ matrix[start : start + step].T
            shifted *= row_scales
            shifted += 0.5
            shifted.clip(0, 1, out=shifted)
            divisors = _products(shifted, places[:, positives:], _ABOVE_ANY_SCORE)
            divisors += _EPSILON * _ABOVE_ANY_SCORE
            scores = np.divide(_products(shifted, places[:, :positives], 1), divisors, out=divisors)
            best.add(scores, first, start, has_direction, row_scales)
    rows, scores = best.finish()
    return rows, scores * _ABOVE_ANY_SCORE


def _distinct_halves(terms: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.intp]]:
    """Each distinct vector at length 1/2, and each term's place among them. Analogies share most of their words."""
    seen: dict[bytes, int] = {}
    places = np.array([[seen.setdefault(term.tobytes(), len(seen)) for term in query] for query in terms], np.intp)
    return unit_rows(np.frombuffer(b"".join(seen), np.float32).reshape(len(seen), -1)) / 2, places


def _products(shifted: NDArray[np.float32], places: NDArray[np.intp], factor: float) -> NDArray[np.float32]:
    """For each query, `factor` times the product of the rows at its places."""
    products = np.full((len(places), shifted.shape[1]), factor, np.float32)
    for column in places.T:
        products *= shifted[column]
    return products
