"""Models are ordinary modules: they can be hooked, cut, copied, halved and built upon."""
# tolerance: rel=1e-4 abs=5e-5
import copy
import dataclasses
import shutil
import tempfile

import torch
from _tiny import digest, make
from torch import nn
from transformers import AutoModel, AutoModelForCausalLM, AutoModelForSeq2SeqLM, BertModel, BertPreTrainedModel, PretrainedConfig, PreTrainedModel, T5EncoderModel
from transformers.modeling_outputs import ModelOutput

ids, root = torch.tensor([[1, 5, 7, 9], [3, 1, 4, 8]]), tempfile.mkdtemp()

for family, paths in {
    "llama": "layers.1 layers.1.self_attn layers.0.mlp",
    "gpt2": "h.1 h.1.attn h.0.mlp",
    "bert": "embeddings encoder encoder.layer.1 encoder.layer.1.attention encoder.layer.0.attention.self pooler",
    "distilbert": "transformer transformer.layer.1 transformer.layer.1.attention",
    "t5": "encoder encoder.block.1 decoder.block.1 encoder.block.1.layer.0.SelfAttention",
    "vit": "embeddings layers.1 layers.1.attention",
    "resnet": "embedder encoder.stages.1",
}.items():
    model = make(AutoModel, family)
    for path in paths.split():
        model.get_submodule(path).register_forward_hook(lambda module, inputs, output: print(digest(output[0]), end=" "))
    model(torch.ones(2, 3, 16, 16) if family in ("vit", "resnet") else ids, **({"decoder_input_ids": ids} if family == "t5" else {}))
    print(family)


@dataclasses.dataclass
class Scored(ModelOutput):
    loss: torch.Tensor = None
    scores: torch.Tensor = None


class Scorer(BertPreTrainedModel):
    def __init__(self, config, count):
        super().__init__(config)
        self.bert, self.out = BertModel(config), nn.Linear(config.hidden_size, count)
        self.post_init()

    def forward(self, ids):
        return Scored(scores=self.out(self.bert(ids)[1]))


make(AutoModel, "bert").save_pretrained(f"{root}/bert")
torch.manual_seed(0)
output = Scorer.from_pretrained(f"{root}/bert", count=4)(ids)
print(list(output), output.loss, digest(output[0]))


class LineConfig(PretrainedConfig):
    model_type = "line"

    def __init__(self, width=4, **settings):
        self.width = width
        super().__init__(**settings)


class Line(PreTrainedModel):
    config_class = LineConfig

    def __init__(self, config):
        super().__init__(config)
        self.layer = nn.Linear(config.width, 2)
        self.post_init()


Line(LineConfig(5)).save_pretrained(f"{root}/line")
print(digest(Line.from_pretrained(f"{root}/line").layer.weight))

make(AutoModelForCausalLM, "gpt2").save_pretrained(f"{root}/gpt2")
model = copy.deepcopy(AutoModelForCausalLM.from_pretrained(f"{root}/gpt2"))
with torch.no_grad():
    cache = model(ids[:1, :2]).past_key_values
print(model.lm_head.weight is model.transformer.wte.weight, copy.copy(model.device), [model.generate(ids[:1], past_key_values=copy.deepcopy(cache), max_new_tokens=3).tolist() for _ in range(2)])

model = make(AutoModelForCausalLM, "llama")
print(digest(model(ids, attention_mask=torch.ones(2, 1, 4, 4, dtype=torch.bool)).logits))
model.model.layers = model.model.layers[:1]
print(model.generate(ids, max_new_tokens=3).tolist())

make(AutoModelForSeq2SeqLM, "t5").save_pretrained(f"{root}/t5")
print(digest(T5EncoderModel.from_pretrained(f"{root}/t5")(ids).last_hidden_state))
halved = AutoModelForSeq2SeqLM.from_pretrained(f"{root}/t5", dtype=torch.float16)
output = halved(ids, labels=ids)
print(output.logits.dtype, halved.encoder.block[0].layer[1].DenseReluDense.wo.weight.dtype, f"{output.loss.item():.1f}")
shutil.rmtree(root)
