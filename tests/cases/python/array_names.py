"""numpy's other names. Arrays are computed on the CPU, so one back end stands for all."""
import os
import tempfile

import numpy as np
from numpy import ndarray, random
from numpy.typing import NDArray


def each(owner, names, *operands):
    for name in names.split():
        result = getattr(owner, name)(*operands)
        print(name, *[repr(part) for part in (result if isinstance(result, (list, tuple)) else [result])])


def fails(check, *operands):
    try:
        check(*operands)
    except (AssertionError, ValueError, np.linalg.LinAlgError):
        return True
    return False


x: NDArray = np.array([[0.25, -0.5], [0.75, 0.0]])
n, m = np.array([[5, 0], [3, 2]]), np.array([1, 2])
each(np, """abs absolute arccos arcsin arctan arctanh around ceil cos cosh deg2rad degrees exp2 expm1 fabs floor isfinite isinf isnan
     logical_not negative positive rad2deg radians rint sign sin sinh square tan tanh trunc std var median""", x)
each(np, """all amax amin any argmax argmin argwhere array2string asanyarray ascontiguousarray atleast_1d atleast_2d copy cumprod
     cumsum diagonal invert isscalar max min ndim nonzero prod ravel shape size squeeze sum zeros_like""", n)
each(np, """bitwise_and bitwise_or bitwise_xor divide equal floor_divide fmod greater greater_equal hypot left_shift less less_equal
     logaddexp logical_and logical_xor minimum mod multiply not_equal pow remainder right_shift subtract true_divide take
     setdiff1d result_type""", n, m)
each(np, "log10 log2 concatenate", [m])
each(np, "clip moveaxis swapaxes", n, 0, 1)
each(np, "array_split full_like", n, 2)
each(np, "broadcast_to reshape", m, (1, 2))
each(np, "diag_indices identity tril_indices triu_indices", 2)
each(np, "bool double half int_ intp long single uint32", 3)
each(ndarray, "all argmax argmin argsort cumprod cumsum diagonal prod trace transpose", n)
each(ndarray, "repeat searchsorted take", m, 1)
print(n.swapaxes(0, 1), n.itemsize, n.ndim, np.empty_like(n).shape, np.quantile(n, 0.3), np.promote_types("i1", "u1"))
print(np.take_along_axis(n, np.array([[-1], [0]]), 1), np.interp([0, 1.5, 2, 9], m, [10, 20]), np.True_, np.False_)
print([isinstance(m[0], kind) for kind in (np.generic, np.integer, np.number)], isinstance(np.add, np.ufunc), np.get_printoptions()["precision"])
print(fails(np.linalg.inv, np.zeros((2, 2))), fails(np.testing.assert_allclose, x, x + 1e-9), fails(np.testing.assert_allclose, m, m + 1e-9))
print(fails(np.testing.assert_array_equal, m, [1, 2]), fails(np.testing.assert_array_equal, n, m), fails(np.testing.assert_almost_equal, 1, 1.01, 2))

np.random.seed(1)
each(random, "random random_sample standard_normal", 2)
rng = np.random.default_rng(0)
draws = [rng.random(2, np.float32), rng.standard_normal((1, 2)), rng.normal(size=3), rng.integers(1, 1, 2, endpoint=True)]
print([(it.shape, it.dtype) for it in draws], draws[-1], isinstance(rng, np.random.Generator), np.sort(rng.permutation(3)))

with tempfile.TemporaryDirectory() as folder:
    path = os.path.join(os.path.realpath(folder), "tokens.bin")
    n.astype(np.uint16).tofile(path)
    mapped = np.memmap(path, np.uint16, "r")
    print(mapped[1:].astype(np.int64), fails(mapped.fill, 0), np.fromfile(path, np.uint16, 2))
    np.save(path, n)
    print(fails(np.load(path + ".npy", "r").fill, 0), np.frombuffer(bytearray([1, 2]), np.uint8))

counts = [1, 3]
print(counts / np.sum(counts), counts - np.mean(counts), np.int64(1) == counts, np.int64(2) * counts, np.equal([1.5], [1.2], dtype=bool))
grid = np.arange(4).reshape(2, 2)
alias, row = grid, np.take(grid, 0, 0)
row[0], grid.flat[1] = 9, 5
grid @= grid
print(alias, np.take([4, 5, 6], [True, False, True]), np.delete([4, 5, 6], 1), np.take(grid, 3))
levels = np.array([200, 100], np.uint8)
print(np.average(levels, weights=levels), repr(np.linspace(np.float32(0), 1, 3)), repr(np.histogram(np.float32([0.1, 0.7]), 3)[1]))
print(np.linalg.solve([np.eye(2), 2 * np.eye(2)], [[1, 2], [3, 4]]).tolist(), np.random.normal([0, 1], size=(3, 2)).shape)
print(fails(np.histogram, m, [3, 1, 2]), fails(np.histogram, m, 0), fails(np.random.normal, m, 1, (2, 1)))
try:
    np.average(m, weights=[0, 0])
except ZeroDivisionError as error:
    print(error)
