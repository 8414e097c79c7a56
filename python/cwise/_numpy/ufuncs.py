"""Ufuncs on the graph. NumPy itself chooses each loop, so promotion is NumPy's."""

import functools
import math
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._trace import context, graph
from .._trace.graph import BOOL, DType, Node, Operand, convert, select
from . import composed

# Any other ufunc has the name of its op, or is composed.
_OPS = {
    "absolute": "abs",
    "arccos": "acos",
    "arccosh": "acosh",
    "arcsin": "asin",
    "arcsinh": "asinh",
    "arctan": "atan",
    "arctan2": "atan2",
    "arctanh": "atanh",
    "divide": "div",
    "fabs": "abs",
    "floor_divide": "floor_div",
    "fmod": "mod",
    "invert": "bitwise_not",
    "left_shift": "shift_left",
    "multiply": "mul",
    "negative": "neg",
    "remainder": "floor_mod",
    "right_shift": "shift_right",
    "subtract": "sub",
}
# The dialect has no arithmetic on bools. As bytes, they give what NumPy's loops do.
_BOOLS_AS_BYTES = {
    *("absolute", "add", "ceil", "floor", "fmax", "fmin"),
    *("maximum", "minimum", "multiply", "trunc"),
}
_COMPARISONS = {"equal", "not_equal", "less", "less_equal", "greater", "greater_equal"}


def get_kind(operand: Operand) -> Any:
    """The dtype, or for a weakly typed number its class."""
    if isinstance(operand, Node):
        return float if operand.is_weak else operand.dtype
    kind = type(context.example(operand))
    return BOOL if kind is bool else kind


def promote(*operands: Operand) -> DType:
    kinds = map(get_kind, operands)
    return np.result_type(*(kind() if isinstance(kind, type) else kind for kind in kinds))


def make_sample(operand: Operand) -> Any:
    """A number or an array that `np.result_type` takes as it would the operand.

    A dtype would not do: a float before an array of bfloat16 gives float32, unlike in a ufunc.
    """
    kind = get_kind(operand)
    return kind() if isinstance(kind, type) else np.empty(0, kind)


def _find_rule(ufunc: np.ufunc, result: DType | None = None) -> composed.Rule:
    name = ufunc.__name__
    if getattr(np, name, None) is ufunc:
        if name in composed.NUMPY:
            return composed.NUMPY[name]
        if (op := _OPS.get(name, name)) in graph.ELEMENTWISE:
            is_test = result == BOOL and name not in _BOOLS_AS_BYTES
            return functools.partial(graph.test if is_test else graph.apply, op)
    elif name in composed.SCIPY and getattr(sys.modules.get("scipy.special"), name, None) is ufunc:
        return composed.SCIPY[name]
    raise context.unsupported(f"the ufunc {name}")


def _clamp(value: int, low: int, high: int) -> int:
    return min(max(value, low), high)


def _side(value: int, low: int, high: int) -> int:
    return (value > high) - (value < low)


def clamp_to(value: Operand, dtype: DType) -> Any:
    """The nearest Python int that `dtype` holds."""
    return context.compute(_clamp, value, np.iinfo(dtype).min, np.iinfo(dtype).max)


def _compare_integers(op: str, operands: Sequence[Operand], dtypes: Sequence[DType]) -> Node:
    """By value, though one side may be out of the other's range."""
    nodes = []
    # -1, 0 or 1: below, within or above the range in which they are compared.
    sides: list[Node | int] = []
    for operand, dtype in zip(operands, dtypes, strict=True):
        side: Any = 0
        if get_kind(operand) is int:
            side = context.compute(_side, operand, np.iinfo(dtype).min, np.iinfo(dtype).max)
            side = convert(side, np.int8) if side else 0
            operand = clamp_to(operand, dtype)
        node = convert(operand, dtype)
        if dtypes[0] != dtypes[1] and dtype.kind == "i":
            side, node = -(node < 0).to(np.int8), node.to(np.uint64)
        nodes.append(node)
        sides.append(side)
    within = graph.test(op, *nodes)
    if sides == [0, 0]:
        return within
    return select(graph.test("equal", *sides), within, graph.test(op, *sides))


def _get_sign_of_zero(z: complex) -> float | None:
    return math.copysign(1, z.real) if z.real == 0 else None


def _get_imag(z: complex) -> float:
    return z.imag


def _scale(op: str, operands: Sequence[Operand], dtype: DType) -> Node:
    """A complex product or quotient, in which a real operand stays real."""
    part = graph.get_part_dtype(dtype)
    are_complex = [np.dtype(get_kind(x)).kind == "c" for x in operands]

    def read(operand: Operand, is_complex: bool) -> Node:
        if not is_complex and any(are_complex):
            return convert(operand, part)
        # The compiler is to see that 2j * pi * f * t is imaginary, whatever f is.
        may_vary = isinstance(operand, context.Value) and not all(are_complex)
        if may_vary and (sign := context.decide(context.compute(_get_sign_of_zero, operand))):
            imag = convert(context.compute(_get_imag, operand), part)
            return graph.make_complex(sign * 0.0, imag)
        return convert(operand, dtype)

    return graph.scale(op, *map(read, operands, are_complex))


def call(
    ufunc: np.ufunc,
    operands: Sequence[Operand],
    outs: Sequence[DType | None],
    dtype: Any = None,
    casting: Any = "same_kind",
    rule: composed.Rule | None = None,
) -> tuple[Node, ...]:
    """`outs` has the dtype of each array that a result will be cast to, if there is one.

    `rule` replaces the ufunc's own mathematics, and keeps its promotion.
    """
    _find_rule(ufunc)
    options: dict[str, Any] = {"casting": casting}
    if dtype is not None:
        options["signature"] = (None,) * ufunc.nin + (np.dtype(dtype),) * ufunc.nout
    kinds = tuple(map(get_kind, operands))
    loop = ufunc.resolve_dtypes((*kinds, *outs), **options)
    inputs, name = loop[: ufunc.nin], ufunc.__name__
    if name in _COMPARISONS and all(k is int or np.dtype(k).kind in "iu" for k in kinds):
        if all(kind is int for kind in kinds):
            return (convert(context.compute(ufunc, *operands), BOOL),)
        integers = [np.dtype(np.int64) if x.kind == "O" else x for x in inputs]
        return (_compare_integers(name, operands, integers),)

    if name in ("divide", "multiply") and inputs[0].kind == "c":
        return (_scale(_OPS[name], operands, inputs[0]),)
    nodes = list(map(convert, operands, inputs))
    if inputs[0] == BOOL and name in _BOOLS_AS_BYTES:
        nodes = [node.to(np.uint8) for node in nodes]
    results = (rule or _find_rule(ufunc, loop[-1]))(*nodes)
    results = results if isinstance(results, tuple) else (results,)
    return tuple(map(Node.to, results, loop[ufunc.nin :]))
