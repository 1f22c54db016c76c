import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(0)
embedding, head = nn.Embedding(23, 16), nn.Linear(16, 23)
layer = nn.TransformerEncoderLayer(16, 2, 40, dropout=0.0, activation="gelu", batch_first=True)
parameters = [*embedding.parameters(), *layer.parameters(), *head.parameters()]
optimizer = torch.optim.AdamW(parameters, lr=0.003)
mask = nn.Transformer.generate_square_subsequent_mask(19)
for _ in range(3):
    words = torch.randint(23, (3, 20))
    scores = head(layer(embedding(words[:, :-1]), mask, is_causal=True))
    loss = F.cross_entropy(scores.flatten(0, 1), words[:, 1:].flatten())
    optimizer.zero_grad()
    loss.backward()
    nn.utils.clip_grad_norm_(parameters, 1.0)
    optimizer.step()
print(loss.item())
