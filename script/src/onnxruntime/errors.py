"""`onnxruntime.capi.onnxruntime_pybind11_state`, from which scripts import the exceptions."""

from onnxruntime import _C

Fail = _C.Fail
InvalidArgument = _C.InvalidArgument
InvalidGraph = _C.InvalidGraph
InvalidProtobuf = _C.InvalidProtobuf
NotImplemented = _C.NotImplemented


class NoSuchFile(Exception):
    """There is no model at that path."""


class RuntimeException(Exception):
    """Lockstep raises `Fail` in its place."""
