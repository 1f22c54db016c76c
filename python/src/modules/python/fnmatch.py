"""`fnmatch`."""

import os
import re
from collections.abc import Iterable
from functools import lru_cache


def _part(found: re.Match) -> str:
    part = found[0]
    if len(part) == 1:
        return {"*": ".*", "?": "."}.get(part) or re.escape(part)
    members = re.sub(r"[\\^]", r"\\\g<0>", part[1:-1])
    return f"[^{members[1:]}]" if members.startswith("!") else f"[{members}]"


def translate(pattern: str) -> str:
    return "(?s:" + re.sub(r"(?s)\[!?+\]?+[^\]]*\]|.", _part, pattern) + r")\Z"


def filter(names: Iterable[str], pat: str) -> list[str]:
    compiled = _compile(os.path.normcase(pat))
    return [name for name in names if compiled.match(os.path.normcase(name))]


def fnmatch(name: str, pat: str) -> bool:
    return bool(filter([name], pat))


def fnmatchcase(name: str, pat: str) -> bool:
    return _compile(pat).match(name) is not None


@lru_cache
def _compile(pattern: str) -> re.Pattern:
    return re.compile(translate(pattern))
