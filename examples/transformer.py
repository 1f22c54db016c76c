"""Trains a transformer on characters, until it knows a verse by heart."""

# tolerance: rel=5e-3 abs=0
import matplotlib.pyplot as plt
import torch
import torch.nn.functional as F
from torch import nn

# Put your own text here. For a longer one, raise the width and the steps.
TEXT = """\
two machines were given a sum,
one on a server, the next in a tab.
the first got there with a whirr and hum;
its little friend said, "i'll have a stab."
they checked each digit, left to right,
and marched in step for the rest of the night.
"""
CONTEXT, WIDTH, HEADS, LAYERS = 16, 48, 3, 2
STEPS, BATCH = 160, 24


def norm(x):
    return F.layer_norm(x, (WIDTH,))


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.attend = nn.Linear(WIDTH, 3 * WIDTH, bias=False)
        self.merge = nn.Linear(WIDTH, WIDTH, bias=False)
        self.widen = nn.Linear(WIDTH, 4 * WIDTH, bias=False)
        self.narrow = nn.Linear(4 * WIDTH, WIDTH, bias=False)

    def forward(self, x):
        # Each character looks at those before it, then works on what it saw.
        heads = self.attend(norm(x)).unflatten(2, (3, HEADS, -1))
        q, k, v = heads.permute(2, 0, 3, 1, 4)
        seen = F.scaled_dot_product_attention(q, k, v, is_causal=True)
        x = x + self.merge(seen.transpose(1, 2).flatten(2))
        return x + self.narrow(F.gelu(self.widen(norm(x))))


class Transformer(nn.Module):
    def __init__(self, letters):
        super().__init__()
        self.letter = nn.Embedding(letters, WIDTH)
        self.place = nn.Parameter(torch.randn(CONTEXT, WIDTH))
        self.blocks = nn.Sequential(*(Block() for _ in range(LAYERS)))
        self.score = nn.Linear(WIDTH, letters, bias=False)

    def forward(self, codes):
        return self.score(norm(self.blocks(self.letter(codes) + self.place)))


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.manual_seed(0)

alphabet = sorted(set(TEXT))
codes = [alphabet.index(letter) for letter in TEXT]
starts = range(len(codes) - CONTEXT)
windows = torch.tensor([codes[at : at + CONTEXT + 1] for at in starts])
model = Transformer(len(alphabet)).to(device)
optimizer = torch.optim.Adam(model.parameters())

losses = []
for step in range(1, STEPS + 1):
    optimizer.param_groups[0]["lr"] = 0.015 * (1 - step / STEPS)
    batch = windows[torch.randint(len(windows), (BATCH,))].to(device)
    scores = model(batch[:, :-1])
    loss = F.cross_entropy(scores.flatten(0, 1), batch[:, 1:].flatten())
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    losses.append(loss.item())
    if step % 20 == 0:
        print(f"step {step}  loss {losses[-1]:.4f}")
        plt.clf()
        plt.plot(losses)
        plt.xlabel("step")
        plt.ylabel("loss")
        plt.pause(0.001)

# Given the first few characters, it writes the likeliest next one each time.
written = codes[:CONTEXT]
with torch.no_grad():
    while len(written) < len(codes):
        scores = model(torch.tensor([written[-CONTEXT:]], device=device))
        written.append(scores[0, -1].argmax().item())
print("".join(alphabet[code] for code in written))
