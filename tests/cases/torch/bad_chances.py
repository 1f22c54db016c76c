"""Impossible weights, probabilities and samples are refused, whether given or computed."""
import torch
from torch import distributions as D

nan, inf = torch.nan, torch.inf


def outcome(use, numbers, is_computed):
    try:
        given = torch.tensor(numbers)
        use(given * 2 / 2 if is_computed else given)
        # Something that does not depend on it.
        (torch.ones(1) + 1).item()
        return "fine"
    except (RuntimeError, ValueError):
        return "refused"


weights = [1.0, 0.0, 2.0], [1.0, -1.0, 2.0], [1.0, nan], [inf, 1.0], [0.0, 0.0], [[1.0, 1.0], [0.0, 0.0]]
units = [0.0, 1.0], [0.5], [-0.1], [1.1], [nan]
square = torch.eye(2)
for name, use, arguments in [
    ("one draw", lambda x: x.multinomial(1).tolist(), [*weights, [3e38 / 2] * 3]),
    ("replaced", lambda x: x.multinomial(4, True).tolist(), weights),
    ("distinct", lambda x: x.multinomial(2).tolist(), weights),
    ("bernoulli", lambda x: x.bernoulli().tolist(), units),
    ("bernoulli_", lambda x: torch.empty(2).bernoulli_(x).tolist(), units),
    ("bernoulli_ of a number", lambda x: torch.empty(2).bernoulli_(x[0].item()), units),
    ("Categorical", D.Categorical, weights),
    ("logits", lambda x: D.Categorical(logits=x), [*weights, [-inf, 0.0], [-inf, -inf]]),
    ("class", D.Categorical(torch.ones(2)).log_prob, units + ([2.0],)),
    ("one-hot", D.OneHotCategorical(torch.ones(2)).log_prob, [[0.0, 1.0], [1.0, 1.0], [0.5, 0.5]]),
    ("Bernoulli", lambda x: D.Bernoulli(x).entropy(), units),
    ("coin", D.Bernoulli(logits=0.3).log_prob, units),
    ("loc", lambda x: D.Normal(x, 1.0), units),
    ("scale", lambda x: D.Normal(0.0, x), units),
    ("unchecked", lambda x: D.Normal(0.0, x, validate_args=False).log_prob(x), units),
    ("Independent", D.Independent(D.Normal(torch.zeros(1), 1.0), 1).log_prob, units[1:]),
    ("Uniform", lambda x: D.Uniform(x, 1.0), units),
    ("outside", D.Uniform(0.0, 1.0).log_prob, units),
    ("rate", D.Exponential, units),
    ("wait", D.Exponential(1.0).log_prob, units),
    ("scale_tril", lambda x: D.MultivariateNormal(torch.zeros(2), scale_tril=x), [[[1.0, 0], [3, 1]], [[1.0, 3], [0, 1]], [[1.0, 0], [0, -1]]]),
]:
    print(name, [outcome(use, numbers, is_computed) for numbers in arguments for is_computed in (False, True)])

try:
    D.Normal(0.0, -1.0)
except ValueError:
    print("at once")
mean = torch.zeros(2)
normal = D.Normal(mean, 1.0)
mean += 1
D.Distribution.set_default_validate_args(False)
print(normal.mean, D.Exponential(-1.0).mean)
