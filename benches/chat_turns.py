"""The calls of plan.json, on model.gguf. chat.py has Lockstep run this where those files are."""

import json
import time

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

device = "cuda" if torch.cuda.is_available() else "cpu"
with open("plan.json") as file:
    plan = json.load(file)
begun = time.perf_counter()
tokenizer = AutoTokenizer.from_pretrained(".", gguf_file="model.gguf")
model = AutoModelForCausalLM.from_pretrained(".", gguf_file="model.gguf").to(device)
loading = time.perf_counter() - begun

seconds: list[list[float]] = []
for prompt, tokens in plan["calls"]:
    seconds.append([])
    for _ in range(plan["repeats"]):
        begun = time.perf_counter()
        inputs = tokenizer(prompt, return_tensors="pt").to(device)
        ids = model.generate(**inputs, max_new_tokens=tokens, do_sample=False)
        text = tokenizer.decode(ids[0, -tokens:])
        seconds[-1].append(time.perf_counter() - begun)
        assert ids.shape[1] == len(prompt) + tokens
print(json.dumps({"seconds": seconds, "text": text, "loading": loading}))
