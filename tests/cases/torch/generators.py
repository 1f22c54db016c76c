"""A generator's state is PyTorch's, byte for byte, and each sampler takes from it what PyTorch's takes."""
import copy
import random

import torch


def digest(state):
    """But for the lowest byte of the spare normal number, which depends on the system's sine."""
    return state.dtype, len(state), sum([byte * (1 + place % 251) for place, byte in enumerate(state.tolist()) if place != 5024])


torch.manual_seed(11)
for draw in lambda: None, lambda: torch.rand(624), lambda: torch.randn(3), lambda: torch.randn(700):
    draw()
    print(digest(torch.get_rng_state()), digest(torch.random.get_rng_state()) == digest(torch.default_generator.get_state()))
fresh = torch.Generator()
print(fresh.initial_seed(), torch.rand(2, generator=fresh), torch.rand(1, generator=copy.deepcopy(fresh)), torch.rand(1, generator=fresh.clone_state()))
print(fresh.seed() == fresh.initial_seed() != fresh.seed(), torch.seed() == torch.initial_seed() != torch.random.seed())
for bad in torch.zeros(5056, dtype=torch.uint8), torch.get_rng_state()[:100], torch.get_rng_state().float():
    try:
        torch.random.set_rng_state(bad)
    except (RuntimeError, TypeError) as error:
        print(type(error).__name__)

torch.random.manual_seed(2)
with torch.random.fork_rng(enabled=False):
    torch.rand(1)
with torch.random.fork_rng():
    torch.manual_seed(3)
# The CPU's stream is not the card's.
torch.cuda.manual_seed(5), torch.cuda.manual_seed_all(6), torch.cuda.seed(), torch.cuda.seed_all()
if torch.cuda.is_available():
    seed, state, states = torch.cuda.initial_seed(), torch.cuda.get_rng_state(), torch.cuda.get_rng_state_all()
    first = torch.rand(3, device="cuda")
    for restore in lambda: torch.cuda.set_rng_state(state), lambda: torch.cuda.set_rng_state_all(states):
        restore()
        assert torch.equal(torch.rand(3, device="cuda"), first) and torch.cuda.initial_seed() == seed
print(torch.rand(2), torch.random.initial_seed(), torch.random.default_generator is torch.default_generator)

chances = torch.linspace(0, 1, 12).view(3, 4)
for draw in [
    lambda: torch.empty(12).bernoulli_(0.3), lambda: torch.empty(4, 3, dtype=torch.bool).t().bernoulli_(), lambda: torch.bernoulli(chances, 0.7),
    lambda: torch.empty(3, 4).bernoulli_(chances.double()), lambda: torch.empty(4, 3).t().bernoulli_(chances), lambda: torch.bernoulli(chances.t()),
    lambda: torch.empty(2, 3).t().random_(9), lambda: torch.rand_like(chances.t()), lambda: torch.randint_like(chances.t(), 9),
    lambda: torch.multinomial(chances, 9, True), lambda: torch.multinomial(torch.arange(1000.0) % 3, 9, True), lambda: torch.multinomial(torch.ones(1), 2, True),
    *[lambda kind=kind: torch.empty(3, dtype=kind).random_().long() for kind in (torch.bool, torch.uint8, torch.int8, torch.int16, torch.int64, torch.half, torch.float, torch.double)],
]:
    print(draw().tolist(), int(torch.randint(1000, ())))

random.seed(4)
for _ in range(2):
    version, words, spare = state = random.getstate()
    print(version, len(words), sum(words), words[-1], spare is None)
    random.gauss(0, 1)
own = random.Random()
own.setstate(state)
print(copy.deepcopy(own).random() == own.random(), own.getrandbits(32))
