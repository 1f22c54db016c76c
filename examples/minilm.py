"""all-MiniLM-L6-v2 ranks sentences by meaning. It is a 91 MB download.

The model is under Apache 2.0:
https://huggingface.co/sentence-transformers/all-MiniLM-L6-v2
"""

# tolerance: rel=0 abs=2e-5
import torch
import torch.nn.functional as F
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from tokenizers import Tokenizer

QUESTION = "What should I cook tonight?"
SENTENCES = [
    "The train to the coast leaves at seven.",
    "Mushroom risotto makes an easy dinner.",
    "A graphics card runs thousands of threads at once.",
    "Fry the onions gently before you add the garlic.",
    "Owls hunt after dark.",
]

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH, HEADS, LAYERS = 384, 12, 6

device = "cuda" if torch.cuda.is_available() else "cpu"
torch.set_grad_enabled(False)

tokenizer = Tokenizer.from_pretrained(MODEL)
tokenizer.enable_padding()  # To the longest sentence of a batch.
weights = load_file(hf_hub_download(MODEL, "model.safetensors"), device=device)


def linear(x, name):
    return F.linear(x, weights[f"{name}.weight"], weights[f"{name}.bias"])


def norm(x, name):
    name += ".LayerNorm"
    scale, shift = weights[f"{name}.weight"], weights[f"{name}.bias"]
    return F.layer_norm(x, (WIDTH,), scale, shift, eps=1e-12)


def heads(x):
    return x.unflatten(2, (HEADS, -1)).transpose(1, 2)


def layer(x, is_word, name):
    """One layer of BERT: each word looks at the others, but not at padding."""
    q, k, v = (
        heads(linear(x, f"{name}.attention.self.{part}"))
        for part in ("query", "key", "value")
    )
    seen = F.scaled_dot_product_attention(q, k, v, is_word[:, None, None])
    seen = seen.transpose(1, 2).flatten(2)
    x = x + linear(seen, f"{name}.attention.output.dense")
    x = norm(x, f"{name}.attention.output")
    hidden = F.gelu(linear(x, f"{name}.intermediate.dense"))
    return norm(x + linear(hidden, f"{name}.output.dense"), f"{name}.output")


def embed(sentences):
    """A unit vector for each. Those of like meaning point the same way."""
    encodings = tokenizer.encode_batch(sentences)
    ids = torch.tensor([each.ids for each in encodings], device=device)
    masks = [each.attention_mask for each in encodings]
    is_word = torch.tensor(masks, device=device).bool()

    x = weights["embeddings.word_embeddings.weight"][ids]
    x = x + weights["embeddings.token_type_embeddings.weight"][0]
    x = x + weights["embeddings.position_embeddings.weight"][: ids.shape[1]]
    x = norm(x, "embeddings")
    for number in range(LAYERS):
        x = layer(x, is_word, f"encoder.layer.{number}")
    return F.normalize((x * is_word[..., None]).sum(1))


vectors = embed([QUESTION, *SENTENCES])
print(QUESTION)
print("Its vector starts", *(f"{n:.5f}" for n in vectors[0, :6].tolist()))
print()
likeness = vectors[1:] @ vectors[0]
for score, sentence in sorted(zip(likeness.tolist(), SENTENCES), reverse=True):
    print(f"{score:8.5f}  {sentence}")
