"""Tokenizers, from each kind of file that checkpoints have: padding, truncation, pairs and saving."""
import json
import os
import shutil
import tempfile

import torch
from _tiny import fails
from transformers import AutoTokenizer, DataCollatorWithPadding, PreTrainedTokenizerFast

PACKAGES = os.path.join(os.path.dirname(__file__), "..", "packages")
TEXTS = ["The quick brown fox, 123 times.", " it's  Café time\n", "one"]
root = tempfile.mkdtemp()


def folder(family, files, **settings):
    path = tempfile.mkdtemp(dir=root)
    files = {**files, "config.json": json.dumps({"model_type": family}), "tokenizer_config.json": json.dumps(settings).replace("1e+30", "1000000000000000019884624838656")}
    for name, text in files.items():
        with open(os.path.join(path, name), "w", encoding="utf-8") as file:
            file.write(text)
    return path


def whole(name):
    with open(os.path.join(PACKAGES, name), encoding="utf-8") as file:
        return file.read()


def describe(tokenizer):
    print(type(tokenizer).__name__, len(tokenizer), tokenizer.vocab_size, tokenizer.padding_side, tokenizer.special_tokens_map, tokenizer.all_special_ids)
    ids = tokenizer(TEXTS, truncation=True)["input_ids"]
    print(" ", ids, tokenizer(TEXTS[2], TEXTS[2]), tokenizer.tokenize(TEXTS[1] + str(tokenizer.eos_token) + "one"))
    print(" ", tokenizer.batch_decode(ids), tokenizer.decode(ids, skip_special_tokens=True))
    saved = tempfile.mkdtemp(dir=root)
    tokenizer.save_pretrained(saved)
    again = AutoTokenizer.from_pretrained(saved)
    print(" ", sorted(os.listdir(saved)), again(TEXTS)["input_ids"] == ids, again.special_tokens_map == tokenizer.special_tokens_map)


pieces, pairs = (json.loads(whole(name))["model"] for name in ["wordpiece.json", "bpe.json"])
words = {"vocab.txt": "\n".join(sorted(pieces["vocab"], key=pieces["vocab"].get)) + "\n"}
merges = {"vocab.json": json.dumps(pairs["vocab"]), "merges.txt": "#version: 0.2\n" + "\n".join(map(" ".join, pairs["merges"])) + "\n"}
letters = ["<unk>", "<s>", "</s>", "<pad>", "<mask>", "▁", *"abcdefghijklmnopqrstuvwxyz,.", "▁o", "ne", "▁one"]
stages = dict(version="1.0", added_tokens=[], normalizer=None, pre_tokenizer=None, post_processor=None, decoder=None)
spelled = dict(type="BPE", byte_fallback=True, vocab={it: at for at, it in enumerate(letters + [f"<0x{n:02X}>" for n in range(256)])}, merges=["▁ o", "n e", "▁o ne"])
unigram = dict(type="Unigram", unk_id=2, vocab=[[it, -1.0] for it in ["<pad>", "</s>", "<unk>", *letters[5:]]])

for family, files, settings in [
    ("bert", words, {}),
    ("bert", words, dict(do_lower_case=False, tokenizer_class="DistilBertTokenizerFast")),
    ("distilbert", {"tokenizer.json": whole("wordpiece.json")}, {}),
    ("gpt2", merges, dict(model_max_length=1e30)),
    ("gpt2", merges, dict(add_prefix_space=True, add_bos_token=True)),
    ("gpt2", {"tokenizer.json": whole("bpe.json")}, dict(add_bos_token=True, additional_special_tokens=["<a>"])),
    ("roberta", merges, {}),
    ("qwen2", merges, dict(added_tokens_decoder={str(len(pairs["vocab"])): dict(content="one", special=False)})),
    ("llama", {"tokenizer.json": whole("bpe.json")}, dict(tokenizer_class="PreTrainedTokenizerFast", eos_token="<end>")),
    ("llama", {"tokenizer.json": json.dumps(dict(stages, model=spelled))}, dict(tokenizer_class="LlamaTokenizer", legacy=False)),
    ("llama", {"tokenizer.json": json.dumps(dict(stages, model=spelled))}, dict(tokenizer_class="LlamaTokenizer", legacy=True)),
    ("mistral", {"tokenizer.json": json.dumps(dict(stages, model=spelled))}, dict(tokenizer_class="LlamaTokenizer", eos_token="</s>")),
    ("t5", {"tokenizer.json": json.dumps(dict(stages, model=unigram))}, dict(extra_ids=0)),
]:
    describe(AutoTokenizer.from_pretrained(folder(family, files, **settings)))

