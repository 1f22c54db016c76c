"""The vision transformer."""

from __future__ import annotations

import math
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from transformers import _heads, _loading
from transformers import modeling_outputs as outputs
from transformers._layers import Attended, attend, check_pixels, get_activation, group, through
from transformers.configuration_utils import MAX_LAYERS, PreTrainedConfig
from transformers.modeling_utils import PreTrainedModel, model_forward


class ViTConfig(PreTrainedConfig):
    model_type = "vit"
    _defaults = {
        "hidden_size": 768,
        "num_hidden_layers": 12,
        "num_attention_heads": 12,
        "intermediate_size": 3072,
        "hidden_act": "gelu",
        "hidden_dropout_prob": 0.0,
        "attention_probs_dropout_prob": 0.0,
        "initializer_range": 0.02,
        "layer_norm_eps": 1e-12,
        "num_channels": 3,
        "qkv_bias": True,
        "encoder_stride": 16,
        "pooler_output_size": None,
        "pooler_act": "tanh",
    }

    def __init__(self, **settings: Any) -> None:
        super().__init__(**{"image_size": 224, "patch_size": 16, **settings})
        self._require("num_hidden_layers", 0, MAX_LAYERS)
        self._require_multiple("hidden_size", "num_attention_heads")
        self.__dict__["pooler_output_size"] = self.pooler_output_size or self.hidden_size
        self._require("pooler_output_size")

    def _sides(self, name: str) -> tuple[int, ...]:
        size = getattr(self, name)
        sides = tuple(size) if isinstance(size, (list, tuple)) else (size, size)
        if len(sides) != 2 or not all(type(side) is int and side > 0 for side in sides):
            raise ValueError(f"{name} must be one or two positive integers, not {size!r}")
        return sides


