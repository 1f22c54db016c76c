"""`textwrap`."""

import re
from typing import Any


def dedent(text: str) -> str:
    lines = [line if line.strip(" \t") else "" for line in text.split("\n")]
    margins = [line[: len(line) - len(line.lstrip(" \t"))] for line in lines if line]
    common = min(margins, default="")
    while not all(margin.startswith(common) for margin in margins):
        common = common[:-1]
    return "\n".join(line[len(common) :] for line in lines)


def indent(text: str, prefix: str, predicate: Any = str.strip) -> str:
    return "".join(prefix * bool(predicate(line)) + line for line in text.splitlines(True))


def wrap(
    text: str, width: int = 70, *, initial_indent: str = "", subsequent_indent: str = ""
) -> list[str]:
    if width <= 0:
        raise ValueError(f"invalid width {width!r} (must be > 0)")
    text = re.sub(r"(?a)\s", " ", text.expandtabs())
    chunks = re.findall(r" +|[^ ]+?(?:(?<=[^\W\d]{2})-(?=[^\W\d]-?[^\W\d])|(?= |$))", text)[::-1]
    lines: list[str] = []
    while chunks:
        margin, line = subsequent_indent if lines else initial_indent, ""
        room = max(width - len(margin), 1)
        if lines and chunks[-1].isspace():
            chunks.pop()
        while chunks and len(line + chunks[-1]) <= room:
            line += chunks.pop()
        if chunks and len(chunks[-1]) > room:
            line, chunks[-1] = (line + chunks[-1])[:room], chunks[-1][room - len(line) :]
        if line.strip():
            lines.append(margin + line.rstrip(" "))
    return lines


def fill(text: str, width: int = 70, **options: str) -> str:
    return "\n".join(wrap(text, width, **options))
