"""What the recorded scripts share: element types, operands, and the loop that applies a table.

Operands are host data, so both sides of a comparison start from the same bits.
"""

import math

import torch

FLOATS = [torch.float16, torch.bfloat16, torch.float32, torch.float64]
INTEGERS = [torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64]
NUMBERS = INTEGERS + FLOATS
DISCRETE = [torch.bool] + INTEGERS
ALL = DISCRETE + FLOATS

# PyTorch's CPU kernels lack some types, and trap on the least integer over -1.
LOCKSTEP = "lockstep" in torch.__version__

MOST = {
    torch.uint8: 0xFF,
    torch.int8: 0x7F,
    torch.int16: 0x7FFF,
    torch.int32: 0x7FFF_FFFF,
    torch.int64: 0x7FFF_FFFF_FFFF_FFFF,
}
LEAST = {dtype: 0 if dtype is torch.uint8 else -most - 1 for dtype, most in MOST.items()}
LARGE = {torch.float16: 65504.0, torch.bfloat16: 3e38, torch.float32: 3e38, torch.float64: 1e308}
SPECIAL = [math.inf, -math.inf, math.nan]


def edges(dtype):
    """The numbers of a type at which operators go wrong."""
    if dtype is torch.bool:
        return [False, True, True]
    if dtype in FLOATS:
        finite = [0.0, -0.0, 1.0, -1.0, 0.1, 0.5, -2.5, 3.0, 0.003, 21.0, -70.0, LARGE[dtype]]
        return finite + SPECIAL
    least, most = LEAST[dtype], MOST[dtype]
    small = [0, 1, 2, 7, 100] + ([-1, -3, least] if least else [31, 127, 128])
    return small + [least + 1, most // 3, math.isqrt(most) + 1, most - 1, most]


def tensor(numbers, dtype, *shape):
    return torch.tensor(numbers, dtype=dtype).reshape(shape or -1)


def pairs(dtype):
    """Every ordered pair of edges, as two tensors."""
    numbers = edges(dtype)
    left = [a for a in numbers for _ in numbers]
    return tensor(left, dtype), tensor(numbers * len(numbers), dtype)


def scrambled(numbers, count, seed):
    """`count` draws from `numbers`, in no order and with repeats."""
    state, drawn = seed + 1, []
    for _ in range(count):
        state = state * 48271 % (2**31 - 1)
        drawn.append(numbers[state % len(numbers)])
    return drawn


def plain(dtype, *shape, seed=0):
    """Finite floats of both signs with zeros and ties, or the edges of any other type."""
    numbers = [step * 0.3 for step in range(-7, 9)] if dtype in FLOATS else edges(dtype)
    return tensor(scrambled(numbers, math.prod(shape), seed), dtype).reshape(shape)


def spiked(dtype, rows, *shape):
    """As `plain`, but each of the first three rows of floats has an infinity or a NaN."""
    numbers = plain(dtype, rows, math.prod(shape)).tolist()
    if dtype in FLOATS:
        for row, special in enumerate(SPECIAL):
            numbers[row][2 - row] = special
    return tensor(numbers, dtype, rows, *shape)


def apply(operator, operands, upstream):
    """An operator's results, and the gradient of each float operand."""
    results = operator(*operands)
    results = [results] if torch.is_tensor(results) else list(results)
    outputs = [result for result in results if result.requires_grad]
    if not outputs:
        return results
    # Operators that read the same tensors fuse, which leaves fewer kernels to compile.
    for output in outputs:
        if (output.dtype, output.shape) not in upstream:
            upstream[output.dtype, output.shape] = plain(output.dtype, *output.shape, seed=99)
    seeds = [upstream[output.dtype, output.shape] for output in outputs]
    inputs = [operand for operand in operands if operand.requires_grad]
    return results + list(torch.autograd.grad(outputs, inputs, seeds, allow_unused=True))


def run(make_operands, *tables):
    """Applies each operator of each (types, operators) to the operands made for each type."""
    for dtype in ALL:
        operators = [operator for types, row in tables if dtype in types for operator in row]
        if not operators:
            continue
        operands = [
            operand.detach().requires_grad_(operand.is_floating_point())
            for operand in make_operands(dtype)
        ]
        upstream = {}
        # Only what is alive at a flush is computed.
        alive = [apply(operator, operands, upstream) for operator in operators]
        if LOCKSTEP:
            torch.cuda.synchronize()
        del alive
