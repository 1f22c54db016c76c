"""Attention as exporters take it apart, and as ONNX Runtime's own operators."""
# tolerance: rel=1e-4 abs=1e-5

import numpy as np
from _onnx import check, node, normal

LOWEST = np.array(np.finfo(np.float32).min, np.float32)
tokens = dict(q=normal(2, 2, 17, 8), k=normal(2, 2, 8, 17), v=normal(2, 2, 17, 8))
seen = np.tril(np.ones((17, 17), bool))
seen[3] = False
weights = dict(by=np.array(3, np.float32), seen=seen, bias=normal(2, 1, 17, 17))


def exported(title, steps, softmax_axis=-1, **more):
    ends = [node("p = Softmax t", axis=softmax_axis), node("y = MatMul p v")]
    nodes = [node("s = MatMul q k"), *map(node, steps), *ends]
    used = {name: it for name, it in weights.items() if any(name in step.split() for step in steps)}
    check(title, nodes, "y", tokens, **used, **more)


exported("a scale and a bias", ["a = Div s by", "t = Add bias a"])
exported("a bias and then a scale", ["a = Add s bias", "t = Mul by a"])
exported("the lowest float", ["a = Add s bias", "t = Where seen a fill"], fill=LOWEST)
# A row that is all hidden tells a fill from a sum.
exported("a mild fill", ["t = Where seen s fill"], fill=np.array(-1e4, np.float32))
exported("a scale for each row", ["t = Mul s bias"])
exported("another axis", ["t = Div s by"], softmax_axis=2)
shapes = dict(flat=np.array([4, 17, 17]), back=np.array([2, 2, 17, 17]), term=normal(4, 1, 17))
exported("reshaped", ["a = Reshape s flat", "b = Add a term", "t = Reshape b back"], **shapes)

x, mask = normal(2, 5, 16), np.array([[1, 1, 1, 1, 1], [1, 1, 1, 0, 0]], np.int32)
layer = dict(w=normal(16, 48) / 4, b=normal(48))
check("Attention", [node("y = ms:Attention x w b m", num_heads=2)], "y", dict(x=x, m=mask), **layer)
feed = dict(x=x, m=np.array([5, 2], np.int32))
check("lengths", [node("y = ms:Attention x w b m", num_heads=2, scale=0.5)], "y", feed, **layer)
decoder = node("y now = ms:Attention x w b _ past", num_heads=2, unidirectional=1)
check("a past", [decoder], "y now", dict(x=x, past=normal(2, 2, 2, 3, 8)), **layer)

feed = dict(q=x, k=normal(2, 5, 16), v=normal(2, 5, 16), m=mask, a=normal(1, 2, 5, 5))
heads = node("y = ms:MultiHeadAttention q k v b m a", num_heads=2)
check("MultiHeadAttention", [heads], "y", feed, b=layer["b"])
feed = dict(q=x, k=normal(2, 5, 16), v=normal(2, 5, 16), pk=normal(2, 2, 3, 8), pv=normal(2, 2, 3, 8))
heads = node("y nk nv = ms:MultiHeadAttention q k v _ _ _ pk pv", num_heads=2, unidirectional=1)
check("with a cache", [heads], "y nk nv", feed)

angles = normal(12, 8)
tables = dict(cos=np.cos(angles), sin=np.sin(angles))
positions = np.array([[2, 3, 4, 5, 6], [0, 1, 2, 3, 4]])
for interleaved in (0, 1):
    rotary = node("y = ms:RotaryEmbedding x p cos sin", interleaved=interleaved)
    check("RotaryEmbedding", [rotary], "y", dict(x=normal(2, 5, 32), p=positions), **tables)
check("from an offset", [rotary], "y", dict(x=normal(2, 2, 5, 16), p=np.array([3])), **tables)


def grouped(title, new, past, ends, outputs="y nk nv", packed=False, more="", **attributes):
    batch, widths = len(ends), dict(q=128) if packed else dict(q=64, k=32, v=32)
    feed = {name: normal(batch, new, width) for name, width in widths.items()}
    feed.update(pk=normal(batch, 2, past, 16), pv=normal(batch, 2, past, 16))
    feed.update(last=np.array(ends, np.int32) - 1, total=np.array(max(ends), np.int32))
    text = f"y nk nv = ms:GroupQueryAttention q {'_ _' if packed else 'k v'} pk pv last total {more}"
    used = {name: it for name, it in {**tables, "sink": normal(4)}.items() if name in more.split()}
    check(title, [node(text, num_heads=4, kv_num_heads=2, **attributes)], outputs, feed, **used)


grouped("a prompt", 5, 0, [5, 5], more="cos sin", do_rotary=1)
grouped("a token", 1, 5, [6, 6], more="cos sin", do_rotary=1, rotary_interleaved=1)
grouped("more of a prompt", 3, 4, [7], packed=True, more="cos sin", do_rotary=1)
grouped("uneven", 1, 5, [6, 3], "y", more="cos sin", do_rotary=1)
grouped("room to spare", 1, 10, [4], "y")
grouped("a window", 6, 0, [6], local_window_size=3, scale=0.1)
grouped("a cap", 4, 0, [4], softcap=1.5)
grouped("a sink", 4, 0, [4], more="_ _ _ _ sink")
