"""BERT, RoBERTa, DistilBERT and T5: each head, with its loss and gradients."""
# tolerance: rel=1e-4 abs=5e-5
import torch
import transformers
from _tiny import digest, gradients, make, show

ids = torch.tensor([[1, 9, 17, 33, 4, 60, 8], [1, 5, 40, 22, 13, 0, 0]])
inputs = dict(input_ids=ids, attention_mask=(ids != 0).long())
labels = ids.masked_fill(ids % 3 == 0, -100)

for family in ["bert", "roberta", "distilbert"]:
    show(family, make(transformers.AutoModel, family)(**inputs, output_hidden_states=True))
    model = make(transformers.AutoModelForMaskedLM, family)
    output = model(**inputs, labels=labels)
    show(type(model).__name__, output)
    gradients(model, output.loss)
    show("texts", make(transformers.AutoModelForSequenceClassification, family)(**inputs, labels=torch.tensor([1, 0])))
    show("tokens", make(transformers.AutoModelForTokenClassification, family)(**inputs, labels=ids % 2))
    answers = dict(start_positions=torch.tensor([1, 9]), end_positions=torch.tensor([3, 2]))
    show("answers", make(transformers.AutoModelForQuestionAnswering, family)(**inputs, **answers))
    choices = {name: tensor[None] for name, tensor in inputs.items()}
    show("choices", make(transformers.AutoModelForMultipleChoice, family)(**choices, labels=torch.tensor([1])))

model = make(transformers.AutoModel, "xlm-roberta")
show(type(model).__name__, model(**inputs, token_type_ids=ids % 2))
for count, wanted in [(1, [0.5, -1.0]), (3, [[1.0, 0, 1], [0, 0, 1]])]:
    model = make(transformers.AutoModelForSequenceClassification, "bert", num_labels=count)
    print(digest(model(**inputs, labels=torch.tensor(wanted)).loss), model.config.problem_type)

for changes in [{}, dict(feed_forward_proj="gated-gelu", tie_word_embeddings=False, num_decoder_layers=1)]:
    model = make(transformers.AutoModelForSeq2SeqLM, "t5", **changes)
    output = model(**inputs, labels=labels[:, :5].contiguous(), output_hidden_states=True)
    show("t5", output)
    gradients(model, output.loss)
long = torch.arange(150)[None] % 59
show("far apart", make(transformers.AutoModel, "t5")(input_ids=long, decoder_input_ids=long, use_cache=False))
