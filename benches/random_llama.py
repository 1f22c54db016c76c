"""A Llama with random weights: as transformers saves one, and as 4-bit ONNX for transformers.js."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import torch
from onnx import ModelProto, TensorProto, helper, numpy_helper
from safetensors.torch import save_file

KEYS = "vocab_size", "hidden_size", "intermediate_size", "num_hidden_layers", "num_attention_heads"
# Those sizes, and the heads of keys and values.
SHAPES = {
    "tiny": (512, 64, 128, 2, 2, 1),
    "smollm2-135m": (49152, 576, 1536, 30, 9, 3),
    "llama-3b": (128256, 3072, 8192, 28, 24, 8),
}
BLOCK = 32
Weights = dict[str, torch.Tensor]


def config_of(shape: str) -> dict[str, Any]:
    *sizes, groups = SHAPES[shape]
    config: dict[str, Any] = dict(zip(KEYS, sizes, strict=True))
    return config | {
        "model_type": "llama",
        "num_key_value_heads": groups,
        "head_dim": config["hidden_size"] // config["num_attention_heads"],
        "max_position_embeddings": 2048,
        "rms_norm_eps": 1e-5,
        "rope_theta": 100000.0,
        "tie_word_embeddings": True,
        "bos_token_id": 0,
        "eos_token_id": 0,
    }


def weights_of(config: dict[str, Any]) -> Weights:
    """With zeros for some tokens, so that it never ends, and writes only whole characters."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    generator = torch.Generator(device).manual_seed(0)
    width, inner = config["hidden_size"], config["intermediate_size"]
    keys = config["num_key_value_heads"] * config["head_dim"]

    def matrix(rows: int, columns: int) -> torch.Tensor:
        drawn = torch.randn(rows, columns, generator=generator, device=device)
        return (drawn / columns**0.5).half().cpu()

    weights = {"model.embed_tokens": matrix(config["vocab_size"], width)}
    weights["model.embed_tokens"][[0, *range(95, 257)]] = 0
    weights["model.norm"] = torch.ones(width)
    rows = {"self_attn.q": width, "self_attn.k": keys, "self_attn.v": keys, "self_attn.o": width}
    for layer in (f"model.layers.{at}" for at in range(config["num_hidden_layers"])):
        for name, count in (rows | {"mlp.gate": inner, "mlp.up": inner}).items():
            weights[f"{layer}.{name}_proj"] = matrix(count, width)
        weights[f"{layer}.mlp.down_proj"] = matrix(width, inner)
        for name in ("input", "post_attention"):
            weights[f"{layer}.{name}_layernorm"] = torch.ones(width)
    return weights


def save(folder: Path, config: dict[str, Any], weights: Weights) -> None:
    """Its tokenizer makes one token of each lower-case letter."""
    alphabet = map(chr, (*range(33, 127), *range(161, 173), *range(174, 324)))
    tokens = ["<end>", *alphabet, "AB"]
    tokens += [f"Ġw{number}" for number in range(len(tokens), config["vocab_size"])]
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    stage = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
    tokenizer = {
        "added_tokens": [{"id": 0, "content": tokens[0], "special": True, **flags}],
        **dict.fromkeys(("normalizer", "post_processor")),
        **dict.fromkeys(("pre_tokenizer", "decoder"), stage),
        "model": {
            "type": "BPE",
            "vocab": {token: id for id, token in enumerate(tokens)},
            "merges": ["A B"],
        },
    }
    settings = {"tokenizer_class": "GPT2Tokenizer", "eos_token": tokens[0]}
    folder.mkdir()
    files = {"config": config, "tokenizer": tokenizer, "tokenizer_config": settings}
    for name, it in files.items():
        (folder / f"{name}.json").write_text(json.dumps(it))
    save_file({f"{name}.weight": it for name, it in weights.items()}, folder / "model.safetensors")


