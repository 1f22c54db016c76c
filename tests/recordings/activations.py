"""Activation functions, softmax and dropout."""

import torch
import torch.nn.functional as F
from _suite import FLOATS, NUMBERS, edges, plain, run, spiked, tensor

torch.manual_seed(0)
run(
    lambda dtype: [tensor(edges(dtype) + plain(dtype, 18).tolist(), dtype)],
    (NUMBERS, [F.relu]),
    (FLOATS, [F.silu, F.logsigmoid, F.gelu, lambda x: F.gelu(x, approximate="tanh")]),
    (FLOATS, [lambda x: F.leaky_relu(x, 0.2), lambda x: F.elu(x, 1.5)]),
    (FLOATS, [F.softplus, lambda x: F.softplus(x, 2.0, 3.0)]),
)
run(
    lambda dtype: [spiked(dtype, 6, 7)],
    (FLOATS, [lambda x: F.softmax(x, 1), lambda x: F.log_softmax(x, 1)]),
    (FLOATS, [lambda x: F.softmax(x, 0), lambda x: F.log_softmax(x, 0)]),
    (FLOATS, [lambda x: F.dropout(x, 0.3), lambda x: F.dropout2d(x.view(2, 3, 7, 1), 0.5)]),
)
