"""Small models of each family, whose weights depend only on their names and sizes."""
import torch
import transformers

transformers.logging.set_verbosity_error()

VOCABULARY = 61
SIZES = dict(hidden_size=16, num_hidden_layers=2, num_attention_heads=4)
TEXT = dict(SIZES, vocab_size=VOCABULARY, intermediate_size=24, pad_token_id=0)
DECODER = dict(TEXT, num_key_value_heads=2, bos_token_id=1, eos_token_id=2)
SETTINGS = {
    "llama": DECODER,
    "mistral": dict(DECODER, sliding_window=4),
    "qwen2": dict(DECODER, tie_word_embeddings=True, use_sliding_window=True, sliding_window=3, max_window_layers=1),
    "qwen3": dict(DECODER, head_dim=8),
    "gpt2": dict(n_embd=16, n_layer=2, n_head=4, vocab_size=VOCABULARY, pad_token_id=0, bos_token_id=1, eos_token_id=2),
    "bert": TEXT,
    "roberta": dict(TEXT, type_vocab_size=1),
    "xlm-roberta": TEXT,
    "distilbert": dict(dim=16, n_layers=2, n_heads=4, hidden_dim=24, vocab_size=VOCABULARY),
    "t5": dict(d_model=16, d_kv=4, d_ff=24, num_layers=2, num_heads=3, vocab_size=VOCABULARY, decoder_start_token_id=0),
    "vit": dict(SIZES, intermediate_size=24, image_size=16, patch_size=4),
    "resnet": dict(embedding_size=8, hidden_sizes=[8, 16], depths=[2, 1]),
}


def make(auto, family, **changes):
    config = transformers.AutoConfig.for_model(family, **{**SETTINGS[family], **changes})
    model = auto.from_config(config).eval()
    with torch.no_grad():
        for name, tensor in sorted(model.state_dict().items()):
            if tensor.is_floating_point():
                seed = sum(at * ord(letter) for at, letter in enumerate(name))
                values = torch.rand(tensor.shape, generator=torch.Generator().manual_seed(seed)) - 0.5
                is_scale = tensor.ndim == 1 and not name.endswith(("bias", "mean"))
                tensor.copy_(values + is_scale)
    return model


def digest(tensor):
    """The size, and a weighted mean that a change to any element moves."""
    flat = tensor.detach().float().flatten()
    weights = torch.arange(len(flat)) % 7 - 2.5
    return f"{list(tensor.shape)} {(flat * weights).sum().item() / len(flat) ** 0.5:.6f}"


def show(title, output):
    parts = []
    for name, value in output.items():
        if isinstance(value, tuple):
            parts.append(f"{name} " + " ".join(map(digest, value)))
        elif isinstance(value, torch.Tensor):
            parts.append(f"{name} {digest(value)}")
    print(title, type(output).__name__, list(output), *parts)


def gradients(model, loss):
    model.zero_grad()
    loss.backward()
    grads = [it.grad.flatten() for _, it in sorted(model.named_parameters()) if it.grad is not None]
    print("  gradients", len(grads), digest(torch.cat(grads)))


def fails(function, *args, **kwargs):
    try:
        function(*args, **kwargs)
    except Exception as error:
        return type(error).__name__
    return "no error"
