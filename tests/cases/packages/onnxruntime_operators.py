"""ONNX Runtime's own operators, and what the standard's node tests leave out."""
# tolerance: rel=1e-4 abs=1e-5

import numpy as np
from _onnx import check, codes, node, normal

x, norm = normal(2, 3, 16), dict(g=normal(16), b=normal(16))
for text in ("Gelu x", "FastGelu x b", "BiasGelu x b", "QuickGelu x"):
    check(text, [node(f"y = ms:{text}")], "y", dict(x=x), **({"b": norm["b"]} if "b" in text else {}))
feed = dict(x=x, s=normal(2, 3, 16))
check("skip", [node("y _ _ sum = ms:SkipLayerNormalization x s g b g")], "y sum", feed, **norm)
check("skip RMS", [node("y _ _ sum = ms:SkipSimplifiedLayerNormalization x s g b")], "y sum", feed, **norm)
check("RMS", [node("y = SimplifiedLayerNormalization x g")], "y", dict(x=x), g=norm["g"])
check("product", [node("y = ms:FusedMatMul x s", transB=1, alpha=0.5)], "y", feed)
feed = dict(ids=codes(2, 3, dtype=np.int32, bound=9), kinds=codes(2, 3, dtype=np.int32, bound=2))
feed["m"] = np.array([[1, 1, 1], [1, 0, 0]], np.int32)
embed = node("y lengths = ms:EmbedLayerNormalization ids kinds w p t g b m")
check("embed", [embed], "y lengths", feed, w=normal(9, 16), p=normal(5, 16), t=normal(2, 16), **norm)
image = normal(1, 2, 5, 6)
fused = node("y = ms:FusedConv x w", activation="LeakyRelu", activation_params=[0.1], pads=[0, 1, 2, 1])
check("convolution", [fused], "y", dict(x=image), w=normal(3, 2, 3, 3))

# Older opsets.
check("softmax", [node("y = Softmax x", axis=1)], "y", dict(x=x), opset=11)
old = [node("a = Pad x", pads=[0, 1, 0, 0, 0, 2], value=2.0), node("b = Slice a", starts=[1], ends=[-1], axes=[2])]
check("attributes", [*old, node("y = Clip b", min=-0.5)], "y", dict(x=x), opset=9)
for mode in ("nearest", "linear"):
    scales = np.array([1, 1, 0.6, 2.5], np.float32)
    check(mode, [node("y = Resize x s", mode=mode)], "y", dict(x=image), opset=10, s=scales)

# Recurrent layers over sequences of several lengths.
feed = dict(x=normal(4, 3, 5), n=np.array([4, 1, 3], np.int32), h=normal(2, 3, 6))
for kind, gates, outputs in (("LSTM", 4, "y last cell"), ("GRU", 3, "y last"), ("RNN", 1, "y last")):
    layer = node(f"{outputs} = {kind} x w r b n h", hidden_size=6, direction="bidirectional")
    weights = dict(w=normal(2, 6 * gates, 5), r=normal(2, 6 * gates, 6) / 3, b=normal(2, 12 * gates))
    check(kind, [layer], outputs, feed, **weights)

check("inverse", [node("y = DFT x", inverse=1)], "y", dict(x=normal(2, 10, 2)))

# A constant's spectrum has no exact zeros, whose ratio would be NaN.
window = np.ones(20, np.float32)
phase = [node("f = STFT x step w"), node("re im = Split f", axis=3, num_outputs=2), node("r = Div im re")]
feed = dict(x=normal(8, 1, 1) * np.ones((8, 20, 1), np.float32))
check("phase", [*phase, node("y = IsNaN r")], "y", feed, step=np.array(5), w=window)
