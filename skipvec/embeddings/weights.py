"""Weight matrices in the layout that the kernels need."""

import numpy as np
from numpy.typing import NDArray

from skipvec._core import ROW_MULTIPLE

_CACHE_LINE = 64
_FLOATS_AT_ONCE = 1 << 16


def padded_width(dim: int) -> int:
    """The floats in a row of whole cache lines."""
    return -(-dim // ROW_MULTIPLE) * ROW_MULTIPLE


def zero_weights(rows: int, dim: int) -> NDArray[np.float32]:
    """Padded rows that start on cache lines."""
    size = rows * padded_width(dim)
    memory = np.full(size + ROW_MULTIPLE, 0, np.float32)  # unlike np.zeros in older NumPy, this asks for huge pages
    start = -memory.ctypes.data % _CACHE_LINE // memory.itemsize
    return memory[start : start + size].reshape(rows, padded_width(dim))


def padded_copy(matrix: NDArray[np.float32]) -> NDArray[np.float32]:
    """The same, holding `matrix`."""
    weights = zero_weights(*matrix.shape)
    weights[:, : matrix.shape[1]] = matrix
    return weights


def random_weights(rows: int, dim: int, seed: int) -> NDArray[np.float32]:
    """The same, uniform within ±1 / dim."""
    weights = zero_weights(rows, dim)
    generator = np.random.default_rng(seed)
    step = _FLOATS_AT_ONCE // dim
    for start in range(0, rows, step):
        block = weights[start : start + step, :dim]
        block[:] = (generator.random(block.shape, np.float32) - 0.5) * (2 / dim)
    return weights
