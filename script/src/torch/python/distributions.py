"""The distributions that policies and autoencoders sample from."""

from __future__ import annotations

import math

import torch
import torch.nn.functional as F
from torch import Size, Tensor
from torch._tensor import stand_in as _stand_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

_LOG_ROOT_TAU = math.log(2 * math.pi) / 2


class _Constraint:
    """Completes the sentence "it must be ...", and gives the range that this means."""

    def __init__(
        self,
        wording: str,
        low: Any = -math.inf,
        high: Any = math.inf,
        is_open: bool = False,
        is_whole: bool = False,
    ) -> None:
        self.wording, self.bounds = wording, (low, high, is_open, is_whole)


_REAL = _Constraint("a number, not nan")
_POSITIVE = _Constraint("positive", 0, is_open=True)
_NOT_NEGATIVE = _Constraint("zero or more", 0)
_PROBABILITY = _Constraint("from 0 to 1", 0, 1)
_BOOLEAN = _Constraint("0 or 1", 0, 1, is_whole=True)
# These two are held against what is normalised, where each of the faults has become a nan.
_LOGITS = _Constraint("free of nan and inf, and not all -inf")
_WEIGHTS = _Constraint("finite, zero or more, and not all zero", 0)


def _tensors(*values: Any) -> list[Tensor]:
    like = next((value for value in values if isinstance(value, Tensor)), torch.zeros(()))
    return [value if isinstance(value, Tensor) else like.new_tensor(value) for value in values]


def _broadcast(*values: Any) -> tuple[Tensor, ...]:
    return torch.broadcast_tensors(*_tensors(*values))


def _inside(probs: Tensor) -> Tensor:
    margin = torch.finfo(probs.dtype).eps
    return probs.clamp(margin, 1 - margin)


def _expect_one(probs: Any, logits: Any) -> None:
    if (probs is None) == (logits is None):
        raise ValueError("Either `probs` or `logits` must be specified, but not both.")


class Distribution:
    batch_shape = event_shape = Size()
    _shown: tuple = ()
    _validate_args = True

    def __init__(
        self, batch_shape: Any = (), event_shape: Any = (), validate_args: bool | None = None
    ) -> None:
        self.batch_shape, self.event_shape = Size(batch_shape), Size(event_shape)
        self._validate(validate_args)

    @staticmethod
    def set_default_validate_args(value: bool) -> None:
        Distribution._validate_args = value

    def _validate(self, choice: bool | None, **arguments: tuple[Tensor, _Constraint]) -> None:
        """Elements that the device has yet to compute fail the next read instead."""
        if choice is not None:
            self._validate_args = choice
        for name, (tensor, constraint) in arguments.items() if self._validate_args else ():
            problem = f"the {name} of {type(self).__name__} must be {constraint.wording}"
            if not torch._C.validate(tensor, problem, *constraint.bounds):
                raise ValueError(problem)

    def _validate_sample(self, value: Any, support: _Constraint = _REAL) -> None:
        if self._validate_args and not isinstance(value, Tensor):
            raise ValueError("The value argument to log_prob must be a Tensor")
        self._validate(None, value=(value, support))

    def _shape(self, sample_shape: Sequence[int]) -> tuple[int, ...]:
        return (*sample_shape, *self.batch_shape)

    @property
    def stddev(self) -> Tensor:
        return self.variance.sqrt()

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        with torch.no_grad():
            return self.rsample(sample_shape)

    def __repr__(self) -> str:
        values = [(name, getattr(self, name)) for name in self._shown]
        shown = [f"{name}: {x if x.numel() == 1 else x.shape}" for name, x in values]
        return f"{type(self).__name__}({', '.join(shown)})"


class Normal(Distribution):
    _shown = ("loc", "scale")

    def __init__(self, loc: Any, scale: Any, validate_args: bool | None = None) -> None:
        loc, scale = _tensors(loc, scale)
        self._validate(validate_args, loc=(loc, _REAL), scale=(scale, _POSITIVE))
        self.loc, self.scale = _broadcast(loc, scale)
        self.mean, self.batch_shape = self.loc, self.loc.shape

    stddev = property(lambda self: self.scale)
    variance = property(lambda self: self.scale.square())

    def rsample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        return self.loc + self.loc.new_empty(self._shape(sample_shape)).normal_() * self.scale

    def log_prob(self, value: Tensor) -> Tensor:
        self._validate_sample(value)
        return -(value - self.loc).square() / (2 * self.variance) - self.scale.log() - _LOG_ROOT_TAU

    def cdf(self, value: Tensor) -> Tensor:
        self._validate_sample(value)
        return (((value - self.loc) / self.scale / math.sqrt(2)).erf() + 1) / 2

    def entropy(self) -> Tensor:
        return self.scale.log() + (0.5 + _LOG_ROOT_TAU)


