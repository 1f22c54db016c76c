"""numpy's two kinds of generator give numpy's own numbers, and their states can be kept."""
# tolerance: rel=1e-14 abs=0
import copy

import numpy as np


def digest(a):
    a = np.asarray(a)
    return a.shape, str(a.dtype), float((a.ravel() * (1.0 + np.arange(a.size) % 7)).sum().round(6)), a.ravel()[-2:].tolist()


def attempt(call):
    try:
        return repr(call())
    except (ValueError, TypeError) as error:
        return type(error).__name__


for seed in 0, 42, 2**40 + 1, [1, 2, 3, 4, 5, 2**33]:
    rng = np.random.default_rng(seed)
    print(rng.random(), rng.normal(), repr(rng.integers(10)), rng.uniform(-1, 2), rng.exponential(2), rng.random(dtype=np.float32))
rng = np.random.default_rng(7)
# Enough for each ziggurat to reach its wedges and its tail.
print(digest(rng.standard_normal(50_000)), digest(rng.standard_normal(50_000, np.float32)), digest(rng.exponential(size=50_000)))
print(digest(rng.random((3, 5), np.float32)), digest(rng.normal([0, 10], [[1], [2]])), digest(rng.uniform(0, [1, 5], (3, 2))))
for kind, high in (bool, 2), (np.uint8, 200), (np.uint8, 256), (np.int16, 20_000), (np.int32, 7), (np.uint32, 2**32), (int, 3 * 2**30), (np.int64, 3 * 2**61):
    print(rng.integers(high, size=7, dtype=kind).tolist(), repr(rng.integers(high, dtype=kind)))
print(rng.integers(-3, 3, 8, endpoint=True), rng.integers([0, 10], [[20], [900]]), rng.integers(5, 6), rng.integers(1, [3, 50], (2, 2), np.uint8))
table, cards = np.arange(12).reshape(3, 4), list("abcdef")
rng.shuffle(cards), rng.shuffle(table, axis=1), rng.shuffle(table[::-1])
print(cards, table.tolist(), rng.permutation(7), rng.permutation(table, axis=1).tolist(), rng.permutation([5, 6, 7]))
print(repr(rng.choice(9)), repr(rng.choice([4, 5])), rng.choice(9, 4), rng.choice(table, 2, axis=1).tolist(), rng.choice(["x", "y", "z"]))
print(rng.choice(3, 6, p=[0.1, 0.3, 0.6]), rng.choice(4, 3, False, [0.1, 0.2, 0.3, 0.4]), rng.choice(0, 0))
for population, count, shuffle in (9, 9, True), (1000, 5, False), (20_000, 401, True), (20_000, 401, False), (20_000, 1001, False), (2**40, 3, True):
    print(digest(rng.choice(population, count, False, shuffle=shuffle) % 2**20))

sequence = np.random.SeedSequence(5)
print(sequence.generate_state(3), [child.spawn_key for child in sequence.spawn(2)], np.random.default_rng(sequence.spawn(1)[0]).random())
print(np.random.Generator(np.random.PCG64(3)).random(), [child.random() for child in rng.spawn(2)], np.random.default_rng(rng) is rng)
twin = copy.deepcopy(rng)
print(twin.random() == rng.random(), np.random.default_rng().random() != np.random.default_rng().random())
print([attempt(call) for call in (lambda: np.random.default_rng(-1), lambda: np.random.default_rng(1.5), lambda: rng.integers(3, 3), lambda: rng.exponential(-1))])
print([attempt(call) for call in (lambda: rng.integers(257, dtype=np.uint8), lambda: rng.random(2, np.float16), lambda: rng.choice(2, 3, False), lambda: rng.uniform(2, 1))])

for seed in 3, [3], np.array([3]), [1, 2, 3], range(700):
    np.random.seed(seed)
    print(np.random.rand(), np.random.randint([0, 5], 100), np.random.exponential(), np.random.randn())
name, key, position, has_gauss, gauss = state = np.random.get_state()
print(name, digest(key), position, has_gauss, gauss)
other = np.random.RandomState()
for kept in state, np.random.get_state(legacy=False), (name, key.tolist(), position):
    other.set_state(kept)
    print(other.randn(3), copy.deepcopy(other).rand() == other.rand())
print(attempt(lambda: np.random.set_state(("PCG64", key, 0))), attempt(lambda: np.random.seed(2**32)), attempt(lambda: np.random.seed([])), attempt(lambda: np.random.seed(0.5)))
