"""Trains the two tiny tokenizers that text.py loads. Run it with the real library."""
import os

from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers

TEXT = ["the cat sat on the mat", "a dog is walking to the café!", "cats and dogs, walking"] * 2
HERE = os.path.dirname(__file__)

words = Tokenizer(models.WordPiece(unk_token="[UNK]"))
words.normalizer = normalizers.BertNormalizer()
words.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
words.decoder = decoders.WordPiece()
special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]
words.train_from_iterator(TEXT, trainers.WordPieceTrainer(vocab_size=48, special_tokens=special))
words.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
words.save(os.path.join(HERE, "wordpiece.json"), pretty=False)

pairs = Tokenizer(models.BPE())
pairs.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
pairs.decoder = decoders.ByteLevel()
pairs.train_from_iterator(TEXT, trainers.BpeTrainer(vocab_size=36, special_tokens=["<end>"]))
pairs.save(os.path.join(HERE, "bpe.json"), pretty=False)
