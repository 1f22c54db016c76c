"""`collections.abc`, for annotations and `isinstance`. The classes bring no methods."""


def _abstract(name: str, methods: str = "", members: tuple = ()) -> type:
    def check(instance: object) -> bool:
        if members:
            return isinstance(instance, members)
        return all(getattr(type(instance), f"__{method}__", None) for method in methods.split())

    return type(name, (), {"__module__": __name__, "__instancecheck__": staticmethod(check)})


class Callable:
    __instancecheck__ = staticmethod(callable)


class Hashable:
    @staticmethod
    def __instancecheck__(instance: object) -> bool:
        return not isinstance(instance, (list, dict, set)) and instance.__hash__ is not None


Collection = _abstract("Collection", "len iter contains")
Container = _abstract("Container", "contains")
Generator = _abstract("Generator", members=(type(item for item in ()),))
Iterable = _abstract("Iterable", "iter")
Iterator = _abstract("Iterator", "iter next")
Mapping = _abstract("Mapping", members=(dict,))
MutableMapping = _abstract("MutableMapping", members=(dict,))
MutableSequence = _abstract("MutableSequence", members=(list,))
Sequence = _abstract("Sequence", members=(list, tuple, str, bytes, range))
Set = _abstract("Set", members=(set, frozenset))
Sized = _abstract("Sized", "len")
