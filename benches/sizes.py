"""The workloads at other sizes, made by rewriting numbers in a copy of their source."""

import re
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).with_name("workloads")
# `tiny` is for trying the harness on a machine with no GPU.
SIZES = ("full", "half", "double", "odd", "tiny")


class Dimension(NamedTuple):
    """A number in a workload's source."""

    # The number in braces, amid enough of its line to tell it from an equal one.
    place: str
    odd: int
    tiny: int
    # Whether it is halved and doubled.
    main: bool = False


def main(place: str, odd: int, tiny: int) -> Dimension:
    return Dimension(place, odd, tiny, main=True)


other = Dimension

DIMENSIONS = {
    "attention": [
        main("{1024}", 1021, 32),
        other("{8}", 7, 2),
        other("{12}", 11, 3),
        other("{64}", 63, 16),
    ],
    "batch_norm": [main("{64}", 63, 4), other("{256}", 255, 8), other("{56}", 55, 6)],
    "conv2d": [main("{64}", 63, 2), other("{128}", 127, 12), other("{28}", 27, 8)],
    "cross_entropy": [main("{4096}", 4095, 16), other("{50257}", 50257, 101)],
    # The width is the number of heads times a head's size.
    "decode": [
        main("{768}", 11 * 63, 2 * 8),
        main("768, {12}", 11, 2),
        other("{64}", 63, 8),
        other("{12}, 50257", 11, 1),
        other("{50257}", 50257, 500),
        other("{512}", 511, 16),
    ],
    "distilgpt2": [
        main("{768}", 11 * 63, 2 * 8),
        main("768, {12}", 11, 2),
        other("{6}, 50257", 5, 1),
        other("{50257}", 50257, 501),
        other("{128}", 127, 16),
    ],
    "gather_host_indices": [
        main("{64}", 63, 8),
        other("{32000}", 31999, 100),
        other("{512}", 511, 16),
    ],
    "gather_narrow": [
        main("({4_000_000},)", 3_999_999, 200),
        other("{4_000_000}", 3_999_999, 200),
        other("{16}", 15, 16),
    ],
    "gather_wide": [
        main("{131072}", 131071, 64),
        other("{50257}", 50257, 101),
        other("{768}", 767, 32),
    ],
    "highway": [main("{8192}", 8191, 16), other("{4096}", 4095, 32)],
    "hinge": [main("{16384}", 16383, 16), other("{4096}", 4095, 32)],
    "log_softmax": [main("{8192}", 8191, 32), other("{4096}", 4095, 64)],
    "matmul_f16": [main("{8192}", 8191, 16), other("{4096}", 4095, 32)],
    "matmul_f32": [main("a = torch.randn({4096}", 4095, 32), other("{4096}", 4095, 48)],
    "scatter_add": [
        main("{131072}", 131071, 64),
        other("{50257}", 50257, 101),
        other("{768}", 767, 16),
    ],
    "train_tagger": [
        main("{256}", 255, 16),
        other("{5000}", 4999, 50),
        other("{128}", 127, 16),
        other("{32}", 31, 4),
    ],
    "train_transformer": [
        main("{16}", 15, 2),
        other("{384}", 7 * 55, 2 * 8),
        other("384, {6}", 7, 2),
        other("{6}, 256", 5, 1),
        other("{256}", 255, 8),
    ],
}


def resize(source: str, dimensions: list[Dimension], size: str) -> str:
    """Rewrites each dimension wherever it occurs. Of two that claim one number, the first wins."""
    rewritten: dict[tuple[int, int], int] = {}
    for dimension in dimensions:
        before, number, after = re.split("[{}]", dimension.place)
        pattern = rf"{re.escape(before)}(?<![\w.])({number})(?![\w.]){re.escape(after)}"
        spans = [match.span(1) for match in re.finditer(pattern, source)]
        if not spans:
            raise ValueError(f"the workload has no {dimension.place!r} to resize")
        full = int(number)
        values = {"odd": dimension.odd, "tiny": dimension.tiny}
        if dimension.main:
            values |= {"half": full // 2, "double": full * 2}
        for span in spans:
            rewritten.setdefault(span, values.get(size, full))
    for (start, end), value in sorted(rewritten.items(), reverse=True):
        source = f"{source[:start]}{value}{source[end:]}"
    return source


def source_of(workload: str, size: str) -> str:
    source = (FOLDER / f"{workload}.py").read_text()
    return source if size == "full" else resize(source, DIMENSIONS[workload], size)
