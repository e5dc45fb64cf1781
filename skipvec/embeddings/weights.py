"""Weight matrices in the layout that the kernels need."""

import numpy as np
from numpy.typing import NDArray

from skipvec._core import ROW_MULTIPLE

_CACHE_LINE = 64
_FLOATS_AT_ONCE = 1 << 18


def zero_weights(rows: int, dim: int) -> NDArray[np.float32]:
    """Rows padded to whole cache lines and aligned to them. NumPy asks for huge pages for large arrays."""
    width = -(-dim // ROW_MULTIPLE) * ROW_MULTIPLE
    memory = np.empty(rows * width + ROW_MULTIPLE, np.float32)
    memory.fill(0)
    start = -memory.ctypes.data % _CACHE_LINE // memory.itemsize
    return memory[start : start + rows * width].reshape(rows, width)


def random_weights(rows: int, dim: int, scale: float, seed: int) -> NDArray[np.float32]:
    """The same, with the first `dim` columns uniform within ±scale."""
    weights = zero_weights(rows, dim)
    generator = np.random.default_rng(seed)
    step = _FLOATS_AT_ONCE // dim
    for start in range(0, rows, step):
        block = weights[start : start + step, :dim]
        block[:] = (generator.random(block.shape, np.float32) - 0.5) * (2 * scale)
    return weights
