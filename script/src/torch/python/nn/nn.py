"""`torch.nn`: modules and layers."""

# ruff: noqa: F401
from torch._C import Parameter
from torch.nn._containers import ModuleDict, ModuleList, Sequential
from torch.nn._layers import (
    BatchNorm1d,
    BatchNorm2d,
    BatchNorm3d,
    Conv1d,
    Conv2d,
    Embedding,
    LayerNorm,
    Linear,
)
from torch.nn._losses import (
    BCELoss,
    BCEWithLogitsLoss,
    CrossEntropyLoss,
    L1Loss,
    MSELoss,
    MultiMarginLoss,
    NLLLoss,
)
from torch.nn._module import Module
from torch.nn._stateless import (
    GELU,
    Dropout,
    Flatten,
    Identity,
    LeakyReLU,
    LogSoftmax,
    MaxPool2d,
    ReLU,
    Sigmoid,
    SiLU,
    Softmax,
    Softplus,
    Tanh,
)
