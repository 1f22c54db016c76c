"""`copy`. A native class can be copied only if it has `__copy__` or `__deepcopy__`."""

# ruff: noqa: F821  (copy.rs defines the other globals, and annotations are never evaluated)

from types import MethodType


def copy(original: Any) -> Any:
    if hasattr(type(original), "__copy__"):
        return original.__copy__()
    return _rebuild(original, lambda part: part, {})


def deepcopy(original: Any, memo: dict | None = None) -> Any:
    memo = {} if memo is None else memo
    if original is None or type(original) in (bool, int, float, str):
        return original
    if id(original) not in memo:
        # An identity stands for one object only while that lives.
        memo.setdefault(id(memo), []).append(original)
        if hasattr(type(original), "__deepcopy__"):
            memo[id(original)] = original.__deepcopy__(memo)
        else:
            memo[id(original)] = _rebuild(original, lambda part: deepcopy(part, memo), memo)
    return memo[id(original)]


def _rebuild(original: Any, copy_part: Callable, memo: dict) -> Any:
    kind = type(original)
    if kind is MethodType:
        return MethodType(original.__func__, copy_part(original.__self__))
    containers = (tuple, frozenset, list, set, dict)
    base: Any = next((it for it in containers if issubclass(kind, it)), object)
    if base in (tuple, frozenset):
        result = base.__new__(kind, [copy_part(item) for item in original])
    elif base is not object or _is_plain_instance(original):
        result = base.__new__(kind)
    else:
        return original
    memo[id(original)] = result
    if base is dict:
        dict.update(result, {copy_part(key): copy_part(it) for key, it in dict.items(original)})
    elif base in (list, set):
        base.__init__(result, [copy_part(item) for item in original])
    if hasattr(result, "__dict__"):
        state = original.__getstate__() if hasattr(kind, "__getstate__") else dict(vars(original))
        if hasattr(kind, "__setstate__"):
            result.__setstate__(copy_part(state))
        else:
            result.__dict__.update({name: copy_part(it) for name, it in (state or {}).items()})
    return result
