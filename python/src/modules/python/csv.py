"""`csv`, in Excel's dialect, with any delimiter."""

from collections.abc import Iterable, Iterator
from typing import Any

QUOTE_MINIMAL, QUOTE_ALL, QUOTE_NONNUMERIC, QUOTE_NONE = range(4)


class Error(Exception):
    pass


class reader:
    def __init__(
        self,
        lines: Iterable[str],
        *,
        delimiter: str = ",",
        quotechar: str | None = '"',
        quoting: int = QUOTE_MINIMAL,
        skipinitialspace: bool = False,
    ) -> None:
        self._lines, self._delimiter, self._skips = iter(lines), delimiter, skipinitialspace
        self._quote = None if quoting == QUOTE_NONE else quotechar
        self._convert = float if quoting == QUOTE_NONNUMERIC else str
        self.line_num = 0

    def __iter__(self) -> Iterator[list]:
        return self

    def _quoted(self, rest: str, quote: str) -> tuple[str, str]:
        """A field's text up to its closing quote, which may be lines away, and what follows."""
        field = ""
        while True:
            part, closed, rest = rest.partition(quote)
            field += part
            if closed and rest.startswith(quote):
                field, rest = field + quote, rest[1:]
            elif closed or not (rest := next(self._lines, "")):
                return field, rest
            else:
                self.line_num += 1

    def __next__(self) -> list:
        rest, row, quote = next(self._lines), [], self._quote
        self.line_num += 1
        has_more = rest.rstrip("\r\n")
        while has_more:
            rest, quoted = rest.lstrip(" ") if self._skips else rest, None
            if quote and rest.startswith(quote):
                quoted, rest = self._quoted(rest[1:], quote)
            bare, has_more, rest = rest.partition(self._delimiter)
            bare = bare.rstrip("\r\n")
            row.append(bare and self._convert(bare) if quoted is None else quoted + bare)
        return row


class writer:
    def __init__(
        self,
        file: Any,
        *,
        delimiter: str = ",",
        quotechar: str = '"',
        quoting: int = QUOTE_MINIMAL,
        lineterminator: str = "\r\n",
    ) -> None:
        self._file, self._delimiter, self._end = file, delimiter, lineterminator
        self._quote, self._quoting = quotechar, quoting

    def _field(self, value: Any) -> str:
        text, quote = "" if value is None else str(value), self._quote
        is_number = isinstance(value, (int, float))
        if any(sign in text for sign in (self._delimiter, quote, "\r", "\n")):
            if self._quoting == QUOTE_NONE:
                raise Error("need to escape, but no escapechar set")
        elif self._quoting != QUOTE_ALL and (self._quoting != QUOTE_NONNUMERIC or is_number):
            return text
        return quote + text.replace(quote, quote * 2) + quote

    def writerow(self, row: Iterable) -> Any:
        fields = [self._field(value) for value in row]
        line = self._quote * 2 if fields == [""] else self._delimiter.join(fields)
        return self._file.write(line + self._end)

    def writerows(self, rows: Iterable) -> None:
        for row in rows:
            self.writerow(row)


class DictReader:
    def __init__(self, f: Iterable[str], fieldnames: Any = None, **dialect: Any) -> None:
        self.reader = reader(f, **dialect)
        self._fieldnames = fieldnames if fieldnames is None else list(fieldnames)

    @property
    def fieldnames(self) -> Any:
        if self._fieldnames is None:
            self._fieldnames = next(self.reader, None)
        return self._fieldnames

    @fieldnames.setter
    def fieldnames(self, names: Any) -> None:
        self._fieldnames = names

    def __iter__(self) -> Iterator[dict]:
        return self

    def __next__(self) -> dict:
        names: list = list(self.fieldnames or ())
        while not (row := next(self.reader)):
            pass
        extra = {None: row[len(names) :]} if len(row) > len(names) else {}
        return dict.fromkeys(names) | dict(zip(names, row)) | extra


class DictWriter(writer):
    def __init__(self, f: Any, fieldnames: Iterable, restval: Any = "", **dialect: Any) -> None:
        super().__init__(f, **dialect)
        self.fieldnames, self.restval = list(fieldnames), restval

    def writeheader(self) -> Any:
        return super().writerow(self.fieldnames)

    def writerow(self, row: Any) -> Any:
        if unknown := [repr(name) for name in row if name not in self.fieldnames]:
            raise ValueError(f"dict contains fields not in fieldnames: {', '.join(unknown)}")
        return super().writerow([row.get(name, self.restval) for name in self.fieldnames])
