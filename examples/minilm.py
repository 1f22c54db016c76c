"""all-MiniLM-L6-v2 ranks sentences by meaning. It is a 91 MB download.

The model is under Apache 2.0:
https://huggingface.co/sentence-transformers/all-MiniLM-L6-v2
"""

# tolerance: rel=0 abs=2e-5
import torch
import torch.nn.functional as F
from transformers import AutoModel, AutoTokenizer

QUESTION = "What should I cook tonight?"
SENTENCES = [
    "The train to the coast leaves at seven.",
    "Mushroom risotto makes an easy dinner.",
    "A graphics card runs thousands of threads at once.",
    "Fry the onions gently before you add the garlic.",
    "Owls hunt after dark.",
]

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
tokenizer = AutoTokenizer.from_pretrained(MODEL)
inputs = tokenizer([QUESTION, *SENTENCES], padding=True, return_tensors="pt")
with torch.no_grad():
    states = AutoModel.from_pretrained(MODEL)(**inputs).last_hidden_state
# A unit vector for each sentence. Those of like meaning point the same way.
vectors = F.normalize((states * inputs.attention_mask[..., None]).sum(1))

print(QUESTION)
print("Its vector starts", *(f"{n:.5f}" for n in vectors[0, :6].tolist()))
print()
likeness = vectors[1:] @ vectors[0]
for score, sentence in sorted(zip(likeness.tolist(), SENTENCES), reverse=True):
    print(f"{score:8.5f}  {sentence}")
