"""`ast`, for `literal_eval` alone."""

import re
from typing import Any

# What a literal is made of. A sign can only start a number, and nothing can be called or indexed.
_STRING = r"""[bBrRuU]{0,2}(?:"{3}.*?"{3}|'{3}.*?'{3}|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
_NUMBER = r"[-+]?\s*(?:0[xXoObB]\w+|(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:[eE][-+]?\d+)?)"
_ITEM = rf"[\s([{{]*+(?>(?:{_STRING}\s*)++|{_NUMBER}|True|False|None|)[\s)\]}}]*+"


def literal_eval(text: str) -> Any:
    if not re.fullmatch(rf"(?s){_ITEM}(?:[,:]{_ITEM})*+", text):
        raise ValueError(f"malformed node or string: {text!r}")
    return eval(text, {})
