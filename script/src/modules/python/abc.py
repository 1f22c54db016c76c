"""`abc`. There are no metaclasses, so only subclasses of `ABC` are checked."""

from typing import Any

ABCMeta = type


def abstractmethod(function: Any) -> Any:
    function.__isabstractmethod__ = True
    return function


class ABC:
    __abstractmethods__ = []

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.__abstractmethods__ = [
            name for name in dir(cls) if hasattr(getattr(cls, name, None), "__isabstractmethod__")
        ]

    def __new__(cls, *args: Any, **options: Any) -> Any:
        if cls.__abstractmethods__:
            names = ", ".join(map(repr, cls.__abstractmethods__))
            raise TypeError(f"Can't instantiate abstract class {cls.__name__} without {names}")
        return super().__new__(cls)
