"""`pickle`, from protocol 2 on.

Loading calls nothing but a few standard constructors and the script's own classes, so a file from
elsewhere cannot run code of its own.
"""

import importlib
import struct
from typing import Any

from _reduction import instance_recipe, is_own, reduced_recipe, set_state

DEFAULT_PROTOCOL, HIGHEST_PROTOCOL = 4, 5

_STANDARD = """argparse.Namespace builtins.frozenset builtins.range builtins.set builtins.slice
    builtins.bytearray builtins.bytes builtins.dict builtins.float builtins.int builtins.list
    builtins.str builtins.tuple pathlib.PosixPath pathlib.PurePosixPath
    pathlib.PureWindowsPath pathlib.WindowsPath
    collections.Counter collections.OrderedDict collections.defaultdict collections.deque
    types.SimpleNamespace""".split()

# An instruction is a byte, given here as the character with that code.
_CONSTANTS = {"N": None, "\x88": True, "\x89": False, ")": ()}
_EMPTY = {"]": list, "}": dict, "\x8f": set}
_NUMBERS = {"K": "B", "M": "<H", "J": "<i", "G": ">d"}
# These are followed by an unsigned number of this many bytes.
_TEXTS = {"\x8c": 1, "X": 4, "\x8d": 8}
_BYTES = {"C": 1, "B": 4, "\x8e": 8, "\x96": 8}
_OLD_STRINGS = {"U": 1, "T": 4}
_LONGS = {"\x8a": 1, "\x8b": 4}
_GETS = {"h": 1, "j": 4}
_PUTS = {"q": 1, "r": 4}
_SKIPPED = {"\x80": 1, "\x95": 8}


class PickleError(Exception):
    pass


class PicklingError(PickleError):
    pass


class UnpicklingError(PickleError):
    pass


class _Writable(bytes):
    """Written as a `bytearray`, so that numpy can change the array that it reads."""


def _is_numpys(module: str) -> bool:
    return module.partition(".")[0] == "numpy"


def _numpy() -> Any:
    return importlib.import_module("_pickle_numpy")


def _is_allowed(module: str, name: str) -> bool:
    return f"{module}.{name}" in _STANDARD or is_own(module)


def _find_class(module: str, name: str) -> Any:
    module = "builtins" if module == "__builtin__" else module
    if (module, name) == ("_codecs", "encode"):
        return str.encode
    if _is_numpys(module) and name in _numpy().CONSTRUCTORS:
        return _numpy().CONSTRUCTORS[name]
    if _is_allowed(module, name):
        found: Any = importlib.import_module(module)
        for part in name.split("."):
            found = getattr(found, part)
        if isinstance(found, type) and _is_allowed(found.__module__, found.__name__):
            return found
    raise UnpicklingError(
        f"cannot load {module}.{name}: only plain data and the script's own classes are unpickled"
    )


class _Reader:
    def __init__(self, file: Any, encoding: str) -> None:
        self.file, self.encoding = file, encoding
        self.stack: list = []
        self.outer: list[list] = []
        self.memo: dict = {}
        # Each value's key in the memo, by its identity.
        self.keys: dict[int, int] = {}

    def read(self, count: int) -> bytes:
        if len(data := self.file.read(count)) < count:
            raise UnpicklingError("pickle data was truncated")
        return data

    def number(self, size: int) -> int:
        return self.read(1)[0] if size == 1 else int.from_bytes(self.read(size), "little")

    def marked(self) -> list:
        items, self.stack = self.stack, self.outer.pop()
        return items

    def last(self, count: int) -> list:
        return [self.stack.pop() for _ in range(count)][::-1]

    def run(self) -> Any:
        if not (first := self.file.read(1)):
            raise EOFError("Ran out of input")
        code = chr(first[0])
        while code != ".":
            if not self.change(code):
                value = self.value(code)
                self.stack.append(value)
            code = chr(self.number(1))
        return self.stack.pop()

    def value(self, code: str) -> Any:
        if code in _NUMBERS:
            return struct.unpack(_NUMBERS[code], self.read(struct.calcsize(_NUMBERS[code])))[0]
        if code in _TEXTS:
            return self.read(self.number(_TEXTS[code])).decode()
        if code in _GETS:
            return self.memo[self.number(_GETS[code])]
        if code in _CONSTANTS or code in _EMPTY:
            return _EMPTY[code]() if code in _EMPTY else _CONSTANTS[code]
        if code in _BYTES:
            return self.read(self.number(_BYTES[code]))
        if code in _OLD_STRINGS:
            data = self.read(self.number(_OLD_STRINGS[code]))
            return data if self.encoding == "bytes" else data.decode(self.encoding)
        if code in _LONGS:
            return int.from_bytes(self.read(self.number(_LONGS[code])), "little", signed=True)
        if code in "\x85\x86\x87":
            return tuple(self.last(ord(code) - 0x84))
        if code in "t\x91":
            return (tuple if code == "t" else frozenset)(self.marked())
        if code == "c":
            return _find_class(*[self.file.readline().decode().rstrip("\n") for _ in range(2)])
        if code == "\x93":
            return _find_class(*self.last(2))
        if code in "R\x81":
            cls, args = self.last(2)
            return cls(*args) if code == "R" else cls.__new__(cls, *args)
        raise UnpicklingError(f"invalid load key {code!r}: this is no pickle of protocol 2 to 5")

    def change(self, code: str) -> bool:
        """Does an instruction that makes no new value, and says whether it was one."""
        if code == "\x94" or code in _PUTS:
            key = self.number(_PUTS[code]) if code in _PUTS else len(self.memo)
            self.memo[key], self.keys[id(self.stack[-1])] = self.stack[-1], key
        elif code in _SKIPPED:
            self.read(_SKIPPED[code])
        elif code == "(":
            self.outer.append(self.stack)
            self.stack = []
        elif code in "ae\x90":
            items = self.last(1) if code == "a" else self.marked()
            (self.stack[-1].update if code == "\x90" else self.stack[-1].extend)(items)
        elif code in "su":
            items = self.last(2) if code == "s" else self.marked()
            for key, value in zip(items[::2], items[1::2]):
                self.stack[-1][key] = value
        elif code == "b":
            self.stack.append(self.with_state(*self.last(2)))
        else:
            return False
        return True

    def with_state(self, target: Any, state: Any) -> Any:
        module = type(target).__module__
        if module == "_pickle_numpy" or _is_numpys(module):
            built = _numpy().with_state(target, state)
            if built is not target:
                self.memo[self.keys.pop(id(target), None)] = built
            return built
        set_state(target, state)
        return target


