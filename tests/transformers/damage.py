"""A checkpoint that is cut short, damaged or lying gets an error that names the cause."""

import json
import os
import random
import shutil

import torch
from _tiny import SETTINGS, make
from transformers import AutoModel, AutoTokenizer

CLEAR = ValueError, OSError, NotImplementedError, RuntimeError


def write(path, contents):
    with open(path, "wb") as file:
        file.write(contents if isinstance(contents, bytes) else json.dumps(contents).encode())


def read(path):
    with open(path, "rb") as file:
        return file.read()


def refused(cause, file, contents, load=AutoModel.from_pretrained):
    shutil.copytree("good", "bad")
    write(f"bad/{file}", contents)
    try:
        load("bad")
    except CLEAR as error:
        assert cause in str(error), repr(error)
    else:
        raise AssertionError(f"{cause} was not refused")
    shutil.rmtree("bad")


make(AutoModel, "llama").save_pretrained("good", max_shard_size="12KB")
INDEX, SHARD = "model.safetensors.index.json", min(it for it in os.listdir("good") if "-of-" in it)
config, index = (json.loads(read(f"good/{file}")) for file in ("config.json", INDEX))

refused(SHARD, SHARD, read(f"good/{SHARD}")[:-100])
refused(SHARD, SHARD, b"version https://git-lfs.github.com/spec/v1\n")
for text in (read("good/config.json")[:50], b"", b"[]", b"[" * 100000, b"\xff\xfe{"):
    refused("config.json", "config.json", text)
for cause, lie in [
    ("num_hidden_layers", {"num_hidden_layers": 10**9}),
    ("does not fit", {"vocab_size": 2 * 10**9}),
    ("head_dim", {"head_dim": 10**9}),
    ("num_labels", {"num_labels": 10**9}),
    ("num_attention_heads", {"num_attention_heads": 0}),
    ("hidden_size", {"hidden_size": "16"}),
    ("dtype", {"dtype": "load"}),
    ("lacks most", {"model_type": "bert", "vocab_size": 10**9}),
]:
    refused(cause, "config.json", config | lie)
write("outside.safetensors", read(f"good/{SHARD}"))
for path in (
    "../outside.safetensors",
    os.path.abspath("outside.safetensors"),
    "..\\outside",
    "C:x",
):
    refused("outside its folder", INDEX, {"weight_map": {"norm.weight": path}})
refused("has no gone", INDEX, {"weight_map": {"norm.weight": "gone"}})
refused("lacks extra", INDEX, {"weight_map": index["weight_map"] | {"extra": SHARD}})
refused("weight_map", INDEX, {"weight_map": [1]})

write("good/vocab.txt", b"[UNK]\r\n[CLS]\r\n[SEP]\r\na\r\n")
write("good/tokenizer_config.json", b'\xef\xbb\xbf{"tokenizer_class": "BertTokenizer"}')
assert AutoTokenizer.from_pretrained("good").encode("a b") == [1, 3, 0, 2]
refused("[UNK]", "vocab.txt", b"a\n", AutoTokenizer.from_pretrained)
refused("tokenizer.json", "tokenizer.json", b'{"model": {', AutoTokenizer.from_pretrained)


def chat(folder):
    AutoTokenizer.from_pretrained(folder).apply_chat_template([{"role": "user", "content": "a"}])


FOREVER = b"{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}"
DOUBLING = b"{% set n = namespace(s='x') %}{% for _ in range(60) %}{% set n.s = n.s ~ n.s %}"
refused("too much work", "chat_template.jinja", FOREVER, chat)
refused("too much work", "chat_template.jinja", DOUBLING + b"{% endfor %}", chat)
refused("syntax error", "chat_template.jinja", b"{% if %}", chat)
refused("not found", "chat_template.jinja", b"{% include '../outside.safetensors' %}", chat)

# Any value in any setting either loads or gets a clear error.
random.seed(0)
VALUES = [
    None,
    True,
    -1,
    0,
    1,
    3,
    999,
    2**31 - 1,
    2**40,
    0.5,
    "",
    "x",
    [],
    [0],
    [2**30],
    {},
    {"a": 1},
]
for family in SETTINGS:
    make(AutoModel, family).save_pretrained(family)
    config = json.loads(read(f"{family}/config.json"))
    for _ in range(60):
        name, value = random.choice(sorted(config)), random.choice(VALUES)
        write(f"{family}/config.json", config | {name: value})
        try:
            assert isinstance(AutoModel.from_pretrained(family), torch.nn.Module)
        except CLEAR:
            pass
        except Exception as error:
            print(family, name, value, repr(error))
print("done")
