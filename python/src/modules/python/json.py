"""`json`."""

from collections.abc import Callable
from typing import Any

_ESCAPES = dict(zip('"\\/bfnrt', '"\\/\b\f\n\r\t'))
_ESCAPED = {character: "\\" + letter for letter, character in _ESCAPES.items() if letter != "/"}
_NOT_FINITE = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}
_WORDS: dict = {"null": None, "true": True, "false": False}
_WORDS.update({word: float(text) for text, word in _NOT_FINITE.items()})


class JSONDecodeError(ValueError):
    def __init__(self, msg: str, doc: str, pos: int) -> None:
        self.msg, self.doc, self.pos = msg, doc, pos
        self.lineno, self.colno = doc[:pos].count("\n") + 1, pos - doc[:pos].rfind("\n")
        super().__init__(f"{msg}: line {self.lineno} column {self.colno} (char {pos})")


class JSONEncoder:
    def __init__(
        self,
        *,
        indent: int | str | None = None,
        separators: tuple[str, str] | None = None,
        sort_keys: bool = False,
        ensure_ascii: bool = True,
        default: Callable | None = None,
    ) -> None:
        self.indent = " " * indent if isinstance(indent, int) else indent
        self.comma, self.colon = separators or (", " if indent is None else ",", ": ")
        self.sort_keys, self.ensure_ascii, self._fallback = sort_keys, ensure_ascii, default

    def default(self, value: Any) -> Any:
        raise TypeError(f"Object of type {type(value).__name__} is not JSON serializable")

    def encode(self, value: Any) -> str:
        return self.value(value)

    def value(self, value: Any, depth: int = 0) -> str:
        if value is None or isinstance(value, bool):
            return "null" if value is None else str(value).lower()
        if isinstance(value, (int, float)):
            text = repr(int(value) if isinstance(value, int) else float(value))
            return _NOT_FINITE.get(text, text)
        if isinstance(value, str):
            return '"' + "".join([self.character(character) for character in value]) + '"'
        if isinstance(value, (list, tuple)):
            return self.enclose("[]", [self.value(item, depth + 1) for item in value], depth)
        if isinstance(value, dict):
            keys = sorted(value) if self.sort_keys else value
            parts = [self.key(key) + self.colon + self.value(value[key], depth + 1) for key in keys]
            return self.enclose("{}", parts, depth)
        return self.value((self._fallback or self.default)(value), depth)

    def key(self, key: Any) -> str:
        if not (key is None or isinstance(key, (str, int, float))):
            raise TypeError(f"keys must be str, int, float, bool or None, not {type(key).__name__}")
        return self.value(key if isinstance(key, str) else self.value(key))

    def character(self, character: str) -> str:
        if character in _ESCAPED:
            return _ESCAPED[character]
        if character >= " " and (character <= "~" or not self.ensure_ascii):
            return character
        code = ord(character)
        if code > 0xFFFF:
            high, low = divmod(code - 0x10000, 0x400)
            return f"\\u{0xD800 + high:04x}\\u{0xDC00 + low:04x}"
        return f"\\u{code:04x}"

    def enclose(self, brackets: str, parts: list[str], depth: int) -> str:
        outer = inner = ""
        if parts and self.indent is not None:
            outer = "\n" + self.indent * depth
            inner = outer + self.indent
        return brackets[0] + inner + (self.comma + inner).join(parts) + outer + brackets[1]


class _Reader:
    def __init__(self, text: str, make_object: Callable) -> None:
        self.text, self.make_object = text, make_object
        # Indexing a list takes constant time, whatever the characters are.
        self.characters = [*text, ""]
        self.at = 0

    def error(self, message: str) -> JSONDecodeError:
        return JSONDecodeError(message, self.text, self.at)

    def run(self, allowed: str) -> str:
        start = self.at
        while (character := self.characters[self.at]) and character in allowed:
            self.at += 1
        return "".join(self.characters[start : self.at])

    def take(self, word: str, after_space: bool = True) -> bool:
        if after_space:
            self.run(" \t\r\n")
        is_next = self.characters[self.at : self.at + len(word)] == list(word)
        self.at += is_next * len(word)
        return is_next

    def value(self) -> Any:
        if self.take('"'):
            return self.string()
        if self.take("["):
            return self.items(self.value, "]")
        if self.take("{"):
            return self.make_object(self.items(self.entry, "}"))
        if not self.characters[self.at].isdigit():
            for word, value in _WORDS.items():
                if self.take(word):
                    return value
        return self.number()

    def number(self) -> int | float:
        start = self.at
        text = self.run("-+.eE0123456789")
        whole, point, fraction = text.lower().partition("e")[0].removeprefix("-").partition(".")
        if whole.isdigit() and (whole == "0" or whole[0] != "0") and (fraction or not point):
            try:
                return int(text) if text.removeprefix("-") == whole else float(text)
            except ValueError:
                pass
        self.at = start
        raise self.error("Expecting value")

    def items(self, read: Callable, close: str) -> list:
        items: list = []
        while not self.take(close):
            if items and not self.take(","):
                raise self.error("Expecting ',' delimiter")
            items.append(read())
        return items

    def entry(self) -> tuple[str, Any]:
        if not self.take('"'):
            raise self.error("Expecting property name enclosed in double quotes")
        key = self.string()
        if not self.take(":"):
            raise self.error("Expecting ':' delimiter")
        return key, self.value()

    def string(self) -> str:
        parts = []
        while (character := self.characters[self.at]) != '"':
            if character < " ":
                raise self.error(
                    "Invalid control character" if character else "Unterminated string"
                )
            self.at += 1
            parts.append(self.escape() if character == "\\" else character)
        self.at += 1
        return "".join(parts)

    def escape(self) -> str:
        if (letter := self.characters[self.at]) in _ESCAPES:
            self.at += 1
            return _ESCAPES[letter]
        code = self.code_unit("u")
        if 0xD800 <= code < 0xDC00 and 0 <= (low := self.code_unit("\\u") - 0xDC00) < 0x400:
            code = 0x10000 + (code - 0xD800) * 0x400 + low
        return chr(code)

    def code_unit(self, prefix: str) -> int:
        has_prefix = self.take(prefix, after_space=False)
        digits = "".join(self.characters[self.at : self.at + 4])
        if not has_prefix or len(digits) < 4 or digits.strip("0123456789abcdefABCDEF"):
            raise self.error("Invalid \\escape")
        self.at += 4
        return int(digits, 16)


def dumps(value: Any, *, cls: type | None = None, **options: Any) -> str:
    return (cls or JSONEncoder)(**options).encode(value)


def dump(value: Any, fp: Any, **options: Any) -> None:
    fp.write(dumps(value, **options))


def loads(text: str | bytes, *, object_hook: Any = None, object_pairs_hook: Any = None) -> Any:
    make_object = (lambda pairs: object_hook(dict(pairs))) if object_hook else dict
    text = text.decode("utf-8-sig") if isinstance(text, bytes) else text
    if not (object_hook or object_pairs_hook):
        if (value := _read_quickly(text)) is not NotImplemented:  # noqa: F821  (json.rs has it)
            return value
    reader = _Reader(text, object_pairs_hook or make_object)
    value = reader.value()
    reader.run(" \t\r\n")
    if reader.at < len(reader.text):
        raise reader.error("Extra data")
    return value


def load(fp: Any, **options: Any) -> Any:
    return loads(fp.read(), **options)
