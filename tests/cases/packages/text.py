"""tokenizers, on the two files that _make_tokenizers.py made."""
import copy
import os

import numpy as np
from tokenizers import Tokenizer

HERE = os.path.dirname(__file__)


def show(encoding):
    print(encoding, len(encoding), encoding.n_sequences, encoding.tokens, encoding.ids)
    print(encoding.type_ids, encoding.attention_mask, encoding.special_tokens_mask)
    print(encoding.offsets, encoding.word_ids, encoding.sequence_ids)
    print([part.tokens for part in encoding.overflowing])


def refuses(function, *arguments, **options):
    try:
        function(*arguments, **options)
    except Exception:
        return True
    return False


words = Tokenizer.from_file(os.path.join(HERE, "wordpiece.json"))
show(words.encode("The Café's cats, 猫!"))
show(words.encode("a dog", "the mat"))
show(words.encode(["a", "dog walking"], is_pretokenized=True, add_special_tokens=False))
show(words.encode(""))
ids = words.encode("cats and dogs, walking!").ids
print(words.decode(ids), words.decode(ids, skip_special_tokens=False), words.decode_batch([ids[:2], [], [999]]))
print(words.token_to_id("[SEP]"), words.token_to_id("zebra"), words.id_to_token(2), words.id_to_token(999))
print(words.decode(np.array(ids)), words.decode(list(np.array(ids))), words.id_to_token(np.int64(2)))
print(words.get_vocab_size(), sorted(words.get_vocab().items())[:4], words.num_special_tokens_to_add(True))

print(words.padding, words.truncation, words.encode_batch([]))
words.enable_padding()
print([each.ids for each in words.encode_batch(["cat", ("a dog", "the mat"), ["a", "cat"]])])
print([each.ids for each in words.encode_batch([["a", "cat"], (["a"], ["cat"])], is_pretokenized=True)])
words.enable_padding(direction="left", pad_id=1, pad_token="?", length=5, pad_to_multiple_of=4)
words.enable_truncation(6, stride=1, direction="left")
print(sorted(words.padding.items()), sorted(words.truncation.items()))
show(words.encode("the cat sat on the mat"))
twin = Tokenizer.from_str(words.to_str())
words.no_padding()
words.enable_truncation(max_length=7, strategy="only_second")
show(words.encode("the cat", "sat on the mat"))
words.no_truncation()
print(len(words.encode("a " * 20)), len(twin.encode("a " * 20)))

with open(os.path.join(HERE, "bpe.json"), "rb") as file:
    pairs = Tokenizer.from_buffer(file.read())
show(pairs.encode("the café cat<end>"))
ids = pairs.encode("a café dog<end>").ids
print([pairs.decode(ids), pairs.decode(ids, False)], ascii([pairs.decode([one]) for one in ids]))
before = copy.deepcopy(pairs)
print(pairs.add_tokens(["zebra"]), pairs.add_special_tokens(["<pad>"]))
print(pairs.get_vocab_size(), pairs.get_vocab_size(with_added_tokens=False), before.get_vocab_size())
ids = pairs.encode("<pad>zebra").ids
print(ids, pairs.decode(ids))

print(refuses(Tokenizer.from_str, "{}"), refuses(Tokenizer.from_str, "{"), refuses(Tokenizer.from_file, "absent"))
print(refuses(words.encode, 3), refuses(words.encode, ["a"]), refuses(words.encode, "a", is_pretokenized=True))
print(refuses(words.decode, [-1]), refuses(words.decode, [0.5]), refuses(words.encode_batch, [None]))
print(refuses(words.enable_padding, direction="up"), refuses(words.enable_truncation, 4, stride=3))
