"""128 greedy tokens from transformers' `generate`, with SmolLM2-135M's shapes and random weights."""
import torch
from transformers import LlamaConfig, LlamaForCausalLM

device = "cuda" if torch.cuda.is_available() else "cpu"
torch.manual_seed(0)

VOCAB, WIDTH, HEADS, GROUPS, INNER, LAYERS, PROMPT, TOKENS = 49152, 576, 9, 3, 1536, 30, 32, 128
config = LlamaConfig(
    vocab_size=VOCAB,
    hidden_size=WIDTH,
    num_attention_heads=HEADS,
    num_key_value_heads=GROUPS,
    intermediate_size=INNER,
    num_hidden_layers=LAYERS,
    max_position_embeddings=8192,
    rms_norm_eps=1e-5,
    tie_word_embeddings=True,
)
model = LlamaForCausalLM(config).to(device).eval()
prompt = torch.randint(3, VOCAB, (1, PROMPT)).to(device)
mask = torch.ones_like(prompt)


def step():
    return model.generate(prompt, attention_mask=mask, min_new_tokens=TOKENS, max_new_tokens=TOKENS, do_sample=False, pad_token_id=2)