class Uniform(Distribution):
    _shown = ("low", "high")

    def __init__(self, low: Any, high: Any, validate_args: bool | None = None) -> None:
        low, high = _tensors(low, high)
        self._validate(validate_args, high=(high, _Constraint("above low", low, is_open=True)))
        self.low, self.high = _broadcast(low, high)
        self.batch_shape = self.low.shape

    mean = property(lambda self: (self.low + self.high) / 2)
    variance = property(lambda self: (self.high - self.low).square() / 12)

    def rsample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        unit = self.low.new_empty(self._shape(sample_shape)).uniform_()
        return self.low + unit * (self.high - self.low)

    def log_prob(self, value: Tensor) -> Tensor:
        self._validate_sample(value, _Constraint("from low to high", self.low, self.high))
        return torch.where((self.low <= value) & (value < self.high), -self.entropy(), -math.inf)

    def entropy(self) -> Tensor:
        return (self.high - self.low).log()


class Exponential(Distribution):
    _shown = ("rate",)

    def __init__(self, rate: Any, validate_args: bool | None = None) -> None:
        (self.rate,) = _tensors(rate)
        self._validate(validate_args, rate=(self.rate, _POSITIVE))
        self.batch_shape = self.rate.shape

    mean = property(lambda self: self.rate.reciprocal())
    variance = property(lambda self: self.mean.square())

    def rsample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        return self.rate.new_empty(self._shape(sample_shape)).exponential_() / self.rate

    def log_prob(self, value: Tensor) -> Tensor:
        self._validate_sample(value, _NOT_NEGATIVE)
        return self.rate.log() - self.rate * value

    def entropy(self) -> Tensor:
        return 1 - self.rate.log()


class Bernoulli(Distribution):
    def __init__(
        self, probs: Any = None, logits: Any = None, validate_args: bool | None = None
    ) -> None:
        _expect_one(probs, logits)
        (given,) = _tensors(logits if probs is None else probs)
        name, constraint = ("logits", _REAL) if probs is None else ("probs", _PROBABILITY)
        self._validate(validate_args, **{name: (given, constraint)})
        self.probs = self.mean = given.sigmoid() if probs is None else given
        self.logits = given if probs is None else _inside(given).logit()
        self.batch_shape, self._shown = given.shape, (name,)

    variance = property(lambda self: self.probs * (1 - self.probs))

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        return self.probs.expand(self._shape(sample_shape)).bernoulli()

    def log_prob(self, value: Tensor) -> Tensor:
        self._validate_sample(value, _BOOLEAN)
        return self._log_likelihood(value)

    def _log_likelihood(self, value: Tensor) -> Tensor:
        logits, value = _broadcast(self.logits, value)
        return -F.binary_cross_entropy_with_logits(logits, value, reduction="none")

    def entropy(self) -> Tensor:
        return -self._log_likelihood(self.probs)


class Categorical(Distribution):
    def __init__(
        self, probs: Any = None, logits: Any = None, validate_args: bool | None = None
    ) -> None:
        _expect_one(probs, logits)
        if probs is None:
            self.logits = logits.log_softmax(-1)
            self.probs = self.logits.softmax(-1)
            self._validate(validate_args, logits=(self.logits, _LOGITS))
        else:
            self.probs = probs / probs.sum(-1, keepdim=True)
            self.logits = _inside(self.probs).log()
            self._validate(validate_args, probs=(self.probs, _WEIGHTS))
        self.batch_shape = self.probs.shape[:-1]
        self._shown = ("logits" if probs is None else "probs",)

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        rows = self.probs.reshape(-1, self.probs.size(-1))
        return rows.multinomial(math.prod(sample_shape), True).T.reshape(self._shape(sample_shape))

    def log_prob(self, value: Tensor) -> Tensor:
        last = self.probs.size(-1) - 1
        self._validate_sample(value, _Constraint(f"a class from 0 to {last}", 0, last, False, True))
        value, logits = _broadcast(value.long()[..., None], self.logits)
        return logits.gather(-1, value[..., :1]).squeeze(-1)

    def entropy(self) -> Tensor:
        return -(self.logits.clamp(min=torch.finfo(self.logits.dtype).min) * self.probs).sum(-1)


class OneHotCategorical(Categorical):
    event_shape = property(lambda self: self.probs.shape[-1:])

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        return F.one_hot(super().sample(sample_shape), self.probs.size(-1)).to(self.probs)

    def log_prob(self, value: Tensor) -> Tensor:
        self._validate_sample(value, _BOOLEAN)
        if self._validate_args:
            self._validate(None, value=(value.sum(-1), _Constraint("one-hot", 1, 1)))
        return super().log_prob(value.argmax(-1))


