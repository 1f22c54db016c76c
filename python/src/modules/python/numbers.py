"""`numbers`, for `isinstance`."""

from abc import ABC


class Number(ABC):  # noqa: B024
    pass


class Real(Number):
    pass


class Integral(Real):
    pass


Complex = Number
Integral.register(int)
for _kind in (Number, Real):
    _kind.register(int)
    _kind.register(float)
