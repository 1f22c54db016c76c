"""`importlib`."""

# ruff: noqa: F821  (reflection.rs defines the other globals, and annotations are never evaluated)


def import_module(name: str, package: str | None = None) -> Any:
    bare = name.lstrip(".")
    if bare == name:
        return _import(name, True)
    return _import_relative(bare, package, len(name) - len(bare))
