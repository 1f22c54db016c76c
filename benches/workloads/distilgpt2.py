"""One greedy token as examples/distilgpt2.py decodes it, with random weights and a growing cache."""
import torch
import torch.nn.functional as F

WIDTH, HEADS, LAYERS, VOCAB, CONTEXT = 768, 12, 6, 50257, 128

device = "cuda" if torch.cuda.is_available() else "cpu"
torch.manual_seed(0)


def random(*shape, scale=0.02, mean=0.0):
    return torch.randn(*shape).to(device) * scale + mean


def linear(inputs, outputs):
    weight, bias = random(inputs, outputs), random(outputs)
    return lambda x: x @ weight + bias


def norm():
    weight, bias = random(WIDTH, mean=1.0), random(WIDTH)
    return lambda x: F.layer_norm(x, (WIDTH,), weight, bias)


def block():
    ln_1, qkv, merge = norm(), linear(WIDTH, 3 * WIDTH), linear(WIDTH, WIDTH)
    ln_2, up, down = norm(), linear(WIDTH, 4 * WIDTH), linear(4 * WIDTH, WIDTH)
    keys, values = (torch.zeros(HEADS, CONTEXT, WIDTH // HEADS, device=device) for _ in range(2))

    def forward(x, at):
        q, k, v = qkv(ln_1(x)).view(1, 3, HEADS, -1).permute(1, 2, 0, 3)
        keys[:, at : at + 1], values[:, at : at + 1] = k, v
        seen = F.scaled_dot_product_attention(q, keys[:, : at + 1], values[:, : at + 1])
        x = x + merge(seen.transpose(0, 1).flatten(1))
        return x + down(F.gelu(up(ln_2(x)), approximate="tanh"))

    return forward


halves = [random(VOCAB - VOCAB // 2, WIDTH), random(VOCAB // 2, WIDTH)]
places = random(CONTEXT, WIDTH, scale=0.1)
blocks, ln_f = [block() for _ in range(LAYERS)], norm()
tokens = [464]


@torch.no_grad()
def step():
    at = (len(tokens) - 1) % CONTEXT
    half, row = divmod(tokens[-1], len(halves[0]))
    x = halves[half][row] + places[at : at + 1]
    for forward in blocks:
        x = forward(x, at)
    last = ln_f(x[-1])
    tokens.append(torch.cat([half @ last for half in halves]).argmax().item())
    return x
