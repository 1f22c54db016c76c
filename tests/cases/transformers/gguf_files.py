# tolerance: rel=2e-4 abs=2e-4
"""Models and tokenizers from GGUF files, with random blocks of every encoding."""

import os
import struct
import tempfile

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

device = "cuda" if torch.cuda.is_available() else "cpu"
torch.manual_seed(0)

# ggml's number, a block's elements and bytes, where its float16 scales are, and how small they are.
ENCODINGS = {
    "Q4_0": (2, 32, 18, [0], 0x24),
    "Q5_0": (6, 32, 22, [0], 0x20),
    "Q8_0": (8, 32, 34, [0], 0x14),
    "Q4_K": (12, 256, 144, [0, 2], 0x06),
    "Q5_K": (13, 256, 176, [0, 2], 0x02),
    "Q6_K": (14, 256, 210, [208], 0x02),
}


def text(string):
    return struct.pack("<Q", len(string.encode())) + string.encode()


def field(value):
    if isinstance(value, list):
        items = [field(item) for item in value]
        kind = 5 if items[0][0] == 4 else items[0][0]
        return 9, struct.pack("<IQ", kind, len(items)) + b"".join(item for _, item in items)
    if isinstance(value, str):
        return 8, text(value)
    kind, code = {bool: (7, "<?"), int: (4, "<I"), float: (6, "<f")}[type(value)]
    return kind, struct.pack(code, value)


def tensor(shape, encoding):
    if encoding is None:
        return 0, (1 + torch.randn(shape) / 8).numpy().tobytes()
    if encoding == "F16":
        return 1, (torch.randn(shape) / 16).half().numpy().tobytes()
    number, length, size, scales, exponent = ENCODINGS[encoding]
    blocks = torch.randint(256, (shape[0] * shape[1] // length, size)).numpy().astype("uint8")
    for at in scales:
        blocks[:, at + 1] = exponent + (12 if at == 2 else 0)
    return number, blocks.tobytes()


def write(path, family, tokenizer, encodings, extras):
    heads = 2 if family == "qwen3" else 4
    sizes = {"block_count": 1, "context_length": 64, "embedding_length": 256}
    sizes |= {"feed_forward_length": 256, "rope.freq_base": 500.0, "attention.key_length": 256 // heads}
    sizes |= {"attention.head_count": heads, "attention.head_count_kv": heads // 2}
    sizes |= {"attention.layer_norm_rms_epsilon": 1e-5, "rope.dimension_count": 256 // heads}
    fields = {"general.architecture": family, "general.name": "random"}
    fields |= {f"{family}.{key}": value for key, value in sizes.items()}
    fields |= {f"tokenizer.ggml.{key}": value for key, value in tokenizer.items()}
    fields["tokenizer.chat_template"] = "{% for m in messages %}{{ m.content + eos_token }}{% endfor %}"
    rows = {"attn_q": 256, "attn_k": 128, "attn_v": 128, "attn_output": 256}
    rows = {f"blk.0.{name}": count for name, count in rows.items()}
    rows |= {f"blk.0.ffn_{name}": 256 for name in ("gate", "up", "down")}
    rows["token_embd"] = len(tokenizer["tokens"])
    tensors = {f"{name}.weight": ((rows[name], 256), it) for name, it in zip(rows, encodings)}
    for name in ("blk.0.attn_norm", "blk.0.ffn_norm", "output_norm"):
        tensors[f"{name}.weight"] = (256,), None
    tensors |= extras

    header, data = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(fields)), b""
    for key, value in fields.items():
        kind, contents = field(value)
        header += text(key) + struct.pack("<I", kind) + contents
    for name, (shape, encoding) in tensors.items():
        number, contents = tensor(shape, encoding)
        header += text(name) + struct.pack(f"<I{len(shape)}Q", len(shape), *reversed(shape))
        header += struct.pack("<IQ", number, len(data))
        data += contents + bytes(-len(contents) % 32)
    with open(path, "wb") as file:
        file.write(header + bytes(-len(header) % 32) + data)


words = ["▁", *"thecasn1.", "▁t", "he", "at", "▁the", "▁c", "▁cat", "▁s", "▁sat"]
pieces = {
    "model": "llama",
    "tokens": ["<unk>", "<s>", "</s>", *[f"<0x{byte:02X}>" for byte in range(256)], *words],
    "token_type": [2, 3, 3] + [6] * 256 + [1] * len(words),
    "scores": [0.0] * 259 + [-100.0] * 10 + [-float(rank) for rank in range(8)],
    "unknown_token_id": 0,
    "bos_token_id": 1,
    "eos_token_id": 2,
}
merges = ["Ġ t", "h e", "a t", "Ġt he", "Ġ c", "Ġc at", "1 1"]
alphabet = [chr(code) for code in (*range(33, 127), *range(161, 173), *range(174, 324))]
pairs = {
    "model": "gpt2",
    "tokens": [*alphabet, *[merge.replace(" ", "") for merge in merges], "<|endoftext|>"],
    "token_type": [1] * (256 + len(merges)) + [3],
    "merges": merges,
    "bos_token_id": 256 + len(merges),
    "eos_token_id": 256 + len(merges),
    "padding_token_id": 256 + len(merges),
    "add_bos_token": False,
}
biases = {f"blk.0.attn_{it}.bias": ((n,), None) for it, n in zip("qkv", (256, 128, 128))}
norms = {f"blk.0.attn_{it}_norm.weight": ((128,), None) for it in "qk"}
head = {"output.weight": ((len(pieces["tokens"]), 256), "Q6_K")}
mixed = ["Q4_K", "Q5_0", "Q6_K", "Q5_K", "Q4_0", "Q8_0", "F16", "Q4_K"]

with tempfile.TemporaryDirectory() as folder:
    for family, vocabulary, encodings, extras in [
        ("llama", pieces, mixed, head),
        ("llama", pairs | {"pre": "llama-bpe"}, ["F16"] * 8, {}),
        ("qwen2", pairs | {"pre": "qwen2"}, ["Q8_0"] * 8, biases),
        ("qwen3", pairs | {"pre": "qwen2"}, ["Q4_0"] * 8, norms),
    ]:
        write(os.path.join(folder, "model.gguf"), family, vocabulary, encodings, extras)
        tokenizer = AutoTokenizer.from_pretrained(folder, gguf_file="model.gguf")
        model = AutoModelForCausalLM.from_pretrained(folder, gguf_file="model.gguf")
        print(type(model).__name__, model.dtype, model.config.tie_word_embeddings, len(tokenizer))
        model = AutoModelForCausalLM.from_pretrained(
            folder, gguf_file="model.gguf", dtype=torch.float32
        ).to(device)
        inputs = tokenizer("the cat sat.  1111 ñ", return_tensors="pt").to(device)
        ids = inputs["input_ids"][0].tolist()
        print(ids, repr(tokenizer.decode(ids, skip_special_tokens=True)))
        chat = [{"role": "user", "content": "the cat"}]
        print(tokenizer.apply_chat_template(chat, tokenize=False))
        with torch.no_grad():
            print([round(x, 5) for x in model(**inputs).logits[0, -1, :6].tolist()])
        print(model.generate(**inputs, max_new_tokens=4, do_sample=False)[0, -4:].tolist())