class ViTEmbeddings(nn.Module):
    def __init__(self, config: ViTConfig) -> None:
        super().__init__()
        width, patch = config.hidden_size, config._sides("patch_size")
        self.image_size = config._sides("image_size")
        self.grid = tuple(side // step for side, step in zip(self.image_size, patch))
        new = torch.randn if _loading.draws_weights else torch.empty
        self.cls_token = nn.Parameter(new(1, 1, width))
        self.patch_embeddings = group(
            projection=nn.Conv2d(config.num_channels, width, patch, patch)
        )
        self.position_embeddings = nn.Parameter(new(1, 1 + math.prod(self.grid), width))
        self.dropout = nn.Dropout(config.hidden_dropout_prob)

    def forward(self, pixel_values: Tensor, interpolate_pos_encoding: bool = False) -> Tensor:
        projection, places = self.patch_embeddings.projection, self.position_embeddings
        check_pixels(pixel_values, projection.in_channels)
        if (
            size := tuple(pixel_values.shape[2:])
        ) != self.image_size and not interpolate_pos_encoding:
            raise ValueError(
                f"the images are {size}, and the model's are {self.image_size}: resize them, or "
                "pass interpolate_pos_encoding=True"
            )
        patches = projection(pixel_values.to(projection.weight.dtype))
        if patches.shape[2:] != self.grid:
            grid = places[:, 1:].mT.unflatten(2, self.grid)
            grid = F.interpolate(grid, patches.shape[2:], mode="bicubic", align_corners=False)
            places = torch.cat([places[:, :1], grid.flatten(2).mT], 1)
        x = torch.cat([self.cls_token.expand(len(patches), -1, -1), patches.flatten(2).mT], 1)
        return self.dropout(x + places)


class ViTAttention(nn.Module):
    def __init__(self, config: ViTConfig) -> None:
        super().__init__()
        width = config.hidden_size
        self.head_dim = width // config.num_attention_heads
        self.attention_dropout = config.attention_probs_dropout_prob
        layers = (nn.Linear(width, width, config.qkv_bias) for _ in range(3))
        self.q_proj, self.k_proj, self.v_proj = layers
        self.o_proj = nn.Linear(width, width)

    def forward(self, x: Tensor) -> Attended:
        qkv = self.q_proj(x), self.k_proj(x), self.v_proj(x)
        dropout = self.attention_dropout * self.training
        return self.o_proj(attend(qkv, self.head_dim, None, dropout)), None


class ViTMLP(nn.Module):
    def __init__(self, config: ViTConfig) -> None:
        super().__init__()
        self.activation_fn = get_activation(config.hidden_act)
        self.fc1 = nn.Linear(config.hidden_size, config.intermediate_size)
        self.fc2 = nn.Linear(config.intermediate_size, config.hidden_size)

    def forward(self, x: Tensor) -> Tensor:
        return self.fc2(self.activation_fn(self.fc1(x)))


class ViTLayer(nn.Module):
    def __init__(self, config: ViTConfig) -> None:
        super().__init__()
        self.attention = ViTAttention(config)
        self.layernorm_before = nn.LayerNorm(config.hidden_size, config.layer_norm_eps)
        self.layernorm_after = nn.LayerNorm(config.hidden_size, config.layer_norm_eps)
        self.mlp = ViTMLP(config)
        self.dropout = nn.Dropout(config.hidden_dropout_prob)

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.dropout(self.attention(self.layernorm_before(x))[0])
        return x + self.dropout(self.mlp(self.layernorm_after(x)))


class ViTPreTrainedModel(PreTrainedModel):
    config_class = ViTConfig
    base_model_prefix = "vit"
    main_input_name = "pixel_values"
    _input_embeddings = "embeddings.patch_embeddings"
    _stored_names = (
        ("encoder.layer.", "layers."),
        ("attention.attention.query", "attention.q_proj"),
        ("attention.attention.key", "attention.k_proj"),
        ("attention.attention.value", "attention.v_proj"),
        ("attention.output.dense", "attention.o_proj"),
        ("intermediate.dense", "mlp.fc1"),
        ("output.dense", "mlp.fc2"),
    )

    def _base(self, config: ViTConfig) -> nn.Module:
        return ViTModel(config, add_pooling_layer=False)

    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if isinstance(module, ViTEmbeddings):
            for table in (module.position_embeddings, module.cls_token):
                nn.init.normal_(table, std=self.config.initializer_range)


class ViTModel(ViTPreTrainedModel):
    def __init__(self, config: ViTConfig, add_pooling_layer: bool = True) -> None:
        super().__init__(config)
        self.embeddings = ViTEmbeddings(config)
        self.layers = nn.ModuleList([ViTLayer(config) for _ in range(config.num_hidden_layers)])
        self.layernorm = nn.LayerNorm(config.hidden_size, config.layer_norm_eps)
        self.pooler: Any = None
        if add_pooling_layer:
            self.pooler = group(dense=nn.Linear(config.hidden_size, config.pooler_output_size))
            self.pooler.activation = get_activation(config.pooler_act)
        self.post_init()

    @model_forward
    def forward(
        self,
        pixel_values: Tensor,
        *,
        interpolate_pos_encoding: bool = False,
        output_hidden_states: bool = False,
    ) -> Any:
        x = self.embeddings(pixel_values, interpolate_pos_encoding)
        x, states = through(self.layers, x, (), output_hidden_states)
        x, pooler = self.layernorm(x), self.pooler
        pooled = None if pooler is None else pooler.activation(pooler.dense(x[:, 0]))
        return outputs.BaseModelOutputWithPooling(x, pooled, states)


class ViTForImageClassification(ViTPreTrainedModel, _heads.Classification):
    _output = outputs.ImageClassifierOutput

    def _add_head(self, config: ViTConfig) -> None:
        labels = config.num_labels
        self.classifier = nn.Linear(config.hidden_size, labels) if labels else nn.Identity()

    def _classify(self, base: Any) -> Tensor:
        return self.classifier(base.last_hidden_state[:, 0])
