"""Makes PyTorch and Lockstep draw the same numbers, so that a recording need not hold them.

Lockstep's generators are PyTorch's own on the CPU, so draws for a card are made there and moved.
Its dropout masks are a hash, which `core/src/ops/dropout.rs` defines.
"""

from __future__ import annotations

import contextlib
import functools
import math
import random
from collections.abc import Callable, Iterator
from typing import Any

FUNCTIONS = "bernoulli multinomial normal poisson rand randint randn randperm"
LIKE = "rand_like randint_like randn_like"
IN_PLACE = "bernoulli_ cauchy_ exponential_ geometric_ log_normal_ normal_ random_ uniform_"
# Where a state has the count of masks.
MASKS = 5016
WORD, LONG = 2**32 - 1, 2**64 - 1


def share(torch: Any, seed: int) -> None:
    """Every generator that the script does not seed starts from `seed`."""
    _seed_python(seed)
    with contextlib.suppress(ImportError):
        _seed_numpy(seed)
    streams = Streams(torch)
    streams.install(seed)
    Masks(torch, streams).install()
    if torch.cuda.is_available():
        _draw_on_the_cpu(torch, streams)


class Streams:
    """The default generators. Draws on a card come from the CPU's, unless the script has given the
    card's another state. A state also counts dropout's masks, in bytes that PyTorch ignores."""

    def __init__(self, torch: Any) -> None:
        self._torch, self._masks = torch, 0
        self._on_the_card: Any = None

    def state(self) -> Any:
        state = self._torch.default_generator.get_state()
        state[MASKS : MASKS + 8] = state.new_tensor(list(self._masks.to_bytes(8, "little")))
        return state

    def restore(self, state: Any) -> None:
        self._torch.default_generator.set_state(state)
        self._masks = int.from_bytes(bytes(state[MASKS : MASKS + 8].tolist()), "little")

    @contextlib.contextmanager
    def serving(self, is_cuda: bool) -> Iterator[None]:
        if not is_cuda or self._on_the_card is None:
            yield
            return
        own = self.state()
        self.restore(self._on_the_card)
        try:
            yield
        finally:
            self._on_the_card = self.state()
            self.restore(own)

    def next_key(self) -> int:
        self._masks = (self._masks + 0x9E3779B97F4A7C15) & LONG
        bits: int = (self._masks + self._torch.initial_seed()) & LONG
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & LONG
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & LONG
        return bits ^ bits >> 31

    def install(self, seed: int) -> None:
        torch = self._torch

        def manual_seed(seed: Any) -> Any:
            self._masks, self._on_the_card = 0, None
            return torch.default_generator.manual_seed(int(seed))

        def card_state(device: Any = None) -> Any:
            return self.state() if self._on_the_card is None else self._on_the_card.clone()

        def set_card_state(new_state: Any, device: Any = None) -> None:
            is_shared = new_state is None or torch.equal(new_state, self.state())
            self._on_the_card = None if is_shared else new_state.clone()

        def set_rng_state(new_state: Any) -> None:
            self.restore(new_state)
            set_card_state(self._on_the_card)

        def seed_the_card(seed: Any) -> None:
            set_card_state(torch._C.Generator().manual_seed(int(seed)).get_state())

        for module in (torch, torch.random):
            module.manual_seed, module.seed = manual_seed, lambda: manual_seed(seed).initial_seed()
            module.get_rng_state, module.set_rng_state = self.state, set_rng_state
        if torch.cuda.is_available():
            for module in (torch.cuda, torch.cuda.random):
                module.manual_seed = module.manual_seed_all = seed_the_card
                module.get_rng_state, module.set_rng_state = card_state, set_card_state
        manual_seed(seed)


def _seed_python(seed: int) -> None:
    plain = random.Random.seed

    def seeded(generator: random.Random, a: Any = None, version: int = 2) -> None:
        plain(generator, seed if a is None else a, version)

    setattr(random.Random, "seed", seeded)  # noqa: B010
    random.seed(seed)


def _seed_numpy(seed: int) -> None:
    import numpy

    plain, otherwise = numpy.random.default_rng, seed
    numpy.random.default_rng = lambda seed=None: plain(otherwise if seed is None else seed)
    numpy.random.seed([seed])


def _draw_on_the_cpu(torch: Any, streams: Streams) -> None:
    def on_the_cpu(value: Any) -> Any:
        return value.cpu() if isinstance(value, torch.Tensor) else value

    def moved(plain: Callable[..., Any], is_in_place: bool) -> Callable[..., Any]:
        @functools.wraps(plain)
        def draw(*args: Any, **kwargs: Any) -> Any:
            tensors = [it for it in [*args, *kwargs.values()] if isinstance(it, torch.Tensor)]
            device = kwargs.get("device")
            if device is None:
                device = tensors[0].device if tensors else torch.empty(0).device
            if torch.device(device).type != "cuda":
                return plain(*args, **kwargs)
            out = args[0] if is_in_place else kwargs.pop("out", None)
            needs_gradient = kwargs.pop("requires_grad", False)
            options = {name: on_the_cpu(it) for name, it in kwargs.items() if name != "device"}
            with torch.device("cpu"), torch.no_grad(), streams.serving(True):
                drawn = plain(*[on_the_cpu(it) for it in args], **options)
            if out is not None:
                return out.copy_(drawn)
            return drawn.to(device).requires_grad_(needs_gradient)

        return draw

    for name in [*FUNCTIONS.split(), *LIKE.split()]:
        setattr(torch, name, moved(getattr(torch, name), False))
    for name in ["bernoulli", "multinomial", *IN_PLACE.split()]:
        setattr(torch.Tensor, name, moved(getattr(torch.Tensor, name), name.endswith("_")))

    class OnTheCpu(type):
        def __call__(cls, device: Any = None) -> Any:
            return torch._C.Generator()

        def __instancecheck__(cls, instance: Any) -> bool:
            return isinstance(instance, torch._C.Generator)

    torch.Generator = OnTheCpu("Generator", (), {})


