"""`numpy.typing`, whose names only have to exist."""

from typing import Any

ArrayLike = DTypeLike = NDArray = Any
