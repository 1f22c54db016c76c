"""`importlib.util`, for asking whether a module is there."""

import importlib
import sys
from types import SimpleNamespace


def find_spec(name: str) -> SimpleNamespace | None:
    package = name.rpartition(".")[0]
    places = vars(importlib.import_module(package)).get("__path__", ()) if package else sys.path
    return importlib._load(name, places) and SimpleNamespace(name=name)
