"""Calls, closures, decorators and generators."""


def every(a, b=2, /, c=3, *rest, d, e=5, **more):
    return a, b, c, rest, d, e, more


print(every(1, d=4), every(1, 2, 3, 4, 5, d=6, a=7), every(*[1, 2], *(3,), **{"d": 0}, z=1))
print((lambda x, y=2: x * y)(4), __doc__, __name__, every.__name__)


def pair(x, y, z=0):
    return x + y + z


for call in [
    lambda: pair(),
    lambda: pair(1),
    lambda: pair(1, 2, 3, 4),
    lambda: pair(1, 2, x=1),
    lambda: pair(1, 2, w=1),
    lambda: every(1),
    lambda: (3).real_part,
]:
    try:
        call()
    except (TypeError, AttributeError) as error:
        print(type(error).__name__, error)


def counter():
    count = 0

    def outer():
        def step(by=1):
            nonlocal count
            count += by
            return count

        return step

    return outer(), lambda: count


step, peek = counter()
print(step(), step(5), peek())
print([f() for f in [lambda: i for i in range(3)]], [f() for f in [lambda i=i: i for i in range(3)]])


def bump():
    global total
    total += later


total, later = 1, 10
bump()
print(total)


def repeat(times):
    def decorate(function):
        def wrapper(*args, **kwargs):
            return [function(*args, **kwargs) for _ in range(times)]

        return wrapper

    return decorate


@repeat(2)
@repeat(3)
def echo(x):
    return x


print(echo(x="a"))


def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


print(fibonacci(15))


def averager():
    seen = []
    try:
        while True:
            seen.append((yield sum(seen) / max(len(seen), 1)))
    except KeyError:
        yield "thrown"
    finally:
        print("closed", seen)


running = averager()
print(next(running), running.send(2), running.send(4), running.throw(KeyError("k")))
running.close()
print(next(running, "done"))


for average in averager():
    break
print("after the abandoned generator")


def inner():
    got = yield 1
    yield got
    return "result"


def delegate():
    print((yield from inner()))
    yield from range(2)


chain = delegate()
print(next(chain), chain.send("sent"), list(chain))
squares = (n * n for n in range(10) if n % 2)
print(next(squares), list(squares), list(squares))
print(list(map(pair, [1, 2], (3, 4))), list(filter(None, [0, 1, "", "a"])))
print(list(zip("ab", iter([1, 2, 3]), (x for x in "xyz"))), list(enumerate(iter("ab"), 1)))
print(any(x > 2 for x in [1, 3]), all([]), sum(x / 10 for x in range(10)), sum([[1], [2]], []))
print(sorted(["bb", "a", "cc"], key=len, reverse=True), max("abc", key=lambda c: -ord(c)))
print(min(3, 1.5), max([], default=7), list(reversed(range(1, 10, 4))), eval("later + 1"))
exec("made = later * 2")
print(globals()["made"], callable(pair), callable(3))
