"""`save` makes a folder for each family; `compare` holds its GGUF files to it."""

import json
import sys

import torch
import transformers
from transformers import AutoModelForCausalLM, AutoTokenizer

FAMILIES = "Llama", "Mistral", "Qwen2", "Qwen3"
TEXT = "the cat sat on 11 mats é"
MERGES = [("_", "t"), ("h", "e"), ("a", "t"), ("_t", "he"), ("_", "c"), ("_c", "at")]


def tokenizer_of(family):
    """Mistral's is SentencePiece's kind, and the others' are of bytes."""
    space = "▁" if family == "Mistral" else "Ġ"
    merges = [[half.replace("_", space) for half in pair] for pair in MERGES]
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    described = {"added_tokens": [{"id": 0, "content": "</s>", "special": True, **flags}]}
    model = {"type": "BPE", "merges": merges}
    if family == "Mistral":
        tokens = [*[f"<0x{byte:02X}>" for byte in range(256)], *"▁thecas"]
        model["byte_fallback"] = True
        marks = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first", "split": False}
        described["pre_tokenizer"] = marks
    else:
        tokens = [chr(code) for code in (*range(33, 127), *range(161, 173), *range(174, 324))]
        stage = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
        described |= {"pre_tokenizer": stage, "decoder": stage}
    tokens = ["</s>", *tokens, *map("".join, merges)]
    return described | {"model": model | {"vocab": {it: id for id, it in enumerate(tokens)}}}


def save(family):
    config = getattr(transformers, f"{family}Config")(
        vocab_size=288,
        hidden_size=64,
        intermediate_size=80,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        head_dim=16,
        initializer_range=0.1,
        bos_token_id=0,
        eos_token_id=0,
        tie_word_embeddings=family == "Qwen3",
    )
    AutoModelForCausalLM.from_config(config).save_pretrained(family, max_shard_size="200KB")
    with open(f"{family}/tokenizer.json", "w") as file:
        json.dump(tokenizer_of(family), file)
    with open(f"{family}/chat_template.jinja", "w") as file:
        file.write("{{ messages[0].content }}")


def compare(family):
    original = transformers.PreTrainedTokenizerFast.from_pretrained(family)
    tokenizer = AutoTokenizer.from_pretrained(family, gguf_file="whole.gguf")
    ids = tokenizer(TEXT, return_tensors="pt").input_ids
    assert ids[0].tolist() == original(TEXT).input_ids
    assert tokenizer.chat_template == original.chat_template
    wanted = AutoModelForCausalLM.from_pretrained(family)(ids).logits
    for name, least, most in [("whole", 0, 1e-6), ("q8_0", 1e-3, 0.03), ("q4_0", 0.03, 0.4)]:
        logits = AutoModelForCausalLM.from_pretrained(family, gguf_file=f"{name}.gguf")(ids).logits
        error = ((logits - wanted).norm() / wanted.norm()).item()
        assert least <= error < most, (family, name, error)


torch.manual_seed(0)
for family in FAMILIES:
    {"save": save, "compare": compare}[sys.argv[1]](family)
print("done")
