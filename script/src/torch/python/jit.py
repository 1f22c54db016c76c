"""Decorators that ask for compilation, which every script has already."""

from __future__ import annotations

from torch.nn import Module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def script(obj: Any) -> Any:
    return obj


export = ignore = script_method = unused = script


class ScriptModule(Module):
    """A base for modules whose methods were to be compiled."""


def annotate(the_type: Any, the_value: Any) -> Any:
    return the_value


def is_scripting() -> bool:
    return False


is_tracing = is_scripting