class _Writer:
    """Writes protocol 4."""

    def __init__(self) -> None:
        self.pieces = [b"\x80\x04"]
        # An identity stands for one object only while that lives, so each is kept.
        self.memo: dict[int, tuple[int, Any]] = {}

    def counted(self, code: bytes, data: bytes) -> None:
        self.pieces += [code, len(data).to_bytes(4, "little"), data]

    def several(self, items: Any, code: bytes) -> None:
        self.pieces.append(b"(")
        for item in items:
            self.write(item)
        self.pieces.append(code)

    def remember(self, value: Any, code: bytes = b"") -> None:
        self.memo[id(value)] = len(self.memo), value
        self.pieces.append(code + b"\x94")

    def write(self, value: Any) -> None:
        kind = type(value)
        if value is None or kind is bool:
            self.pieces.append({None: b"N", True: b"\x88", False: b"\x89"}[value])
        elif kind is int:
            data = value.to_bytes(min(value.bit_length() // 8 + 1, 8), "little", signed=True)
            self.pieces += [bytes([0x8A, len(data)]), data]
        elif kind is float:
            self.pieces += [b"G", struct.pack(">d", value)]
        elif kind in (str, bytes):
            self.counted(*((b"X", value.encode()) if kind is str else (b"B", value)))
        elif kind is _Writable:
            self.pieces += [b"\x96", len(value).to_bytes(8, "little"), value]
        elif kind in (tuple, frozenset):
            self.several(value, b"t" if kind is tuple else b"\x91")
        elif id(value) in self.memo:
            self.pieces += [b"j", self.memo[id(value)][0].to_bytes(4, "little")]
        elif isinstance(value, type):
            self.name(value)
        elif kind in (list, dict, set):
            self.remember(value, {list: b"]", dict: b"}", set: b"\x8f"}[kind])
            self.contents(value)
        else:
            self.instance(value)

    def name(self, cls: type) -> None:
        if not _is_allowed(cls.__module__, cls.__name__) or "<" in cls.__qualname__:
            hint = "; use torch.save" if cls.__module__.startswith("torch") else ""
            raise PicklingError(f"cannot pickle {cls.__module__}.{cls.__qualname__}{hint}")
        self.reference(cls.__module__, cls.__qualname__)

    def reference(self, module: str, name: str) -> None:
        self.write(module)
        self.write(name)
        self.pieces.append(b"\x93")

    def contents(self, value: Any) -> None:
        if isinstance(value, dict):
            self.several([part for entry in value.items() for part in entry], b"u")
        elif isinstance(value, (list, set)):
            self.several(value, b"e" if isinstance(value, list) else b"\x90")

    def instance(self, value: Any) -> None:
        kind = type(value)
        if _is_numpys(kind.__module__) and (recipe := _numpy().reduce(value)):
            self.reference(*recipe[:2])
            self.write(recipe[2])
            self.remember(value, b"R")
            return
        if hasattr(value, "__reduce__"):
            steps = reduced_recipe(value.__reduce__())
            if not isinstance(steps.maker, type):
                raise PicklingError(f"cannot pickle {value!r}: its __reduce__ must name a class")
            self.name(steps.maker)
        else:
            self.name(kind)
            if kind.__module__ == "builtins" or isinstance(value, (int, float, str, set)):
                raise PicklingError(f"cannot pickle a {kind.__name__}")
            steps = instance_recipe(value, getattr(value, "__getstate__", None))
        self.write(steps.arguments)
        self.remember(value, b"\x81" if steps.is_new else b"R")
        if steps.items:
            self.several(steps.items, b"e")
        if steps.entries:
            self.several([part for pair in steps.entries for part in pair], b"u")
        if steps.state is not None:
            self.write(steps.state)
            self.pieces.append(b"b")


def dumps(obj: Any, protocol: int | None = None) -> bytes:
    writer = _Writer()
    writer.write(obj)
    return b"".join(writer.pieces) + b"."


def dump(obj: Any, file: Any, protocol: int | None = None) -> None:
    file.write(dumps(obj))


def load(file: Any, *, encoding: str = "ascii") -> Any:
    try:
        return _Reader(file, encoding).run()
    except LookupError as error:
        raise UnpicklingError(f"the pickle is damaged: {error!r}") from None


def loads(data: bytes, *, encoding: str = "ascii") -> Any:
    import io

    return load(io.BytesIO(data), encoding=encoding)
