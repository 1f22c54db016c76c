"""A seeded script draws what CPython draws."""

import random

for seed in [0, 42, -7, 2**40 + 3]:
    random.seed(seed)
    print(random.random(), random.randint(1, 6), random.randrange(0, 10**12, 7), random.uniform(-1, 1))
    cards = list(range(10))
    random.shuffle(cards)
    print(cards, random.choice("abcdef"), random.sample(cards, 3), random.sample(range(1000), 7))
    print(random.choices("abc", k=4), random.choices("abc", [5, 1, 3], k=6), random.getrandbits(40))
    print(*[f"{draw(1, 2):.10f}" for draw in (random.gauss, random.gauss, random.normalvariate)])
own = random.Random(1)
print([own.getrandbits(32) for _ in range(1300)][-2:])
