"""`gc`."""

# ruff: noqa: F821  (reflection.rs defines the other globals)


def collect(generation: int = 2) -> int:
    # Garbage that has a `__del__` to run is freed only when it is found again.
    return max(_collect(), _collect())
