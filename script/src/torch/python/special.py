"""Other names for some of torch's functions."""

# ruff: noqa: F401
import torch
from torch import (
    digamma,
    erf,
    erfc,
    erfinv,
    exp2,
    expm1,
    log1p,
    log_softmax,
    logit,
    logsumexp,
    softmax,
    xlogy,
)

expit, gammaln = torch.sigmoid, torch.lgamma
