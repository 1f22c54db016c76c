"""A result that a float can hold is exact. Each line lists the operands for which it is not."""
# tolerance: rel=0 abs=0

import torch


def misses(label, operands, got, wanted):
    print(label, operands[got != wanted].tolist())


def table(rows, dtype):
    return torch.tensor(rows, dtype=dtype).unbind(1)


for dtype, digits, reach in [(torch.float32, 24, 126), (torch.float64, 53, 1022)]:
    n, twos = table([(k, 2.0**k) for k in range(-reach, reach + 1)], dtype)
    misses("log2", n, twos.log2(), n)
    misses("exp2", n, n.exp2(), twos)
    misses("2 **", n, 2**n, twos)
    misses("0.5 **", n, 0.5**-n, twos)
    n, tens = table([(k, float(f"1e{k}")) for k in range(-30, 31)], dtype)
    misses("log10", n, tens.log10(), n)

    whole = [(b, e) for b in range(2, 200) for e in range(2, 54) if float(b) ** e < 2.0**digits]
    base, exponent, power = table([(b, e, b**e) for b, e in whole], dtype)
    misses("powers", power, base**exponent, power)
    misses("negative bases", power, (-base) ** exponent, power * (1 - exponent % 2 * 2))
    misses("fractions", power, (base / 32) ** exponent, power * (-5 * exponent).exp2())

    n = torch.arange(1, 64, dtype=dtype)
    square = n * n
    misses("square roots", n, square ** torch.full_like(n, 0.5), n)
    misses("fourth roots", n, (square * square) ** 0.25, n)
    misses("three halves", n, square**1.5, square * n)
    misses("three quarters", n, (square * square) ** 0.75, square * n)
    misses("rsqrt", n, (4**n).rsqrt(), (-n).exp2())
    misses("hypot", n, torch.hypot(square - 1, 2 * n), square + 1)
    misses("norm", n, torch.stack([square - 1, 2 * n]).norm(dim=0), square + 1)
    print("lgamma", torch.tensor([1, 2], dtype=dtype).lgamma().tolist())

    print(torch.logspace(0, 10, 11, dtype=dtype).tolist())
    print(torch.logspace(-3, 12, 6, base=2, dtype=dtype).tolist())
    print(torch.linspace(0, 100, 11, dtype=dtype).tolist())
    print(torch.linspace(-1, 1, 9, dtype=dtype).tolist())
    print(torch.arange(-1, 1, 0.25, dtype=dtype).tolist())
    print(torch.arange(16_777_210, 16_777_217, 2, dtype=dtype).tolist())

print("cube roots", (torch.tensor([1.0, 8, 27, 64, 125, 1000]) ** (1 / 3)).tolist())
print(torch.logspace(0, 15, 6, dtype=torch.int64).tolist())
print(torch.linspace(0, 49, 8, dtype=torch.int64).tolist())
print([len(torch.arange(0, end, 0.1)) for end in (0.3, 0.7, 1, 1.1, 2.3)])
for dtype in (torch.float16, torch.bfloat16):
    n = torch.arange(-10, 11, dtype=dtype)
    misses("half", n, n.exp2().log2(), n)
