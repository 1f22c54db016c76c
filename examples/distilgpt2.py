"""distilgpt2 continues a text. Its weights are a 353 MB download.

The model is Hugging Face's, under Apache 2.0:
https://huggingface.co/distilbert/distilgpt2
"""

from transformers import AutoModelForCausalLM, AutoTokenizer, TextStreamer

MODEL = "distilbert/distilgpt2"
PROMPT = "The best thing about running a neural network in a browser is"

tokenizer = AutoTokenizer.from_pretrained(MODEL)
model = AutoModelForCausalLM.from_pretrained(MODEL)
model.generate(
    **tokenizer(PROMPT, return_tensors="pt"),
    max_new_tokens=40,
    # Past one sentence, the likeliest tokens go round in circles.
    eos_token_id=tokenizer.convert_tokens_to_ids("."),
    streamer=TextStreamer(tokenizer),
)
