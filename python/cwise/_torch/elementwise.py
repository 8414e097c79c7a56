"""ATen's elementwise ops, with PyTorch's promotion and rounding."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from .._trace import context, graph
from .._trace.graph import BOOL, DType, Node, Operand, apply, select
from .rules import RULES, Call, cast, fail_where, is_narrow, promote, require_fit, rule, widen

Formula = Callable[..., Node]


def _read(operand: Operand, dtype: DType) -> Node:
    return cast(operand, dtype).to(widen(dtype))


def _read_unrounded(operand: Operand, dtype: DType) -> Node:
    """A number, or a tensor of rank 0, keeps the digits of a float32 beside a narrow float."""
    is_number = not isinstance(operand, Node) or not operand.shape
    return cast(operand, widen(dtype)) if is_number and is_narrow(dtype) else _read(operand, dtype)


def _compute(formula: Formula, call: Call, *operands: Operand) -> Node:
    return formula(*(_read(x, call.dtype) for x in operands)).to(call.dtype)


def _ignore_nan(op: str, x: Node, y: Node) -> Node:
    return select(x.equals(x), select(y.equals(y), apply(op, x, y), x), y)


def _sign(x: Node) -> Node:
    return apply("sign", x) if x.is_complex else (x > 0).to(x.dtype) - (x < 0).to(x.dtype)


_SAME_NAMES = """acos acosh asin asinh atan atan2 atanh ceil copysign cos cosh digamma erf erfc exp
    expm1 floor gcd hypot lcm lgamma log log10 log1p log2 logaddexp maximum minimum neg rsqrt sin
    sinh sqrt tan tanh trunc bitwise_and bitwise_or bitwise_xor"""
_OTHER_NAMES = {
    "round.default": "round_even",
    "_conj_physical": "conj",
    **dict.fromkeys(("bitwise_left_shift", "__lshift__"), "shift_left"),
    **dict.fromkeys(("bitwise_right_shift", "__rshift__"), "shift_right"),
}
_FORMULAS: dict[str, Formula] = {
    **{name: functools.partial(apply, name) for name in _SAME_NAMES.split()},
    **{name: functools.partial(apply, op) for name, op in _OTHER_NAMES.items()},
    "exp2": lambda x: apply("pow", 2, x),
    "fmax": functools.partial(_ignore_nan, "maximum"),
    "fmin": functools.partial(_ignore_nan, "minimum"),
    "reciprocal": lambda x: 1 / x,
    "relu": lambda x: select(x < 0, 0, x),
    "sgn": _sign,
    "sigmoid": lambda x: 1 / (apply("exp", -x) + 1),
    "sign": _sign,
}
RULES |= {name: functools.partial(_compute, formula) for name, formula in _FORMULAS.items()}


@rule("abs")
def _abs(call: Call, x: Node) -> Node:
    return x if x.dtype == BOOL else abs(x)


@rule("angle")
def _angle(call: Call, x: Node) -> Node:
    if x.is_complex:
        return apply("angle", x)
    return _compute(lambda x: select(x < 0, np.pi, select(x >= 0, 0, x)), call, x)


@rule("bitwise_not")
def _invert(call: Call, x: Node) -> Node:
    return ~x


@rule("complex")
def _complex(call: Call, real: Node, imag: Node) -> Node:
    return graph.make_complex(real, imag)


@rule("nextafter")
def _nextafter(call: Call, x: Node, y: Node) -> Node:
    return apply("nextafter", cast(x, call.dtype), cast(y, call.dtype))


def _add(op: str, call: Call, x: Operand, y: Operand, alpha: Operand = 1) -> Node:
    read = _read if call.is_on_cpu else _read_unrounded
    term = read(y, call.dtype)
    if alpha != 1:
        term *= read(require_fit(alpha, call.dtype), call.dtype)
    return apply(op, read(x, call.dtype), term).to(call.dtype)


RULES |= {op: functools.partial(_add, op) for op in ("add", "sub")}


@rule("rsub")
def _subtract_from(call: Call, x: Node, y: Operand, alpha: Operand = 1) -> Node:
    return _add("sub", call, y, x, alpha)


def _scale(op: str, call: Call, x: Operand, y: Operand) -> Node:
    read_first = _read if call.is_on_cpu else _read_unrounded
    return apply(op, read_first(x, call.dtype), _read_unrounded(y, call.dtype)).to(call.dtype)


RULES["mul"] = functools.partial(_scale, "mul")


def _divide_whole(op: str, call: Call, x: Operand, y: Operand) -> Node:
    """A rounded quotient or a remainder. On the CPU, an integer one by 0 is an error."""
    if is_narrow(call.dtype) and op.endswith("div"):
        raise context.unsupported("a rounded quotient of narrow floats")
    divisor = _read(y, call.dtype)
    result = apply(op, _read(x, call.dtype), divisor).to(call.dtype)
    is_safe = isinstance(y, int) and y % 256**call.dtype.itemsize != 0
    if graph.is_float(call.dtype) or is_safe or not call.is_on_cpu:
        return result
    return fail_where(call, divisor.equals(0), result)


_WHOLE_DIVISIONS = {"floor_divide": "floor_div", "fmod": "mod", "remainder": "floor_mod"}
RULES |= {name: functools.partial(_divide_whole, op) for name, op in _WHOLE_DIVISIONS.items()}


@rule("div")
def _divide(call: Call, x: Operand, y: Operand, rounding_mode: str | None = None) -> Node:
    if rounding_mode is None:
        return _scale("div", call, x, y)
    return _divide_whole(f"{rounding_mode}_div", call, x, y)


# PyTorch computes these powers of a tensor in just these ways.
_POWERS: dict[Any, Formula] = {
    0: lambda x: graph.stretch(graph.convert(1, x.dtype), x.shape),
    1: lambda x: x,
    2: lambda x: x * x,
    3: lambda x: x * x * x,
    0.5: lambda x: apply("sqrt", x),
    -0.5: lambda x: apply("rsqrt", x),
    -1: lambda x: 1 / x,
    -2: lambda x: 1 / (x * x),
}


@rule("pow")
def _power(call: Call, x: Operand, y: Operand) -> Node:
    is_by_number = not isinstance(y, Node)
    if is_by_number and not graph.is_inexact(call.dtype) and context.fix(y) < 0:
        raise context.unsupported("a negative power of integers")
    if y in _POWERS:
        return _compute(_POWERS[y], call, x)
    if call.dtype.kind == "c":
        raise context.unsupported("a complex power, for which PyTorch has other special cases")
    return _compute(functools.partial(apply, "pow"), call, x, y)


def _bound(op: str, call: Call, x: Node, limit: Operand | None) -> Node:
    if limit is None:
        return x
    require_fit(limit, call.dtype)
    if isinstance(limit, Node | context.Value) or limit != limit:
        return _compute(functools.partial(apply, op), call, x, limit)
    # Only `x` can be NaN, so one comparison does.
    test = "less" if op == "maximum" else "greater"
    return _compute(lambda x, y: select(graph.test(test, x, y), y, x), call, x, limit)


RULES["clamp_min"] = functools.partial(_bound, "maximum")
RULES["clamp_max"] = functools.partial(_bound, "minimum")


@rule("clamp")
def _clamp(call: Call, x: Node, min: Operand | None = None, max: Operand | None = None) -> Node:
    return _bound("minimum", call, _bound("maximum", call, x, min), max)


@rule("where.self")
def _where(call: Call, condition: Node, x: Operand, y: Operand) -> Node:
    return select(condition.to(BOOL), cast(x, call.dtype), cast(y, call.dtype))


@rule("masked_fill")
def _masked_fill(call: Call, x: Node, mask: Node, value: Operand) -> Node:
    return _where(call, mask, require_fit(value, call.dtype), x)


@rule("_to_copy prims.convert_element_type clone lift_fresh_copy")
def _convert(call: Call, x: Node, *_: Any, pin_memory: Any = None, **options: Any) -> Node:
    if pin_memory:
        raise context.unsupported("pinned memory")
    return cast(x, call.dtype)


def _compare(op: str, call: Call, x: Operand, y: Operand) -> Node:
    dtype = promote(x, y)
    return graph.test(op, cast(x, dtype), cast(y, dtype))


def _combine_truths(op: str, call: Call, *operands: Node) -> Node:
    return graph.test(op, *(x.to(BOOL) for x in operands))


def _classify(op: str, call: Call, x: Node) -> Node:
    return graph.test(op, x if graph.is_inexact(x.dtype) else x.to(np.float32))


_COMPARISONS = {"eq": "equal", "ne": "not_equal", "lt": "less", "le": "less_equal"}
_COMPARISONS |= {"gt": "greater", "ge": "greater_equal"}
_CLASSES = {"isinf": "is_inf", "isnan": "is_nan", "signbit": "signbit"}
_TRUTHS = ("logical_and", "logical_not", "logical_or", "logical_xor")
RULES |= {name: functools.partial(_compare, op) for name, op in _COMPARISONS.items()}
RULES |= {name: functools.partial(_classify, op) for name, op in _CLASSES.items()}
RULES |= {op: functools.partial(_combine_truths, op) for op in _TRUTHS}
