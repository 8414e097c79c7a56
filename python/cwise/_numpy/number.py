"""The stand-in for a Python number: an argument, an extent, or what is computed from those."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from .._trace import context
from .._trace.extents import Extent
from .._trace.graph import NUMBERS
from . import dispatch

OPERATORS: dict[str, np.ufunc] = {
    "abs": np.absolute,
    "add": np.add,
    "and": np.bitwise_and,
    "divmod": np.divmod,
    "eq": np.equal,
    "floordiv": np.floor_divide,
    "ge": np.greater_equal,
    "gt": np.greater,
    "invert": np.invert,
    "le": np.less_equal,
    "lshift": np.left_shift,
    "lt": np.less,
    "matmul": np.matmul,
    "mod": np.remainder,
    "mul": np.multiply,
    "ne": np.not_equal,
    "neg": np.negative,
    "or": np.bitwise_or,
    "pos": np.positive,
    "pow": np.power,
    "rshift": np.right_shift,
    "sub": np.subtract,
    "truediv": np.divide,
    "xor": np.bitwise_xor,
}
_GET_REAL, _GET_IMAG = map(operator.attrgetter, ("real", "imag"))


class StandIn:
    """What NumPy hands back to us. Test for one by `type`, since `__class__` is a disguise."""

    __slots__ = ("trace",)

    def __init__(self) -> None:
        self.trace = context.current()

    def check_trace(self) -> None:
        if self.trace is not context.active.get():
            raise context.unsupported(
                "a value that was kept from another call or passed to another thread",
                "return it from the function",
            )

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
        self.check_trace()
        return dispatch.call_ufunc(ufunc, method, inputs, kwargs)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        self.check_trace()
        return dispatch.call_function(function, args, kwargs)


def is_stand_in(value: Any) -> bool:
    return issubclass(type(value), StandIn)


class Number(StandIn):
    __slots__ = ("extent", "value")

    def __init__(self, value: context.Value, extent: Extent | None = None) -> None:
        super().__init__()
        self.value = value
        self.extent = extent

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self.value.example)

    def fix(self, construct: str) -> Any:
        """The number itself. The trace then serves only calls in which it is the same."""
        self.check_trace()
        self.trace.supervisor.allow_fixing(construct)
        if self.extent:
            self.extent.assume_static()
            return self.extent.size
        return context.fix(self.value)

    def __bool__(self) -> bool:
        truth = compute(bool, self)
        self.trace.supervisor.allow_branch()
        return bool(context.decide(truth.value))

    def __index__(self) -> int:
        return operator.index(self.fix("range(), a count or a shape"))

    def __int__(self) -> int:
        return int(self.fix("int()"))

    def __float__(self) -> float:
        return float(self.fix("float() or a `math` function"))

    def __complex__(self) -> complex:
        return complex(self.fix("complex() or a `cmath` function"))

    @property
    def real(self) -> Any:
        return compute(_GET_REAL, self)

    @property
    def imag(self) -> Any:
        return compute(_GET_IMAG, self)

    def __hash__(self) -> int:
        return hash(self.fix("a look-up"))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(self.fix("np.asarray or a scalar type such as np.float32"), dtype)

    def __format__(self, specification: str) -> str:
        return format(self.fix("formatting"), specification)

    def __repr__(self) -> str:
        if self.trace is not context.active.get():
            return f"<traced {self.__class__.__name__}>"
        return repr(self.fix("repr()"))

    def __round__(self, digits: Any = None) -> Any:
        return compute(round, self, digits)

    def __floor__(self) -> Any:
        return compute(math.floor, self)

    def __ceil__(self) -> Any:
        return compute(math.ceil, self)

    def __trunc__(self) -> Any:
        return compute(math.trunc, self)


def read_axes(axis: Any, rank: int) -> tuple[int, ...]:
    """An array has few axes, so one that comes as a run-time int is part of the pattern."""
    listed = axis if np.iterable(axis) else [axis]
    # Some of NumPy's functions take a bool, and others raise.
    if any(type(x) is bool for x in listed):
        raise context.unsupported("a bool as an axis")
    return normalize_axis_tuple(list(map(read_constant, listed)), rank)


def read_axis(axis: Any, rank: int) -> int:
    return read_axes([axis], rank)[0]


def read_count(count: Any) -> context.Value | int:
    """An integer that may change from call to call."""
    if type(count) is Number:
        count.check_trace()
        return context.check(operator.index, count.value)  # type: ignore[no-any-return]
    return operator.index(count)


def read_constant(number: Any) -> Any:
    """A number that has few values in practice, and so is part of the pattern."""
    return context.decide(number.value) if type(number) is Number else number


def compute(function: Callable[..., Any], *operands: Any) -> Any:
    if function is divmod:
        return compute(operator.floordiv, *operands), compute(operator.mod, *operands)
    for operand in operands:
        if type(operand) is Number:
            operand.check_trace()
    value = context.compute(function, *(x.value if type(x) is Number else x for x in operands))
    # The class of a power depends on its operands' values.
    if function is operator.__pow__:
        context.decide(context.compute(type, value))
    return Number(value)


def _define_operator(name: str, ufunc: np.ufunc) -> None:
    function = getattr(operator, f"__{name}__", divmod)

    def operate(*operands: Any) -> Any:
        if all(type(x) in (Number, bool, *NUMBERS) for x in operands):
            return compute(function, *operands)
        if any(issubclass(type(x), np.ndarray | np.generic) for x in operands):
            return ufunc(*operands)
        return NotImplemented

    methods = {f"__{name}__": operate, f"__r{name}__": lambda self, other: operate(other, self)}
    for method, definition in methods.items():
        if hasattr(int, method):
            setattr(Number, method, definition)


for _name, _ufunc in OPERATORS.items():
    _define_operator(_name, _ufunc)
