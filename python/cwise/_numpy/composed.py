"""The ufuncs that have no op of their own. Operands already have the dtypes of NumPy's loop."""

import functools
import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from .._trace import context, graph
from .._trace.graph import Node, Op, apply, constant, is_float, select, stretch, test

Rule = Callable[..., Any]


def _in_float32(rule: Rule) -> Rule:
    """NumPy's loops for narrow floats round only once."""

    def widened(*operands: Node) -> Node:
        dtype = operands[0].dtype
        wide = np.float32 if dtype.itemsize < 4 else dtype
        result: Node = rule(*(x.to(wide) for x in operands))
        return result.to(dtype)

    return widened


def _scale(ufunc: np.ufunc) -> Rule:
    return _in_float32(lambda x: x * constant(ufunc(x.dtype.type(1))))


def _float_test(op: str, of_integers: bool) -> Rule:
    return lambda x: (
        test(op, x) if graph.is_inexact(x.dtype) else stretch(constant(of_integers), x.shape)
    )


def _round(x: Node) -> Node:
    if not x.is_complex:
        return apply("round_even", x)
    return graph.make_complex(*(_round(apply(part, x)) for part in ("real", "imag")))


def _ignoring_nan(op: str) -> Rule:
    def rule(x: Node, y: Node) -> Node:
        if not is_float(x.dtype):
            return apply(op, x, y)
        return select(test("is_nan", x), y, select(test("is_nan", y), x, apply(op, x, y)))

    return rule


_MAX_MULTIPLIED = 99
# NumPy takes these exponents exactly, when they are scalars.
_EXACT_POWERS: dict[float, Rule] = {
    2: lambda x: apply("square", x),
    0.5: lambda x: apply("sqrt", x),
    -1: lambda x: 1 / x,
    1: lambda x: x,
}


def power(x: Node, y: Node) -> Node:
    result = apply("pow", x, y)
    if y.shape or not is_float(x.dtype):
        return result
    if y.op is Op.CONSTANT:
        exponent = float(y.attribute)
        # Two roundings stay within the error bound of `pow`, at a fraction of its cost.
        if exponent == 3 and x.dtype.itemsize >= 4:
            return x * x * x
        return _EXACT_POWERS[exponent](x) if exponent in _EXACT_POWERS else result
    if y.op is Op.SCALAR:
        for exponent, rule in _EXACT_POWERS.items():
            result = select(y.equals(exponent), rule(x), result)
    return result


