"""`platform`. The answers are the same everywhere, so that a script takes the same branches."""


def python_version() -> str:
    return "3.12.0"


def system() -> str:
    return "Lockstep"


machine = platform = processor = python_implementation = system
