"""Streams and events. A tensor is always seen complete, so nothing has to be told to wait."""

from __future__ import annotations

import time

import torch
from torch import _C

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Stream:
    def __init__(self, device: Any = None, priority: int = 0, *, _queue: Any = None) -> None:
        self.device = torch.device("cuda:0")
        self._queue = _queue or _C.new_queue()
        self._outer: list[Stream] = []

    def synchronize(self) -> None:
        _C.await_queue(self._queue)

    def query(self) -> bool:
        self.synchronize()
        return True

    def record_event(self, event: Event | None = None) -> Event:
        event = event or Event()
        event.record(self)
        return event

    def wait_event(self, event: Event) -> None:
        pass

    def wait_stream(self, stream: Stream) -> None:
        pass

    def __enter__(self) -> Stream:
        self._outer.append(_current)
        set_stream(self)
        return self

    def __exit__(self, *exception: Any) -> None:
        set_stream(self._outer.pop())


_default = _current = Stream(_queue=_C.current_queue())


def default_stream(device: Any = None) -> Stream:
    return _default


def current_stream(device: Any = None) -> Stream:
    return _current


def set_stream(stream: Stream | None) -> None:
    global _current
    if stream is not None and stream is not _current:
        queue, _current = stream._queue, stream
        _C.enter_queue(queue)


def stream(stream: Stream | None) -> Stream:
    return stream or _current


class Event:
    """A place in a stream. With `enable_timing`, recording it waits there and reads the clock."""

    def __init__(self, enable_timing: bool = False, blocking: bool = False) -> None:
        self._is_timed = enable_timing
        self._stream: Stream | None = None
        self._time: float | None = None

    def record(self, stream: Stream | None = None) -> None:
        self._stream = stream or _current
        if self._is_timed:
            self.synchronize()
            self._time = time.perf_counter()

    def wait(self, stream: Stream | None = None) -> None:
        pass

    def synchronize(self) -> None:
        if self._stream is not None:
            self._stream.synchronize()
        self._stream = None

    def query(self) -> bool:
        self.synchronize()
        return True

    def elapsed_time(self, end_event: Event) -> float:
        if self._time is None or end_event._time is None:
            raise ValueError("both events must have enable_timing=True, and have been recorded")
        return (end_event._time - self._time) * 1000
