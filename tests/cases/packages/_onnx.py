"""Writes small ONNX models, with no package for that."""

import struct

import numpy as np
import onnxruntime

TYPES = dict(float32=1, uint8=2, int8=3, int32=6, int64=7, bool=9, float16=10, uint4=21, int4=22)
generator = np.random.default_rng(0)


def varint(number):
    assert number >= 0
    head = bytes([number & 127 | (128 if number > 127 else 0)])
    return head + varint(number >> 7) if number > 127 else head


def field(number, *values):
    parts = []
    for value in values:
        if isinstance(value, float):
            parts += [varint(number << 3 | 5), struct.pack("<f", value)]
        elif isinstance(value, int) and value < 0:
            groups = [value >> shift & 127 | 128 for shift in range(0, 63, 7)]
            parts += [varint(number << 3), bytes([*groups, 1])]
        elif isinstance(value, int):
            parts += [varint(number << 3), varint(int(value))]
        else:
            data = value.encode() if isinstance(value, str) else value
            parts += [varint(number << 3 | 2), varint(len(data)), data]
    return b"".join(parts)


def header(name, dtype, shape):
    return field(1, *shape) + field(2, TYPES[str(dtype)]) + field(8, name)


def tensor(name, value):
    """`value` is an array, or a type's name with a shape and bytes."""
    dtype, shape, data = value if isinstance(value, tuple) else (value.dtype, value.shape, value)
    return header(name, dtype, shape) + field(9, data.tobytes())


def external(name, array, **entries):
    pairs = [field(1, key) + field(2, str(value)) for key, value in entries.items()]
    return header(name, array.dtype, array.shape) + field(13, *pairs) + field(14, 1)


def attribute(name, value):
    if isinstance(value, list):
        kind, number = {float: (6, 7), int: (7, 8), str: (8, 9)}[type(value[0])]
        return field(1, name) + field(number, *value) + field(20, kind)
    if isinstance(value, str) and value.startswith("@"):
        return field(1, name) + field(21, value[1:]) + field(20, 1)
    kind, number = {float: (1, 2), int: (2, 3), str: (3, 4), bytes: (5, 6)}[type(value)]
    return field(1, name) + field(number, value) + field(20, kind)


def node(text, **attributes):
    """From `y z = domain:Op a _ c`, in which `_` is left out."""
    outputs, _, call = text.partition(" = ")
    operator, *inputs = call.split()
    domain, _, operator = operator.rpartition(":")
    inputs, outputs = (["" if it == "_" else it for it in all] for all in (inputs, outputs.split()))
    names = field(1, *inputs) + field(2, *outputs) + field(3, f"/{outputs[0]}") + field(4, operator)
    settings = [attribute(name, value) for name, value in attributes.items()]
    return names + field(5, *settings) + field(7, "com.microsoft" if domain == "ms" else domain)


def port(name, dtype=None, shape=None):
    if dtype is None:
        return field(1, name)
    axes = [b"" if it is None else field(2 if isinstance(it, str) else 1, it) for it in shape or ()]
    axes = b"" if shape is None else field(2, field(1, *axes))
    return field(1, name) + field(2, field(1, field(1, TYPES[str(dtype)]) + axes))


def graph(nodes, inputs, outputs, weights=()):
    return (
        field(1, *nodes) + field(2, "main") + field(5, *weights) + field(11, *inputs) + field(12, *outputs)
    )


def model(graph, opset=21, more=b""):
    versions = {"": opset, "com.microsoft": 1, "local": 1}
    opsets = [field(1, domain) + field(2, version) for domain, version in versions.items()]
    return field(1, 10) + field(2, "a case") + field(7, graph) + more + field(8, *opsets)


def normal(*shape):
    return generator.standard_normal(shape).astype(np.float32)


def codes(*shape, dtype=np.uint8, bound=256):
    low = -(bound // 2) if dtype is np.int8 else 0
    return generator.integers(low, low + bound, shape).astype(dtype)


def show(title, array):
    """The last line's numbers depend on every element, and on its place."""
    numbers = array.reshape(-1).astype(np.float64)
    weights = np.cos(np.arange(numbers.size) * 0.7)
    summary = [float(np.abs(numbers).mean()), float((numbers * weights).mean()), float(numbers[-1])]
    print(title, array.dtype, array.shape, *(f"{it:.6f}" for it in summary))


def check(title, nodes, outputs, feed, opset=21, **weights):
    inputs = [port(name, array.dtype, [None] * array.ndim) for name, array in feed.items()]
    weights = [tensor(name, value) for name, value in weights.items()]
    whole = graph(nodes, inputs, [port(name) for name in outputs.split()], weights)
    results = onnxruntime.InferenceSession(model(whole, opset)).run(None, feed)
    for name, result in zip(outputs.split(), results):
        show(f"{title}: {name}", result)
