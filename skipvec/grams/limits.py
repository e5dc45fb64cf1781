"""The limits on n and k for work over a whole corpus."""

import math

from skipvec._core import LONGEST_GRAM
from skipvec.runtime.arguments import whole_number

LARGEST_SKIP = 200
MOST_PATTERNS = 25_000


def pattern_count(n: int, k: int) -> int:
    """The k-skip-n-grams that start at each word of a long sentence."""
    return math.comb(n - 1 + k, k)


def check_gram_shape(n: int, k: int) -> tuple[int, int]:
    """`n` and `k` as ints, if they are within the limits."""
    n, k = whole_number("n", n, 1, LONGEST_GRAM), whole_number("k", k, 0, LARGEST_SKIP)
    if pattern_count(n, k) > MOST_PATTERNS:
        largest = max(skip for skip in range(k) if pattern_count(n, skip) <= MOST_PATTERNS)
        raise ValueError(
            f"n={n} and k={k} give {pattern_count(n, k):,} skip-grams for each word, past the limit of "
            f"{MOST_PATTERNS:,}; with n={n}, k can be at most {largest}"
        )
    return n, k
