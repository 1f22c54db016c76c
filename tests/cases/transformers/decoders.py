"""Llama, Mistral, Qwen and GPT-2: each head, with its loss and gradients, and the cache."""
# tolerance: rel=1e-4 abs=5e-5
import torch
from _tiny import digest, gradients, make, show
from transformers import AutoModel, AutoModelForCausalLM, AutoModelForSequenceClassification, AutoModelForTokenClassification, DynamicCache

ids = torch.tensor([[1, 9, 17, 33, 4, 60, 8], [1, 5, 40, 22, 13, 0, 0]])
mask = (ids != 0).long()
labels = ids.masked_fill(ids == 0, -100)

for family in ["llama", "mistral", "qwen2", "qwen3", "gpt2"]:
    model = make(AutoModelForCausalLM, family)
    print(type(model).__name__, type(model.base_model).__name__, model.num_parameters())
    output = model(input_ids=ids, attention_mask=mask, labels=labels, output_hidden_states=True)
    show(family, output)
    gradients(model, output.loss)
    with torch.no_grad():
        cache = DynamicCache()
        pieces = [model(piece, past_key_values=cache).logits for piece in ids[:1].split([3, 1, 3], 1)]
        print("  in pieces", digest(torch.cat(pieces, 1)), cache.get_seq_length(), digest(cache.layers[0].values[:, :, -1]))

for family in ["llama", "gpt2"]:
    show("base", make(AutoModel, family)(input_ids=ids, position_ids=torch.tensor([[0, 1, 2, 3, 0, 1, 2]] * 2), use_cache=False))
    show("texts", make(AutoModelForSequenceClassification, family, num_labels=3)(ids, attention_mask=mask, labels=torch.tensor([2, 0])))
    show("tokens", make(AutoModelForTokenClassification, family)(ids, attention_mask=mask, labels=ids % 2))

for rope in [
    dict(rope_type="linear", factor=3.0),
    dict(rope_type="llama3", factor=8.0, low_freq_factor=1.0, high_freq_factor=4.0, original_max_position_embeddings=64),
    dict(rope_type="yarn", factor=4.0, original_max_position_embeddings=512),
]:
    model = make(AutoModel, "llama", head_dim=16, rope_scaling=rope, rope_theta=500.0, attention_bias=True, mlp_bias=True)
    print(rope["rope_type"], digest(model(ids, position_ids=torch.arange(7)[None] * 9)[0]))

model = make(AutoModelForCausalLM, "gpt2", scale_attn_by_inverse_layer_idx=True, n_inner=20)
logits, _ = model(inputs_embeds=model.get_input_embeddings()(ids), token_type_ids=ids % 2, logits_to_keep=2, return_dict=False)
print(digest(logits), model.lm_head.weight is model.transformer.wte.weight)