tokenizer = AutoTokenizer.from_pretrained(folder("bert", words, model_max_length=8))
for options in [
    dict(padding=True),
    dict(truncation=True),
    dict(max_length=4),
    dict(padding="max_length", truncation=True, padding_side="left", return_token_type_ids=False),
    dict(padding=True, truncation=True, max_length=6, pad_to_multiple_of=3, return_tensors="pt"),
    dict(text_pair=TEXTS[::-1], truncation=True, add_special_tokens=False, return_length=True),
    dict(truncation=True, max_length=6, stride=1, return_overflowing_tokens=True, return_offsets_mapping=True, return_special_tokens_mask=True),
    dict(text_target=TEXTS[::-1], truncation=True, padding=True, return_tensors="np"),
]:
    print(tokenizer(TEXTS, **options))
split = tokenizer(["The", "quickest", "fox"], is_split_into_words=True)
print(split.input_ids, split.word_ids(), split.tokens(), tokenizer("one fox").char_to_token(5), tokenizer("a", "b").sequence_ids())
print(tokenizer.encode("one", return_tensors="pt"), repr(tokenizer.decode(torch.tensor(7))), tokenizer.convert_ids_to_tokens([2, 9], skip_special_tokens=True))
print(tokenizer.decode(tokenizer.encode("it's one , fox"), True, clean_up_tokenization_spaces=True), tokenizer.convert_tokens_to_string(split.tokens()))
print(tokenizer.add_tokens(["Zebra"]), tokenizer.add_special_tokens({"bos_token": "<go>"}), tokenizer.bos_token_id, tokenizer("<go> zebra").input_ids, tokenizer.get_added_vocab())
print(dict(sorted(DataCollatorWithPadding(tokenizer)([{**tokenizer(text), "label": 1} for text in TEXTS[1:]]).items())))
print(fails(tokenizer, TEXTS, return_tensors="pt"), fails(tokenizer))

tokenizer = PreTrainedTokenizerFast(tokenizer_file=os.path.join(PACKAGES, "bpe.json"), eos_token="<end>")
print(fails(tokenizer, TEXTS, padding=True))
tokenizer.pad_token, tokenizer.padding_side = tokenizer.eos_token, "left"
print(tokenizer(TEXTS[1:], padding=True), tokenizer.pad_token_id, tokenizer.decode(tokenizer.encode("one , two"), clean_up_tokenization_spaces=True))

tokenizer.chat_template = """
{%- if tools %}{{ tools | tojson }}
{{ tools[0] | tojson(indent=2) }}
{% endif %}
{%- set seen = namespace(users=0) %}
{%- for message in messages %}
    {% if message.role not in ['user', 'assistant'] %}{{ raise_exception('No such role: ' + message.role) }}{% endif %}
    {% if message['role'].startswith('u') %}{% set seen.users = seen.users + 1 %}{% endif %}
<{{ message.role | upper }} {{ loop.index0 }}>{% generation %}{{ message.content.split('|')[-1].strip() }}{% endgeneration %}{{ eos_token }}
{% endfor %}
{{- seen.users ~ ' ' ~ (mood is defined and mood) ~ ' ' ~ messages[::-1][0].get('name') }}
{%- if add_generation_prompt %}<ASSISTANT>{% endif %}
"""
chat = [{"role": "user", "content": "a | {{ é }} <b> "}, {"role": "assistant", "content": "one"}]
tools = [{"name": "f", "description": "<é> & 'x'", "arguments": {"z": [1, 2.5, None], "a": True, "e": {}}}]
for options in [dict(add_generation_prompt=True), dict(tools=tools, mood="calm"), dict(continue_final_message=True)]:
    print(repr(tokenizer.apply_chat_template(chat, tokenize=False, **options)))
print(tokenizer.apply_chat_template(chat[1:]), tokenizer.apply_chat_template([chat, chat[1:]], padding=True, return_tensors="pt", return_dict=False).shape)
print(fails(tokenizer.apply_chat_template, [{"role": "king", "content": ""}]))
print(len(tokenizer.apply_chat_template(chat, chat_template="{{ strftime_now('%d %b %Y') }}", tokenize=False)))
shutil.rmtree(root)
