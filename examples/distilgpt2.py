"""distilgpt2 continues a text. Its weights are a 353 MB download.

The model is Hugging Face's, under Apache 2.0:
https://huggingface.co/distilbert/distilgpt2
"""

import numpy as np
import torch
import torch.nn.functional as F
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer

PROMPT = "The best thing about running a neural network in a browser is"
NEW_TOKENS = 40

MODEL = "distilbert/distilgpt2"
WIDTH, HEADS, LAYERS = 768, 12, 6

device = "cuda" if torch.cuda.is_available() else "cpu"
torch.set_grad_enabled(False)

tokenizer = Tokenizer.from_pretrained(MODEL)
arrays = load_file(hf_hub_download(MODEL, "model.safetensors"))
# The table of tokens takes 154 MB, and WebGPU promises a kernel only 128 MiB of
# one buffer. So it is cut in two by rows, while it is still a numpy array.
halves = np.array_split(arrays.pop("transformer.wte.weight"), 2)
halves = [torch.tensor(half, device=device) for half in halves]
weights = {
    name.removeprefix("transformer."): torch.from_numpy(array).to(device)
    for name, array in arrays.items()
}


def embed(token):
    half, row = divmod(token, len(halves[0]))
    return halves[half][row]


def linear(x, name):
    return x @ weights[f"{name}.weight"] + weights[f"{name}.bias"]


def norm(x, name):
    scale, shift = weights[f"{name}.weight"], weights[f"{name}.bias"]
    return F.layer_norm(x, (WIDTH,), scale, shift)


def attend(x, cache, start):
    """The cache keeps each token's key and value, so none is made twice."""
    end = start + len(x)
    q, k, v = x.view(len(x), 3, HEADS, -1).permute(1, 2, 0, 3)
    keys, values = cache
    keys[:, start:end], values[:, start:end] = k, v
    k, v = keys[:, :end], values[:, :end]
    seen = F.scaled_dot_product_attention(q, k, v, is_causal=start == 0)
    return seen.transpose(0, 1).flatten(1)


def next_scores(tokens, caches, start):
    """Scores what could follow the whole prompt, or else one new token."""
    x = torch.stack([embed(token) for token in tokens])
    x = x + weights["wpe.weight"][start : start + len(tokens)]
    for layer, cache in enumerate(caches):
        h = f"h.{layer}"
        qkv = linear(norm(x, f"{h}.ln_1"), f"{h}.attn.c_attn")
        x = x + linear(attend(qkv, cache, start), f"{h}.attn.c_proj")
        hidden = linear(norm(x, f"{h}.ln_2"), f"{h}.mlp.c_fc")
        x = x + linear(F.gelu(hidden, approximate="tanh"), f"{h}.mlp.c_proj")
    last = norm(x[-1], "ln_f")
    return torch.cat([half @ last for half in halves])


tokens = tokenizer.encode(PROMPT).ids
shape = (HEADS, len(tokens) + NEW_TOKENS, WIDTH // HEADS)
caches = [
    (torch.zeros(shape, device=device), torch.zeros(shape, device=device))
    for _ in range(LAYERS)
]

print(PROMPT, end="", flush=True)
cached = 0
for _ in range(NEW_TOKENS):
    scores = next_scores(tokens[cached:], caches, cached)
    cached = len(tokens)
    tokens.append(scores.argmax().item())
    piece = tokenizer.decode(tokens[-1:])
    print(piece, end="", flush=True)
    if piece == ".":  # The likeliest tokens would soon go round in circles.
        break
print()