class Masks:
    def __init__(self, torch: Any, streams: Streams) -> None:
        self._torch, self._streams = torch, streams

    def _drop(self, x: Any, p: float, inplace: bool, shape: list[int]) -> Any:
        if not 0 <= p <= 1:
            raise ValueError(f"dropout probability has to be between 0 and 1, but got {p}")
        with self._streams.serving(x.is_cuda):
            key = self._streams.next_key()
        bits = self._torch.arange(math.prod(shape), device=x.device)
        for half in (key & WORD, key >> 32):
            bits = (bits + half) & WORD
            bits = (bits ^ bits >> 16) * 0x85EBCA6B & WORD
            bits = (bits ^ bits >> 13) * 0xC2B2AE35 & WORD
        kept = ((bits >> 8) ^ 2**23).view(shape) >= math.floor(p * 2**24 + 0.5)
        scale = 1 / (1 - p) if p < 1 else 0.0
        return x.mul_(scale).mul_(kept) if inplace else x * scale * kept

    def _dropout(self, channel_axes: int | None) -> Callable[..., Any]:
        """`channel_axes` is how many axes a batch has, if whole channels are dropped."""

        def dropout(
            input: Any, p: float = 0.5, training: bool = True, inplace: bool = False
        ) -> Any:
            if not training or p == 0:
                return input
            shape = list(input.shape)
            if channel_axes is not None:
                drawn = 1 if input.ndim == channel_axes - 1 and channel_axes != 4 else 2
                shape = shape[:drawn] + [1] * (input.ndim - drawn)
            return self._drop(input, p, inplace, shape)

        return dropout

    def install(self) -> None:
        torch, functional = self._torch, self._torch.nn.functional
        functional.dropout = self._dropout(None)
        for axes in (1, 2, 3):
            setattr(functional, f"dropout{axes}d", self._dropout(axes + 2))
        attend = functional.scaled_dot_product_attention

        def attention(
            query: Any,
            key: Any,
            value: Any,
            attn_mask: Any = None,
            dropout_p: float = 0.0,
            *args: Any,
            **kwargs: Any,
        ) -> Any:
            if dropout_p == 0:
                return attend(query, key, value, attn_mask, 0.0, *args, **kwargs)
            # Attending to the identity gives the weights, whatever the options are.
            count = key.size(-2)
            identity = torch.eye(count, dtype=value.dtype, device=value.device)
            identity = identity.expand(*value.shape[:-2], count, count).contiguous()
            weights = attend(query, key, identity, attn_mask, 0.0, *args, **kwargs)
            if kwargs.get("enable_gqa"):
                value = value.repeat_interleave(query.size(-3) // value.size(-3), -3)
            return functional.dropout(weights, dropout_p) @ value

        functional.scaled_dot_product_attention = attention
        for kind in (torch.nn.RNN, torch.nn.GRU, torch.nn.LSTM):
            kind.forward = self._layer_by_layer(kind.forward)

    def _layer_by_layer(self, plain: Callable[..., Any]) -> Callable[..., Any]:
        """A recurrent module drops between its layers inside one native call."""
        torch = self._torch

        def forward(module: Any, input: Any, hx: Any = None) -> Any:
            if not (module.training and module.dropout and module.num_layers > 1):
                return plain(module, input, hx)
            if not isinstance(input, torch.Tensor) or input.ndim != 3:
                raise NotImplementedError(
                    "parity has no dropout masks for a packed or lone sequence"
                )
            sweeps, is_lstm = 1 + module.bidirectional, module.mode == "LSTM"
            x = input.transpose(0, 1) if module.batch_first else input
            sizes = [module.proj_size or module.hidden_size, module.hidden_size][: 1 + is_lstm]
            zeros = [x.new_zeros(sweeps * module.num_layers, x.size(1), size) for size in sizes]
            states = zeros if hx is None else list(hx) if is_lstm else [hx]
            kernel, lasts = getattr(torch, module.mode.lower()), []
            for layer in range(module.num_layers):
                own = slice(layer * sweeps, (layer + 1) * sweeps)
                first = [state[own] for state in states]
                weights = [weight for sweep in module.all_weights[own] for weight in sweep]
                x = torch.nn.functional.dropout(x, module.dropout, layer > 0)
                settings = module.bias, 1, 0.0, True, module.bidirectional, False
                with torch.backends.cudnn.flags(enabled=False):
                    x, *last = kernel(x, first if is_lstm else first[0], weights, *settings)
                lasts.append(last)
            ends = tuple(torch.cat(parts) for parts in zip(*lasts))
            return x.transpose(0, 1) if module.batch_first else x, ends if is_lstm else ends[0]

        return forward
