"""Generates as many tokens as the argument says, with each kind of decoder."""

import sys

import torch
from _tiny import make
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM

count = int(sys.argv[1])
ids = torch.tensor([[1, 9, 17], [0, 1, 5]])
lengths = dict(min_new_tokens=count, max_new_tokens=count)
make(AutoModelForCausalLM, "llama").generate(ids, **lengths)
make(AutoModelForCausalLM, "gpt2").generate(ids[:1], do_sample=True, top_p=0.9, **lengths)
make(AutoModelForSeq2SeqLM, "t5").generate(ids[:1], **lengths)
