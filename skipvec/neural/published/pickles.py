"""Reads pickled NumPy arrays, Python 2's too, without importing or calling anything that the file names."""

import pickle
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


class _Dtype:
    """Stands in for numpy.dtype."""

    def __init__(self, code: str | bytes, *_: object) -> None:
        self.code, self.order = _text(code), "="

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.order = _text(state[1])


class _Array:
    """Stands in for numpy.ndarray. It shares the unpickler's bytes, so a table is in memory only once."""

    def __init__(self, content: Any = None, dtype: Any = None, shape: Any = None, order: Any = "C") -> None:
        self.content, self.dtype, self.shape, self.order = content, dtype, shape, order

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        *_, self.shape, self.dtype, is_fortran, self.content = state
        self.order = "F" if is_fortran else "C"


def _text(value: str | bytes) -> str:
    return value.decode("ascii") if isinstance(value, bytes) else value


def _latin1(text: str, _: str) -> bytes:
    """How Python 3 writes bytes in protocol 2."""
    return text.encode("latin-1")


_STAND_INS = {"_reconstruct": lambda *_: _Array(), "_frombuffer": _Array, "ndarray": _Array, "dtype": _Dtype}


class _ArrayUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module.partition(".")[0] == "numpy" and name in _STAND_INS:
            return _STAND_INS[name]
        if (module, name) == ("_codecs", "encode"):
            return _latin1
        raise pickle.UnpicklingError(f"it asks for {module}.{name}, and only arrays are allowed")


def _unpacked(item: Any) -> Any:
    if isinstance(item, list | tuple):
        return list(map(_unpacked, item))
    if item.dtype.code.startswith("O"):
        return _unpacked(item.content)
    if not re.fullmatch(r"[<>=|]f[248]", code := item.dtype.order + item.dtype.code):
        raise pickle.UnpicklingError(f"it has an array of the type {code}, and only floats are allowed")
    return np.frombuffer(item.content, code).reshape(item.shape, order=item.order)


def read_arrays(path: Path) -> list[NDArray[Any]]:
    """A pickled list of float arrays, or the entries of a .npy file, whose objects are pickled."""
    with open(path, "rb") as file:
        try:
            if path.suffix == ".npy":
                formats = np.lib.format
                read_header = (
                    formats.read_array_header_1_0
                    if formats.read_magic(file) == (1, 0)
                    else formats.read_array_header_2_0
                )
                if not read_header(file)[2].hasobject:
                    return list(np.load(path, mmap_mode="r"))
            arrays = list(_unpacked(_ArrayUnpickler(file, encoding="bytes").load()))
            if not all(isinstance(array, np.ndarray) for array in arrays):
                raise pickle.UnpicklingError("its entries are not all arrays")
        except Exception as error:  # a damaged pickle can raise nearly anything
            raise ValueError(f"{path} is cut off, or is not a list of arrays: {error}; download it again") from error
    return arrays
