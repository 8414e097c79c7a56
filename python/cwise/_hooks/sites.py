"""The steps of a function at which an observer is asked, and what it is told.

A handler gets the site and the step's operands. It returns None, or the operands with which the
frame is to take the step instead.
"""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from .._core import Filter
from .._core import Site as _Base


class Location(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Site(_Base):
    """`detail` is the step's operator, its attribute, its keywords, or else its opcode."""

    def __init__(
        self, handler: str, detail: Any, location: Location, literals: frozenset[int]
    ) -> None:
        super().__init__(_FILTERS.get(handler, Filter.NEVER), handler)
        self.detail = detail
        self.location = location
        # The identities of the floats and complex numbers that the function's source spells out.
        self.literals = literals


# When a handler is called even though nothing is pending.
_FILTERS = {
    "on_binding": Filter.BINDING,
    "on_call": Filter.CALL,
    "on_call_unpacked": Filter.CALL,
    "on_loop": Filter.LOOP,
    "on_operator": Filter.LARGE_ARRAYS,
    "on_set_item": Filter.LARGE_TARGET,
}

# In the order of the argument of BINARY_OP, whose second half is in place.
_ARITHMETIC = (
    *("add", "and", "floordiv", "lshift", "matmul", "mul", "mod"),
    *("or", "pow", "rshift", "sub", "truediv", "xor"),
)
BINARY_OPERATORS = [getattr(operator, f"__{i}{name}__") for i in ("", "i") for name in _ARITHMETIC]
IN_PLACE = dict(zip(BINARY_OPERATORS[len(_ARITHMETIC) :], BINARY_OPERATORS, strict=False))
COMPARISONS = [operator.lt, operator.le, operator.eq, operator.ne, operator.gt, operator.ge]
UNARY_OPERATORS: dict[str, Callable[[Any], Any]] = {
    "UNARY_INVERT": operator.invert,
    "UNARY_NEGATIVE": operator.neg,
    "UNARY_POSITIVE": operator.pos,
}
OPERATORS = {*BINARY_OPERATORS, *COMPARISONS, *UNARY_OPERATORS.values()}


class Ready:
    """Stands in for a step's first operand or callee, and makes the step give `value`."""

    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value

    def _give(self, /, *operands: Any, **keywords: Any) -> Any:
        return self.value

    __call__ = __setitem__ = __getitem__ = _give


for _operator in OPERATORS:
    setattr(Ready, f"__{_operator.__name__.strip('_')}__", Ready._give)


def split_keywords(site: Site, operands: tuple[Any, ...]) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """The positional and the named arguments among the operands of a call."""
    if not site.detail:
        return operands, {}
    count = len(operands) - len(site.detail)
    return operands[:count], dict(zip(site.detail, operands[count:], strict=True))
