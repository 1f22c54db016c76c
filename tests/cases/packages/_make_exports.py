"""Writes the files in exported/. Run it from the repository's root, with torch, transformers and timm."""
import io
import os
import sysconfig
import zipfile

import _exported_models as own
import timm
import torch
import transformers
from torch.export import Dim

AUTO = Dim.AUTO


def save(name, program, **options):
    """Compressed, and as if it had been made on a machine with short paths."""
    file = io.BytesIO()
    torch.export.save(program, file, **options)
    method = zipfile.ZIP_STORED if name == "tagger" else zipfile.ZIP_DEFLATED
    with zipfile.ZipFile(file) as old, zipfile.ZipFile(f"tests/cases/packages/exported/{name}.pt2", "w", method) as new:
        for path in old.namelist():
            contents = old.read(path)
            if path.endswith("models/model.json"):
                contents = contents.replace(sysconfig.get_path("purelib").encode(), b"/venv/site-packages")
                contents = contents.replace(os.path.dirname(own.__file__).encode(), b"/private/project")
            new.writestr(path, contents)


def both(name, program):
    save(name, program)
    save(f"{name}_core", program.run_decompositions())


torch.manual_seed(0)
torch.utils._pytree._register_namedtuple(own.Pair, serialized_type_name="models.Pair")
tokens = torch.tensor([[1, 8, 3], [0, 2, 2]])
save("tagger", torch.export.export(own.Tagger(), (tokens,), dynamic_shapes=[{1: Dim("length", min=3, max=8)}]), extra_files={"notes": "a tagger"})
rows = Dim("rows")
given = torch.randn(3, 4), {"turns": torch.tensor(2), "pairs": torch.randn(6)}, 3
sizes = {0: rows}, {"turns": None, "pairs": {0: 2 * rows}}, None, None
both("program", torch.export.export(own.Program(), given, {"log": torch.zeros(3)}, dynamic_shapes=sizes))
both("operators", torch.export.export(own.Operators().eval().requires_grad_(False), (torch.randn(2, 4, 6, 6), torch.tensor([3, 0, 2]))))
torch.export.register_dataclass(own.Spectrum, serialized_type_name="models.Spectrum")
record = torch.export.export(own.Record(), (own.Spectrum(torch.ones(2)),))
record.example_inputs = None
save("record", record)
save("lacking", torch.export.export(own.Lacking(), (torch.ones(4),)))


class First(torch.nn.Module):
    """Gives a plain tensor, so that loading needs no transformers."""

    def __init__(self, kind, names, **settings):
        super().__init__()
        self.names, self.model = names, transformers.AutoModel.from_config(transformers.AutoConfig.for_model(kind, **settings))

    def forward(self, *inputs):
        return self.model(**dict(zip(self.names, inputs)))[0]


text = dict(vocab_size=9, hidden_size=8, intermediate_size=8, num_hidden_layers=1, num_attention_heads=2, use_cache=False, pad_token_id=0)
speech = dict(d_model=8, vocab_size=9, num_mel_bins=4, max_source_positions=5, max_target_positions=8, use_cache=False, pad_token_id=0)
speech |= {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in [("layers", 1), ("attention_heads", 2), ("ffn_dim", 8)]}
picture = torch.randn(2, 3, 32, 32)
for name, is_core, model, inputs in [
    ("mixtral", False, First("mixtral", ["input_ids"], num_key_value_heads=1, num_local_experts=3, **text), [tokens]),
    ("gemma2", True, First("gemma2", ["input_ids"], num_key_value_heads=1, head_dim=4, sliding_window=2, **text), [tokens]),
    ("whisper", False, First("whisper", ["input_features", "decoder_input_ids"], **speech), [torch.randn(2, 4, 10), tokens]),
    ("swin", False, First("swin", ["pixel_values"], image_size=32, embed_dim=4, depths=[2], num_heads=[2], window_size=4), [picture]),
    ("convnext", False, timm.create_model("convnextv2_atto", num_classes=3, depths=(1, 1, 1, 1), dims=(4, 4, 4, 8)), [picture]),
    ("efficientnet", True, timm.create_model("test_efficientnet", num_classes=3, channel_multiplier=0.1), [picture]),
]:
    for parameter in model.eval().parameters():
        parameter.data += 0.3 * torch.randn_like(parameter)
    shapes = torch.export.ShapesCollection()
    for tensor in inputs:
        shapes[tensor] = {0: AUTO, 1: AUTO} if tensor is tokens else {0: AUTO}
    program = torch.export.export(model, tuple(inputs), dynamic_shapes=shapes)
    save(name, program.run_decompositions() if is_core else program)