def _multiply_out(z: Node, count: int) -> Node:
    if count < 0:
        return 1 / _multiply_out(z, -count)
    if count == 1:
        return z
    even = _multiply_out(apply("square", z), count // 2)
    return even * z if count % 2 else even


def _complex_power(x: Node, y: Node) -> Node:
    """As in NumPy, a small whole exponent means products, which are exact on whole parts."""
    exponent = complex(y.attribute) if y.op is Op.CONSTANT and not y.shape else 0
    if exponent == 0.5:
        return apply("sqrt", x)
    if exponent != 0 and exponent in range(-_MAX_MULTIPLIED, _MAX_MULTIPLIED + 1):
        return _multiply_out(x, int(exponent.real))
    return apply("pow", x, y)


def _numpy_power(x: Node, y: Node) -> Node:
    if x.is_complex:
        return _complex_power(x, y)
    if y.dtype.kind == "i":
        if y.op is Op.CONSTANT:
            _require_natural(y.attribute.min())
        elif y.op is Op.SCALAR and y.attribute.function:
            context.check(_require_natural, y.attribute)
        else:
            context.current().has_integer_exponent = True
    return power(x, y)


def scalar_power(x: Node, y: Node) -> Node:
    """NumPy's scalars take no square root for a power of 1/2."""
    is_special = is_float(x.dtype) and (y.op is not Op.CONSTANT or float(y.attribute) == 0.5)
    return apply("pow", x, y) if is_special else _numpy_power(x, y)


def _require_natural(exponent: int) -> None:
    if exponent < 0:
        raise ValueError("Integers to negative integer powers are not allowed.")


def _logaddexp2(x: Node, y: Node) -> Node:
    # Spelt without abs, whose kink would spoil the derivatives at a tie.
    larger, smaller = select(x >= y, x, y), select(x >= y, y, x)
    # Dividing by the same function's log(2) makes the tail exactly 1 there.
    log_two = apply("log1p", constant(x.dtype.type(1)))
    tail = apply("log1p", apply("pow", 2, smaller - larger)) / log_two
    # Equal infinities have no difference. The mean gives each side half the gradient.
    return select(x.equals(y) & test("is_inf", x), x * 0.5 + y * 0.5, larger + tail)


def _heaviside(x: Node, at_zero: Node) -> Node:
    return select(test("is_nan", x), x, select(x.equals(0), at_zero, (x > 0).to(x.dtype)))


def _modf(x: Node) -> tuple[Node, Node]:
    whole = apply("trunc", x)
    # Unlike copysign, a negation gives a zero its sign and keeps its slope.
    fraction = select(test("signbit", x), -(whole - x), x - whole)
    return select(test("is_inf", x), apply("copysign", 0, x), fraction), whole


def _nextafter(x: Node, y: Node) -> Node:
    # Between zeros NumPy's float16 stays at x, where C goes to y.
    result = apply("nextafter", x, y)
    return select(x.equals(y), x, result) if x.dtype == np.float16 else result


def _spacing(x: Node) -> Node:
    if graph.is_extension_float(x.dtype):
        # The type may have no infinity to step towards, and past the largest number it overflows.
        largest = apply("copysign", constant(sys.modules["ml_dtypes"].finfo(x.dtype).max), x)
        step = select(test("equal", x, largest), x + x, apply("nextafter", x, largest) - x)
        return select(test("is_inf", x), math.nan, step)
    # For float16, NumPy steps upwards from negative numbers too.
    sign = x.dtype.type(1 if x.dtype == np.float16 else -1)
    away = select(x < 0, constant(sign * x.dtype.type(math.inf)), math.inf)
    return select(test("is_inf", x), math.nan, apply("nextafter", x, away) - x)


def _frexp(x: Node) -> tuple[Node, Node]:
    # An 8-bit float cannot hold every exponent.
    x = x.to(np.float32) if x.dtype.itemsize == 1 else x
    below = apply("logb", x)
    exponent = select(test("is_finite", below), below + 1, 0)
    return apply("scalb", x, -exponent), exponent


def _bitwise_count(x: Node) -> Node:
    # Unsigned, so that the lowest integer has a magnitude too.
    bits = abs(x).to(f"u{x.dtype.itemsize}")
    width = 8 * x.dtype.itemsize
    # Adds neighbouring fields of 1, 2, 4, ... bits.
    for field in (1 << level for level in range(width.bit_length() - 1)):
        mask = (2**width - 1) // (2**field + 1)
        bits = (bits & mask) + ((bits >> field) & mask)
    return bits.to(np.uint8)


# Taylor's coefficients of x, x^3, x^5, ... in expit(x). Below 1/4, five serve float32.
_EXPIT_SERIES = (
    *(1 / 4, -1 / 48, 1 / 480, -17 / 80640, 31 / 1451520, -691 / 319334400),
    *(5461 / 24908083200, -929569 / 41845579776000, 3202291 / 1422749712384000),
)


def _expit(x: Node) -> Node:
    # The exponential never overflows this way, but the second derivative cancels near 0.
    small = apply("exp", -abs(x))
    *lower, highest = _EXPIT_SERIES if x.dtype == np.float64 else _EXPIT_SERIES[:5]
    is_near = abs(x) < 0.25
    near = select(is_near, x, 0)
    square = near * near
    series = constant(x.dtype.type(highest))
    for coefficient in reversed(lower):
        series = series * square + coefficient
    return select(is_near, series * near + 0.5, select(x < 0, small, 1) / (small + 1))


def _xlogy(x: Node, y: Node) -> Node:
    log = apply("log", y)
    # The product carries the gradient for x, and adding 0 clears the sign of its zero.
    at_zero = select(test("is_finite", log), x * log + 0, 0)
    return select(x.equals(0) & ~test("is_nan", y), at_zero, x * log)


NUMPY: dict[str, Rule] = {
    "bitwise_count": _bitwise_count,
    "conjugate": lambda x: apply("conj", x) if x.is_complex else x,
    "deg2rad": _scale(np.deg2rad),
    "degrees": _scale(np.degrees),
    "divmod": lambda x, y: (apply("floor_div", x, y), apply("floor_mod", x, y)),
    "exp2": functools.partial(apply, "pow", 2),
    "float_power": functools.partial(apply, "pow"),
    "fmax": _ignoring_nan("maximum"),
    "fmin": _ignoring_nan("minimum"),
    "frexp": _frexp,
    "heaviside": _heaviside,
    "isfinite": _float_test("is_finite", True),
    "isinf": _float_test("is_inf", False),
    "isnan": _float_test("is_nan", False),
    "ldexp": _in_float32(functools.partial(apply, "scalb")),
    "logaddexp2": _in_float32(_logaddexp2),
    "modf": _modf,
    "nextafter": _nextafter,
    "positive": lambda x: x,
    "power": _numpy_power,
    "rad2deg": _scale(np.rad2deg),
    "radians": _scale(np.radians),
    "reciprocal": lambda x: 1 / x,
    "rint": _round,
    "spacing": _spacing,
}

SCIPY: dict[str, Rule] = {
    "erf": functools.partial(apply, "erf"),
    "erfc": functools.partial(apply, "erfc"),
    "expit": _expit,
    "gamma": functools.partial(apply, "tgamma"),
    "gammaln": lambda x: select(test("is_inf", x), x, apply("lgamma", x)),
    "ndtr": lambda x: apply("erfc", x * -math.sqrt(0.5)) * 0.5,
    "psi": functools.partial(apply, "digamma"),
    "xlogy": _xlogy,
}
