"""Writes each result of a case as a Python expression, which is what numexpr and Numba take."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from cases import Case
from reference import as_list


@dataclasses.dataclass
class Term:
    formula: "Formula"
    text: str

    def __str__(self) -> str:
        return self.text

    def infix(self, symbol: str, other: Any) -> "Term":
        return Term(self.formula, f"({self} {symbol} {self.formula.lift(other)})")

    def __neg__(self) -> "Term":
        return Term(self.formula, f"(-{self})")

    __add__ = __radd__ = functools.partialmethod(infix, "+")
    __mul__ = __rmul__ = functools.partialmethod(infix, "*")
    __sub__ = functools.partialmethod(infix, "-")
    __truediv__ = functools.partialmethod(infix, "/")
    __floordiv__ = functools.partialmethod(infix, "//")
    __pow__ = functools.partialmethod(infix, "**")
    __lt__ = functools.partialmethod(infix, "<")


class Formula:
    """The namespace that a case is given, and then its `texts`, over `parameters`."""

    def __init__(self, case: Case) -> None:
        self.dtype = case.inputs[0].dtype(0).real.dtype
        # A literal is a double, and would widen the work of an f32 case.
        self.constants: dict[str, Any] = {}
        self.parameters = [f"x{index}" for index in range(len(case.inputs))]
        results = case.function(self, *(Term(self, name) for name in self.parameters))
        self.texts = list(map(str, as_list(results)))

    def __getattr__(self, function: str) -> Callable[..., Term]:
        name = {"asin": "arcsin"}.get(function, function)
        return lambda *xs: Term(self, f"{name}({', '.join(str(self.lift(x)) for x in xs)})")

    def clip(self, x: Term, low: float, high: None) -> Term:
        return self.maximum(x, low)

    def angle(self, z: Term) -> Term:
        return Term(self, f"arctan2({z}.imag, {z}.real)")

    def lift(self, x: Term | complex) -> Term:
        if isinstance(x, Term) or self.dtype.itemsize == 8:
            return Term(self, str(x))
        name = f"k{len(self.constants)}"
        self.constants[name] = (np.complex64 if isinstance(x, complex) else self.dtype.type)(x)
        return Term(self, name)
