"""A cycle is freed with what it holds, however it was closed."""
import collections
import gc

alive = 0


class Load(tuple):
    """It is no part of any cycle, and nothing but its holder knows of it."""

    def __init__(self):
        global alive
        alive += 1

    def __del__(self):
        global alive
        alive -= 1


WAYS = """
a = [load]; a.append(a)
a = [load]; a.insert(0, (1, a))
a = [load, 0]; a[1] = a
a = [load]; a[1:] = [a]
a = [load]; a.extend([a])
a = [load]; a += (it for it in [a])
a = []; a.__init__([load, a])
a = [load]; a.append(a.append)
a = [load]; a.append(iter(a))
a = [load]; a.append(lambda a=a: a)
a = {0: load}; a["self"] = a
a = {0: load}; a[1] = a.values()
a = {0: load}; a.setdefault(1, [a])
a = {0: load}; a.update(self=a)
a = {0: load}; a |= {1: a}
a = {"load": load, "children": []}; a["children"].append({"parent": a})
a = collections.defaultdict(list); a[0] = load; a[1].append(a)
a = collections.OrderedDict(load=load); a.self = a
a = collections.deque([load]); a.append(a)
a = ValueError(load); a.self = a
a = lambda load=load: 0; a.self = a
""".strip().splitlines()

for way in WAYS:
    exec(f"def close(load): {way}")
    close(Load())
    before = alive
    gc.collect()
    print(way, before, alive)

data = []
for index in range(100_000):
    data.append([index])
most = 0
for _ in range(5000):
    node = {"load": Load(), "children": []}
    node["children"].append({"parent": node})
    most = max(most, alive)
print("few at once:", most < 1000, "and the last is whole:", node["children"][0]["parent"] is node, len(data[-1]))
