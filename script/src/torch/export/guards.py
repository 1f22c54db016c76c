"""The conditions on sizes in an exported program, evaluated without running any of its text.

A guard is Python, such as `L['x'].size()[1] % 2 == 0`. A size is sympy's, such as
`Mul(Integer(2), Symbol('s0', integer=True))`. One small grammar covers both.
"""

from __future__ import annotations

import math
import operator
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from _torch_export.schema import Lacking

    # From the values of names to its own.
    Term = Callable[[dict], Any]

_TOKEN = re.compile(r"""\d+(?:\.\d*)?(?:e[-+]?\d+)?|\w+|'[^']*'|"[^"]*"|\*\*|//|[<>=!]=|\S""")
_FUNCTIONS: dict[str, Callable] = {
    "Add": lambda *terms: sum(terms),
    "Mul": lambda *factors: math.prod(factors),
    "Integer": int,
    "FloorDiv": operator.floordiv,
    "Mod": operator.mod,
    "Max": max,
    "Min": min,
    **{it.__name__: it for it in (abs, float, int, max, min, round)},
    **{f"math.{name}": getattr(math, name) for name in ("ceil", "floor", "sqrt", "trunc")},
    "torch.sym_float": float,
    "torch.sym_max": max,
    "torch.sym_min": min,
    "torch._sym_sqrt": math.sqrt,
}
# Each with how tightly it binds.
_BINARY: dict[str, tuple[int, Any]] = {
    "or": (1, None),
    "and": (2, None),
    "==": (4, operator.eq),
    "!=": (4, operator.ne),
    "<": (4, operator.lt),
    "<=": (4, operator.le),
    ">": (4, operator.gt),
    ">=": (4, operator.ge),
    "+": (5, operator.add),
    "-": (5, operator.sub),
    "*": (6, operator.mul),
    "/": (6, operator.truediv),
    "//": (6, operator.floordiv),
    "%": (6, operator.mod),
    "**": (8, operator.pow),
}
_COMPARISON, _NOT, _MINUS = 4, 3, 7
_METHODS = "size", "stride", "storage_offset"


class Expression:
    def __init__(self, text: str) -> None:
        self.text, self._symbols = text, set()
        self._tokens = ["", *reversed(_TOKEN.findall(text))]
        self.evaluate = self._conditional()
        self._expect("")

    @property
    def symbol(self) -> str:
        return min(self._symbols)

    def bind(self, size: int, symbols: dict[str, int]) -> bool:
        """Solves for its symbol, unless that is known. An input's size is linear in just one."""
        if len(self._symbols) != 1 or self.symbol in symbols:
            return False
        start, after = [self.evaluate({self.symbol: it}) for it in (0, 1)]
        symbols[self.symbol] = (size - start) // (after - start or 1)
        return True

    def _take(self, token: str) -> bool:
        return self._tokens[-1] == token and self._tokens.pop() == token

    def _expect(self, token: str) -> None:
        if not self._take(token):
            raise NotImplementedError

    def _conditional(self) -> Term:
        first = self._binary(1)
        if not self._take("if"):
            return first
        test = self._binary(1)
        self._expect("else")
        second = self._conditional()
        return lambda scope: first(scope) if test(scope) else second(scope)

    def _binary(self, least: int) -> Term:
        term, compared = self._unary(), None
        while _BINARY.get(self._tokens[-1], (0,))[0] >= least:
            sign = self._tokens.pop()
            strength = _BINARY[sign][0]
            right = self._binary(strength + (sign != "**"))
            if strength == _COMPARISON and compared:
                term = _joined("and", term, _joined(sign, compared, right))
            else:
                term = _joined(sign, term, right)
            compared = right if strength == _COMPARISON else None
        return term

    def _unary(self) -> Term:
        for sign, strength, apply in ("not", _NOT, operator.not_), ("-", _MINUS, operator.neg):
            if self._take(sign):
                return _applied(apply, [self._binary(strength)])
        term = self._atom()
        while self._tokens[-1] in ("[", "."):
            if self._take("["):
                term = _applied(operator.getitem, [term, self._conditional()])
                self._expect("]")
                continue
            _, name = self._tokens.pop(), self._tokens.pop()
            if not name.isidentifier() or name.startswith("__"):
                raise NotImplementedError
            term = _applied(operator.attrgetter(name), [term])
            if name in _METHODS and self._take("("):
                term = _applied(lambda method, *args: method(*args), [term, *self._arguments()])
        return term

    def _atom(self) -> Term:
        token = self._tokens.pop()
        if token == "(":
            term = self._conditional()
            self._expect(")")
            return term
        if token == "L":
            return lambda scope: scope["L"]
        if token == "Symbol":
            self._expect("(")
            name = self._tokens[-1][1:-1]
            while self._tokens.pop() != ")":
                pass
            self._symbols.add(name)
            return lambda scope: scope[name]
        if token in ("math", "torch") and self._take("."):
            token += "." + self._tokens.pop()
        if token in _FUNCTIONS and self._take("("):
            return _applied(_FUNCTIONS[token], self._arguments())
        value = _literal(token)
        return lambda scope: value

    def _arguments(self) -> list[Term]:
        terms: list[Term] = []
        while not self._take(")"):
            if terms:
                self._expect(",")
            terms.append(self._conditional())
        return terms


def _literal(token: str) -> Any:
    if token[:1].isdigit():
        return int(token) if token.isdigit() else float(token)
    if token[:1] in ("'", '"'):
        return token[1:-1]
    if token not in ("True", "False"):
        raise NotImplementedError
    return token == "True"


def _applied(function: Callable, terms: list[Term]) -> Term:
    return lambda scope: function(*[term(scope) for term in terms])


def _joined(sign: str, left: Term, right: Term) -> Term:
    if sign == "and":
        return lambda scope: left(scope) and right(scope)
    if sign == "or":
        return lambda scope: left(scope) or right(scope)
    return _applied(_BINARY[sign][1], [left, right])


def parse(text: str, lacking: Lacking) -> Any:
    try:
        return Expression(text)
    except (IndexError, NotImplementedError, RecursionError):
        lacking.note(f"the condition on sizes {text[:200]!r}")
        return None
