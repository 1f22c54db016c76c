"""`datetime`, for stamps and durations. It has no time zones, and local time is UTC."""

from __future__ import annotations

import re
import time
from collections import namedtuple
from functools import total_ordering
from typing import Any

_SECOND = 1_000_000
_DAY = 86_400 * _SECOND
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
_MONTHS = """January February March April May June July August September October November
    December""".split()
_SHORTHANDS = {"c": "%a %b %e %T %Y", "D": "%m/%d/%y", "F": "%Y-%m-%d", "T": "%H:%M:%S"}
_SHORTHANDS.update(x="%D", X="%T")
_struct_time = namedtuple(  # type: ignore[name-match]
    "struct_time", "tm_year tm_mon tm_mday tm_hour tm_min tm_sec tm_wday tm_yday tm_isdst"
)


def _days(year: int, month: int, day: int = 1) -> int:
    """Since 1970. Years are counted from March, so that a leap day comes last."""
    year, month = divmod(12 * year + month - 3, 12)
    leap_days = year // 4 - year // 100 + year // 400
    return 365 * year + leap_days + (153 * month + 2) // 5 + day - 719_469


@total_ordering
class _Microseconds:
    _count: int

    def __eq__(self, other: Any) -> bool:
        return type(other) is type(self) and self._count == other._count

    def __lt__(self, other: Any) -> bool:
        return self._count < other._count if type(other) is type(self) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._count)


class timedelta(_Microseconds):
    def __init__(
        self,
        days: float = 0,
        seconds: float = 0,
        microseconds: float = 0,
        milliseconds: float = 0,
        minutes: float = 0,
        hours: float = 0,
        weeks: float = 0,
    ) -> None:
        seconds += 60 * (minutes + 60 * (hours + 24 * (days + 7 * weeks)))
        self._count = round(seconds * _SECOND + milliseconds * 1000 + microseconds)
        self.days, rest = divmod(self._count, _DAY)
        self.seconds, self.microseconds = divmod(rest, _SECOND)

    def total_seconds(self) -> float:
        return self._count / _SECOND

    def __add__(self, other: Any) -> Any:
        if isinstance(other, timedelta):
            return timedelta(microseconds=self._count + other._count)
        return NotImplemented

    def __sub__(self, other: timedelta) -> timedelta:
        return self + -other

    def __mul__(self, factor: float) -> timedelta:
        return timedelta(microseconds=self._count * factor)

    __rmul__ = __mul__

    def __neg__(self) -> timedelta:
        return self * -1

    def __bool__(self) -> bool:
        return self._count != 0

    def __truediv__(self, other: Any) -> Any:
        if isinstance(other, timedelta):
            return self._count / other._count
        return timedelta(microseconds=self._count / other)

    def __str__(self) -> str:
        days = f"{self.days} day{'s' * (abs(self.days) != 1)}, " * bool(self.days)
        clock = f"{self.seconds // 3600}:{self.seconds // 60 % 60:02}:{self.seconds % 60:02}"
        return days + clock + f".{self.microseconds:06}" * bool(self.microseconds)

    def __repr__(self) -> str:
        parts = [f"{name}={it}" for name, it in vars(self).items() if it and name != "_count"]
        return f"datetime.timedelta({', '.join(parts) or 0})"


class date(_Microseconds):
    hour = minute = second = microsecond = 0

    def __init__(self, year: int, month: int, day: int) -> None:
        if not (1 <= month <= 12 and 1 <= day <= _days(year, month + 1) - _days(year, month)):
            raise ValueError(f"there is no day {day} in month {month} of {year}")
        self.year, self.month, self.day = year, month, day
        self._count = _days(year, month, day) * _DAY

    @classmethod
    def _at(cls: Any, count: int) -> Any:
        days, rest = divmod(count, _DAY)
        months = 12 * 1970 + int(days / 30.436875) + 2
        while _days(0, months + 1) > days:
            months -= 1
        day = months // 12, months % 12 + 1, days - _days(0, months + 1) + 1
        seconds = rest // _SECOND
        clock = seconds // 3600, seconds // 60 % 60, seconds % 60, rest % _SECOND
        return cls(*day, *clock) if issubclass(cls, datetime) else cls(*day)

    @classmethod
    def fromtimestamp(cls, seconds: float) -> Any:
        return cls._at(round(seconds * _SECOND))

    @classmethod
    def today(cls) -> Any:
        return cls.fromtimestamp(time.time())

    def weekday(self) -> int:
        return (self._count // _DAY + 3) % 7

    def timetuple(self) -> Any:
        of_year = self._count // _DAY - _days(self.year, 1) + 1
        clock = self.hour, self.minute, self.second
        return _struct_time(self.year, self.month, self.day, *clock, self.weekday(), of_year, 0)

    def _field(self, found: re.Match) -> str:
        letter, weekday, month = found[1], _WEEKDAYS[self.weekday()], _MONTHS[self.month - 1]
        if letter in _SHORTHANDS:
            return self.strftime(_SHORTHANDS[letter])
        numbers = self.year % 100, *self.timetuple()[1:6], (self.hour - 1) % 12 + 1
        fields = {name: f"{number:02}" for name, number in zip("ymdHMSI", numbers)}
        fields.update(a=weekday[:3], A=weekday, b=month[:3], B=month, e=f"{self.day:2}")
        fields.update(f=f"{self.microsecond:06}", j=f"{self.timetuple()[7]:03}", z="", Z="")
        fields.update({"%": "%"}, p="AM" if self.hour < 12 else "PM", Y=str(self.year))
        if letter not in fields:
            raise ValueError(f"Lockstep's strftime does not have %{letter}")
        return fields[letter]

    def strftime(self, format: str) -> str:
        return re.sub("%(.)", self._field, format)

    def __format__(self, format: str) -> str:
        return self.strftime(format) if format else str(self)

    def isoformat(self) -> str:
        return f"{self.year:04}-{self.month:02}-{self.day:02}"

    def __str__(self) -> str:
        return self.isoformat().replace("T", " ")

    def __repr__(self) -> str:
        parts = [*self.timetuple()[:6], self.microsecond][: 3 if type(self) is date else 7]
        while len(parts) > 5 and not parts[-1]:
            parts.pop()
        return f"datetime.{type(self).__name__}{tuple(parts)}"

    def __add__(self, other: Any) -> Any:
        return self._at(self._count + other._count) if type(other) is timedelta else NotImplemented

    __radd__ = __add__

    def __sub__(self, other: Any) -> Any:
        if type(other) is type(self):
            return timedelta(microseconds=self._count - other._count)
        return self + -other


class datetime(date):
    def __init__(
        self,
        year: int,
        month: int,
        day: int,
        hour: int = 0,
        minute: int = 0,
        second: int = 0,
        microsecond: int = 0,
    ) -> None:
        super().__init__(year, month, day)
        if not (0 <= hour < 24 and 0 <= minute < 60 and 0 <= second < 60):
            raise ValueError(f"{hour}:{minute}:{second} is not a time of day")
        self.hour, self.minute, self.second, self.microsecond = hour, minute, second, microsecond
        self._count += ((hour * 60 + minute) * 60 + second) * _SECOND + microsecond

    @classmethod
    def now(cls) -> datetime:
        return cls.today()

    utcnow = now

    def timestamp(self) -> float:
        return self._count / _SECOND

    def isoformat(self, sep: str = "T") -> str:
        return super().isoformat() + sep + self.strftime("%T.%f" if self.microsecond else "%T")

    def date(self) -> Any:
        return date._at(self._count)
