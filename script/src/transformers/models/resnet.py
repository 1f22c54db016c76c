"""ResNet."""

from __future__ import annotations

from typing import Any

from torch import Tensor, nn
from transformers import _heads
from transformers import modeling_outputs as outputs
from transformers._layers import check_pixels, get_activation, group, through
from transformers.configuration_utils import MAX_LAYERS, PreTrainedConfig
from transformers.modeling_utils import PreTrainedModel, model_forward


class ResNetConfig(PreTrainedConfig):
    model_type = "resnet"
    _defaults = {
        "num_channels": 3,
        "embedding_size": 64,
        "hidden_sizes": [256, 512, 1024, 2048],
        "depths": [3, 4, 6, 3],
        "layer_type": "bottleneck",
        "hidden_act": "relu",
        "downsample_in_first_stage": False,
        "downsample_in_bottleneck": False,
    }

    def _complete(self) -> None:
        if self.layer_type not in ("basic", "bottleneck"):
            raise ValueError(f"layer_type must be basic or bottleneck, not {self.layer_type!r}")
        sizes = [*self.hidden_sizes, *self.depths]
        if not self.depths or not all(type(size) is int and size > 0 for size in sizes):
            raise ValueError("hidden_sizes and depths must be lists of positive integers")
        if sum(self.depths) > MAX_LAYERS:
            raise ValueError(f"the depths must add up to at most {MAX_LAYERS}")


class ResNetConvLayer(nn.Module):
    def __init__(
        self, inputs: int, outputs: int, size: int, stride: int, activation: str | None = None
    ) -> None:
        super().__init__()
        self.convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
        self.normalization = nn.BatchNorm2d(outputs)
        self.activation = nn.Identity() if activation is None else get_activation(activation)

    def forward(self, x: Tensor) -> Tensor:
        return self.activation(self.normalization(self.convolution(x)))


class ResNetLayer(nn.Module):
    def __init__(self, config: ResNetConfig, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        is_same, activation = inputs == outputs and stride == 1, config.hidden_act
        self.shortcut = nn.Identity() if is_same else ResNetConvLayer(inputs, outputs, 1, stride)
        if config.layer_type == "basic":
            self.layer = nn.Sequential(
                ResNetConvLayer(inputs, outputs, 3, stride, "relu"),
                ResNetConvLayer(outputs, outputs, 3, 1),
            )
        else:
            first, second = (stride, 1) if config.downsample_in_bottleneck else (1, stride)
            self.layer = nn.Sequential(
                ResNetConvLayer(inputs, outputs // 4, 1, first, "relu"),
                ResNetConvLayer(outputs // 4, outputs // 4, 3, second, "relu"),
                ResNetConvLayer(outputs // 4, outputs, 1, 1),
            )
        self.activation = get_activation(activation)

    def forward(self, x: Tensor) -> Tensor:
        return self.activation(self.layer(x) + self.shortcut(x))


class ResNetStage(nn.Module):
    def __init__(self, config: ResNetConfig, number: int) -> None:
        super().__init__()
        inputs, width = [config.embedding_size, *config.hidden_sizes][number : number + 2]
        stride = 2 if number or config.downsample_in_first_stage else 1
        self.layers = nn.Sequential(ResNetLayer(config, inputs, width, stride))
        for _ in range(config.depths[number] - 1):
            self.layers.append(ResNetLayer(config, width, width, 1))

    def forward(self, x: Tensor) -> Tensor:
        return self.layers(x)


class ResNetPreTrainedModel(PreTrainedModel):
    config_class = ResNetConfig
    base_model_prefix = "resnet"
    main_input_name = "pixel_values"

    def _base(self, config: ResNetConfig) -> nn.Module:
        return ResNetModel(config)

    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if isinstance(module, nn.Conv2d):
            nn.init.kaiming_normal_(module.weight, mode="fan_out", nonlinearity="relu")
        elif isinstance(module, nn.Linear):
            module.reset_parameters()


class ResNetModel(ResNetPreTrainedModel):
    def __init__(self, config: ResNetConfig) -> None:
        super().__init__(config)
        stem = ResNetConvLayer(config.num_channels, config.embedding_size, 7, 2, config.hidden_act)
        self.embedder = nn.Sequential()
        self.embedder.embedder, self.embedder.pooler = stem, nn.MaxPool2d(3, 2, 1)
        numbers = range(min(len(config.depths), len(config.hidden_sizes)))
        self.encoder = group(stages=nn.ModuleList([ResNetStage(config, it) for it in numbers]))
        self.pooler = nn.AdaptiveAvgPool2d((1, 1))
        self.post_init()

    @model_forward
    def forward(self, pixel_values: Tensor, *, output_hidden_states: bool = False) -> Any:
        check_pixels(pixel_values, self.config.num_channels)
        x = self.embedder(pixel_values.to(self.dtype))
        x, states = through(self.encoder.stages, x, (), output_hidden_states)
        return outputs.BaseModelOutputWithPoolingAndNoAttention(x, self.pooler(x), states)


class ResNetForImageClassification(ResNetPreTrainedModel, _heads.Classification):
    _output = outputs.ImageClassifierOutputWithNoAttention

    def _add_head(self, config: ResNetConfig) -> None:
        width, labels = config.hidden_sizes[-1], config.num_labels
        scores = nn.Linear(width, labels) if labels else nn.Identity()
        self.classifier = nn.Sequential(nn.Flatten(), scores)

    def _classify(self, base: Any) -> Tensor:
        return self.classifier(base.pooler_output)
