"""What `pickle` calls in place of the functions that numpy's own pickles name."""

from pickle import UnpicklingError, _Writable
from typing import Any

import numpy


def _text(name: Any) -> str:
    return name.decode() if isinstance(name, bytes) else name


def _frombuffer(data: Any, kind: Any, shape: tuple, order: str = "C") -> Any:
    flat = numpy.frombuffer(data.encode("latin-1") if isinstance(data, str) else bytes(data), kind)
    return flat.reshape(shape) if order == "C" else flat.reshape(shape[::-1]).T


class Unbuilt:
    """Stands for an array until its state has been read."""

    def __init__(self, *ignored: Any) -> None:
        pass


CONSTRUCTORS = {
    "_frombuffer": _frombuffer,
    "_reconstruct": Unbuilt,
    "dtype": lambda name, *flags: numpy.dtype(_text(name)),
    "ndarray": Unbuilt,
    "scalar": lambda kind, data: _frombuffer(data, kind, (1,))[0],
}


def with_state(target: Any, state: tuple) -> Any:
    if isinstance(target, Unbuilt):
        *_, shape, kind, is_fortran, data = state
        return _frombuffer(data, kind, shape, "F" if is_fortran else "C")
    if _text(state[1]) == ">":
        raise UnpicklingError("cannot load a big-endian array")
    return target


def reduce(value: Any) -> tuple[str, str, tuple] | None:
    """The module and the name of the function with which numpy would make a value, and how."""
    if isinstance(value, numpy.dtype):
        return "numpy", "dtype", (value.name,)
    if isinstance(value, numpy.generic):
        return "numpy._core.multiarray", "scalar", (value.dtype, numpy.array(value).tobytes())
    if isinstance(value, numpy.ndarray):
        arguments = _Writable(value.tobytes()), value.dtype, tuple(value.shape), "C"
        return "numpy._core.numeric", "_frombuffer", arguments
    return None
