"""An object dies with its last reference. A suspended generator shows when that is."""


def probe(name):
    def watch():
        try:
            yield
        finally:
            print(name, "died")

    generator = watch()
    next(generator)
    return generator


class Holder:
    def __init__(self, held):
        self.held = held

    def __add__(self, other):
        return 0


def ignore():
    local = probe("local")
    return local is None


def fail(argument):
    raise ValueError


print(ignore(), "after a call")
print(Holder(probe("operand")) + 1, "after an operator")
print(len([0 for item in [probe("item")]]), "after a comprehension")
Holder.shared = probe("class attribute")
Holder(0).shared
Holder.shared = None
print("after a class changed")
try:
    fail(probe("argument"))
except ValueError:
    pass
print("after an exception")
table = {"key": probe("value")}
del table["key"]
print("after a deletion")
