"""Loops, exceptions, context managers and assignment."""

for n in range(2, 8):
    for d in range(2, n):
        if n % d == 0:
            break
    else:
        print(n, end=" ")
while (n := n - 2) > 0:
    if n == 3:
        continue
    print(n, end=" ")
else:
    print("end")

first, *middle, (x, y) = 1, 2, 3, [4, 5]
x, y = y, x
print(first, middle, x, y, 1 < x <= 5 != y, 1 < 0 < x, 0 or "" or "c", 1 and [] and 2, not x)
print([(i, j) for i in range(3) for j in range(i) if i + j != 2], {k: k * k for k in (1, 2)}, x)


def leave(how):
    for i in range(2):
        try:
            try:
                if how == "raise":
                    raise ValueError("bad", i)
                if how == "return":
                    return "returned"
                if how == "break":
                    break
                continue
            finally:
                print("inner", i)
        except (KeyError, ValueError) as error:
            return repr(error)
        finally:
            print("outer", i)
    return "finished"


for how in ["raise", "return", "break", "continue"]:
    print(leave(how))


class Guard:
    def __init__(self, name, swallow=False):
        self.name, self.swallow = name, swallow

    def __enter__(self):
        print("enter", self.name)
        return self.name

    def __exit__(self, kind, error, traceback):
        print("exit", self.name, kind and kind.__name__, error)
        return self.swallow


def guarded():
    with Guard("r") as name:
        for letter in name:
            return letter


with Guard("a", True) as a, Guard("b") as b:
    print(a, b, guarded())
    print(1 // 0)


class Custom(RuntimeError):
    def __init__(self, code):
        super().__init__(f"code {code}")
        self.code = code


try:
    try:
        {}["missing"]
    except LookupError as cause:
        raise Custom(3) from cause
except RuntimeError as error:
    print(error, error.code, error.args, repr(error.__cause__), repr(error.__context__))
else:
    print("not reached")


def fails():
    assert x < 0, f"x is {x}"


def unbound():
    value = 1
    del value
    return eval("value")


def again():
    try:
        [][0]
    except IndexError:
        raise


def unpack(items):
    a, b = items


for action in [
    fails,
    unbound,
    again,
    lambda: int("x"),
    lambda: "a" + 1,
    lambda: None < 1,
    lambda: len(3),
    lambda: {[]: 1},
    lambda: (1,)["a"],
    lambda: 1.0 % 0,
    lambda: unpack([1]),
    lambda: unpack(iter(int, 1)),
    lambda: unpack(None),
]:
    try:
        action()
    except Exception as error:
        print(type(error).__name__, error)

try:
    int(base=2)
except TypeError:
    print("a base needs a text")