class MultivariateNormal(Distribution):
    _shown = ("loc", "covariance_matrix")

    def __init__(
        self,
        loc: Tensor,
        covariance_matrix: Tensor | None = None,
        *,
        scale_tril: Tensor | None = None,
        validate_args: bool | None = None,
    ) -> None:
        if (covariance_matrix is None) == (scale_tril is None):
            raise ValueError("give either covariance_matrix or scale_tril, but not both")
        self._validate(validate_args, loc=(loc, _REAL))
        if scale_tril is not None and self._validate_args:
            diagonal = _Constraint("positive on its diagonal", 0, is_open=True)
            self._validate(None, scale_tril=(scale_tril.diagonal(0, -2, -1), diagonal))
            self._validate(None, scale_tril=(scale_tril.triu(1), _Constraint("triangular", 0, 0)))
        root = torch.linalg.cholesky(covariance_matrix) if scale_tril is None else scale_tril
        self.batch_shape = torch.broadcast_shapes(loc.shape[:-1], root.shape[:-2])
        self.event_shape = loc.shape[-1:]
        self.loc = self.mean = loc.expand(*self.batch_shape, -1)
        self.scale_tril = root.expand(*self.batch_shape, -1, -1)

    covariance_matrix = property(lambda self: self.scale_tril @ self.scale_tril.mT)
    variance = property(lambda self: self.scale_tril.square().sum(-1))

    def rsample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        noise = self.loc.new_empty((*sample_shape, *self.loc.shape, 1)).normal_()
        return self.loc + (self.scale_tril @ noise)[..., 0]

    def _log_volume(self) -> Tensor:
        return (self.scale_tril.diagonal(0, -2, -1).log() + _LOG_ROOT_TAU).sum(-1)

    def log_prob(self, value: Tensor) -> Tensor:
        self._validate_sample(value)
        whitened = self.scale_tril.inverse() @ (value - self.loc)[..., None]
        return -whitened.square().sum((-2, -1)) / 2 - self._log_volume()

    def entropy(self) -> Tensor:
        return self._log_volume() + self.event_shape[0] / 2


class Independent(Distribution):
    """Takes the last axes of a batch of distributions as one event."""

    def __init__(
        self,
        base_distribution: Any,
        reinterpreted_batch_ndims: int,
        validate_args: bool | None = None,
    ) -> None:
        base, kept = (
            base_distribution,
            len(base_distribution.batch_shape) - reinterpreted_batch_ndims,
        )
        if kept < 0:
            raise ValueError(f"the batch has fewer than {reinterpreted_batch_ndims} axes")
        super().__init__(base.batch_shape[:kept], base.batch_shape[kept:] + base.event_shape)
        self.base_dist, self.reinterpreted_batch_ndims = base, reinterpreted_batch_ndims

    mean = property(lambda self: self.base_dist.mean)
    variance = property(lambda self: self.base_dist.variance)

    def _summed(self, terms: Tensor) -> Tensor:
        return terms[..., None].flatten(-1 - self.reinterpreted_batch_ndims).sum(-1)

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        return self.base_dist.sample(sample_shape)

    def rsample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        return self.base_dist.rsample(sample_shape)

    def log_prob(self, value: Tensor) -> Tensor:
        return self._summed(self.base_dist.log_prob(value))

    def entropy(self) -> Tensor:
        return self._summed(self.base_dist.entropy())

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.base_dist}, {self.reinterpreted_batch_ndims})"


def kl_divergence(p: Any, q: Any) -> Tensor:
    if isinstance(p, Independent) and isinstance(q, Independent):
        if p.reinterpreted_batch_ndims == q.reinterpreted_batch_ndims:
            return p._summed(kl_divergence(p.base_dist, q.base_dist))
    if isinstance(p, Normal) and isinstance(q, Normal):
        ratio = (p.scale / q.scale).square()
        return (ratio + ((p.loc - q.loc) / q.scale).square() - 1 - ratio.log()) / 2
    if isinstance(p, Categorical) and isinstance(q, Categorical):
        terms = (p.probs * (p.logits - q.logits)).masked_fill(q.probs == 0, math.inf)
        return terms.masked_fill(p.probs == 0, 0).sum(-1)
    raise NotImplementedError(f"no KL(p || q) for {type(p).__name__} and {type(q).__name__}")


_stand_in(
    __name__,
    __name__,
    "bernoulli categorical distribution independent kl multivariate_normal normal uniform",
)
