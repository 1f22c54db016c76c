"""`torch.utils.tensorboard`. Logging is a side line of a script, so it goes on without it."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class SummaryWriter:
    """Writes nothing, and says so."""

    def __init__(self, log_dir: Any = None, comment: str = "", **options: Any) -> None:
        self.log_dir = log_dir or "runs"
        print("tensorboard: Lockstep writes no summaries", file=sys.stderr)

    def __getattr__(self, name: str) -> Callable:
        if not (name.startswith("add_") or name in ("close", "flush")):
            raise AttributeError(f"'SummaryWriter' object has no attribute '{name}'")
        return lambda *args, **kwargs: None

    def __enter__(self) -> SummaryWriter:
        return self

    def __exit__(self, *exception: Any) -> None:
        pass