class Graph:
    """A decoder in ONNX Runtime's fused operators, as the hub's onnx-community files have it."""

    def __init__(self, weights: Weights, dtype: Any) -> None:
        self.weights, self.dtype = weights, dtype
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def constant(self, array: Any) -> str:
        name = f"c{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(array, name))
        return name

    def floats(self, tensor: torch.Tensor) -> str:
        return self.constant(tensor.float().numpy().astype(self.dtype))

    def node(self, kind: str, *inputs: str, more: tuple[str, ...] = (), **attributes: Any) -> str:
        domain, _, kind = kind.rpartition("::")
        outputs = [f"v{len(self.nodes)}", *more]
        self.nodes.append(helper.make_node(kind, inputs, outputs, domain=domain, **attributes))
        return outputs[0]

    def linear(self, x: str, name: str) -> str:
        """Quantised as Q4_0 is."""
        rows, columns = self.weights[name].shape
        blocks = self.weights[name].float().view(rows, -1, BLOCK)
        scales = blocks.gather(2, blocks.abs().argmax(2, keepdim=True)) / -8
        codes = (blocks / scales).nan_to_num().add(8.5).clamp(0, 15).byte()
        packed = self.constant((codes[..., ::2] | codes[..., 1::2] << 4).numpy())
        sizes = {"K": columns, "N": rows, "bits": 4, "block_size": BLOCK}
        factors = self.floats(scales.half().flatten())
        return self.node("com.microsoft::MatMulNBits", x, packed, factors, **sizes)

    def add_and_norm(self, x: str, update: str, name: str, epsilon: float) -> tuple[str, str]:
        total, kind = f"{name}.total", "com.microsoft::SkipSimplifiedLayerNormalization"
        inputs = x, update, self.floats(self.weights[name])
        return total, self.node(kind, *inputs, more=("", "", total), epsilon=epsilon)


def as_onnx(config: dict[str, Any], weights: Weights, dtype: Any) -> ModelProto:
    """It gives the logits of the last position alone."""
    graph, epsilon = Graph(weights, dtype), config["rms_norm_eps"]
    node, size, groups = graph.node, config["head_dim"], config["num_key_value_heads"]
    speeds = config["rope_theta"] ** (-torch.arange(0, size, 2) / size)
    angles = torch.outer(torch.arange(config["max_position_embeddings"]), speeds)
    tables = graph.floats(angles.cos()), graph.floats(angles.sin())
    one, last = graph.constant(np.array([1])), graph.constant(np.array([-1]))
    seen = node("Sub", node("ReduceSum", "attention_mask", one, keepdims=0), one)
    total = node("Gather", node("Shape", "attention_mask"), graph.constant(np.array(1)))
    lengths = [node("Cast", it, to=TensorProto.INT32) for it in (seen, total)]

    layers = [f"model.layers.{at}" for at in range(config["num_hidden_layers"])]
    norms = [f"{layer}.input_layernorm" for layer in layers] + ["model.norm"]
    x = node("Gather", graph.floats(weights["model.embed_tokens"]), "input_ids")
    h = node("SimplifiedLayerNormalization", x, graph.floats(weights[norms[0]]), epsilon=epsilon)
    caches = [[f"{at}.key", f"{at}.value"] for at in range(len(layers))]
    for layer, cache, norm in zip(layers, caches, norms[1:], strict=True):
        h = node(
            "com.microsoft::GroupQueryAttention",
            *(graph.linear(h, f"{layer}.self_attn.{it}_proj") for it in "qkv"),
            *(f"past_key_values.{it}" for it in cache),
            *lengths,
            *tables,
            more=tuple(f"present.{it}" for it in cache),
            num_heads=config["num_attention_heads"],
            kv_num_heads=groups,
            do_rotary=1,
        )
        h = graph.linear(h, f"{layer}.self_attn.o_proj")
        x, h = graph.add_and_norm(x, h, f"{layer}.post_attention_layernorm", epsilon)
        gate, up = (graph.linear(h, f"{layer}.mlp.{it}_proj") for it in ("gate", "up"))
        h = node("Mul", node("Mul", gate, node("Sigmoid", gate)), up)
        x, h = graph.add_and_norm(x, graph.linear(h, f"{layer}.mlp.down_proj"), norm, epsilon)
    logits = graph.linear(node("Gather", h, last, axis=1), "model.embed_tokens")
    graph.nodes.append(helper.make_node("Cast", [logits], ["logits"], to=TensorProto.FLOAT))

    value, element = helper.make_tensor_value_info, helper.np_dtype_to_tensor_dtype(np.dtype(dtype))

    def states(prefix: str, length: str) -> list[Any]:
        shape = ["batch_size", groups, length, size]
        return [value(f"{prefix}.{it}", element, shape) for cache in caches for it in cache]

    inputs = [
        value("input_ids", TensorProto.INT64, ["batch_size", "sequence_length"]),
        value("attention_mask", TensorProto.INT64, ["batch_size", "total_sequence_length"]),
        *states("past_key_values", "past_sequence_length"),
    ]
    outputs = [
        value("logits", TensorProto.FLOAT, ["batch_size", 1, config["vocab_size"]]),
        *states("present", "total_sequence_length"),
    ]
    return helper.make_model(
        helper.make_graph(graph.nodes, "llama", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)],
        ir_version=10,
    )
