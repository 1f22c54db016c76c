"""Lists, tuples, dictionaries, sets and ranges."""

items = list(range(8))
print(items[::-2], items[-3:], items[5:1:-1], items[100:], items[-100:2], (1,) * 2, [0] * -1)
items[1:3] = "abc"
items[::4] = [None] * 3
del items[-2:], items[1]
items.insert(-100, 9)
items += (x for x in (7, 7))
print(items, items.pop(), items.pop(0), items.index("c"), items.count(None), items)
items.extend(items)
items.append(items)
print(items, [1, 2] < [1, 2, 0], (1, "b") > (1, "a"), [1] == (1,), (), (1,))
pairs = [(2, "a"), (1, "b"), (2, "c"), (1, "d")]
print(sorted(pairs, key=lambda p: p[0]), sorted(pairs, key=lambda p: p[0], reverse=True), max(pairs))
print(sorted((n * 37) % 101 for n in range(20)), list(zip(*pairs)), dict(pairs))

table = dict(zip("abc", range(3)), d=3)
del table["a"]
table["a"] = table.pop("b") + table.setdefault("e", 10) + table.get("z", 100)
table |= {(1, 2): None}
print(table, table.keys(), table.values(), table.items(), table.popitem(), list(reversed(table)))
print({"a": 1, "b": 2} == {"b": 2, "a": 1}, dict.fromkeys("ab", 0), ("c", 2) in table.items())
for key in range(1000):
    table[key] = key
    table.pop(key - 2, None)
print(table)
try:
    for key in table:
        table[str(key) + "!"] = 1
except RuntimeError:
    print("changed while iterating")

small = {1, 2, 3}
small.add(2)
small.discard(9)
print(small | {4}, small & {2, 3, 5}, small - {1}, small ^ {3, 4}, {1} < small, small >= {5}, set())
print({n % 3 for n in range(9)}, {frozenset([1, 2]): "f"}[frozenset([2, 1])], small.union([4], [5]))
steps = range(10, -5, -3)
print(steps, len(steps), steps[-1], steps[1:3], 4 in steps, 5 in steps, slice(1, None).indices(4))


class Label(str):
    def __hash__(self):
        return super().__hash__()


class Alias:
    def __init__(self, value):
        self.value = value

    def __hash__(self):
        return hash(self.value)

    def __eq__(self, other):
        return self.value == other

    def __repr__(self):
        return f"Alias({self.value!r})"

    def __rmul__(self, other):
        return self.value


print(Label("a") in {"a"}, "a" in {Label("a")}, [Alias(it) in {it} for it in ("a", (1, "b"), 0.5)])
table = dict.fromkeys([Alias(1), (Alias(2), 3), Alias(1), *range(10, 30)], 0)
for key in range(10, 29):
    del table[key]
table.update([("new", 1), (29, 2), ((2, 3), 3), (Alias(1), 4), ("new", 5)])
print(table, len({Alias(n % 3) for n in range(9)}))
kept, product = [1], [2]
product *= Alias(kept)
print(kept, product)

left, right = {Alias(1), Alias(2)}, {Alias(2), Alias(3)}
combined = left | right, left & right, left - right, left ^ right
print([sorted(it.value for it in members) for members in combined], left <= right, left == {1, 2})
