"""Elementwise functions for arrays of any kind, inside a jitted function or not."""

import contextvars
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from ._arguments import Options, Role
from ._jit import Jitted
from ._numpy import catalog, standard
from ._numpy.number import is_stand_in
from ._numpy.tracer import as_tracer, deliver, get_operand
from ._numpy.ufuncs import promote
from ._trace import context, graph

Elementwise = Callable[..., Any]
_RULES: dict[str, Elementwise] = {}


def _read_sequence(value: Any) -> Any:
    return np.asarray(value) if isinstance(value, list | tuple) else value


def _publish(name: str, rule: Elementwise, summary: str) -> Elementwise:
    """`rule` is for stand-ins. Arrays reach it through a jitted function."""
    jitted = Jitted(functools.partial(_apply, name), Options(Role.RULE, standard_name=name))

    def function(*args: Any, **kwargs: Any) -> Any:
        args = tuple(map(_read_sequence, args))
        kwargs = {key: x if key == "out" else _read_sequence(x) for key, x in kwargs.items()}
        if any(map(is_stand_in, (*args, *kwargs.values()))):
            return jitted._invoke(args, kwargs)
        # Constants give a constant, even while a caller is being traced.
        return contextvars.Context().run(jitted, *args, **kwargs)

    _RULES[name] = rule
    catalog.register_elementwise(function)
    function.__name__ = function.__qualname__ = name
    function.__module__, function.__doc__ = "cwise", summary
    return function


def _apply(name: str, /, *args: Any, **kwargs: Any) -> Any:
    """By name, so that it pickles."""
    return _RULES[name](*args, **kwargs)


def _from_numpy(name: str) -> Elementwise:
    return _publish(name, getattr(np, name), f"As `numpy.{name}`, compiled.")


def _real(op: str, summary: str) -> Elementwise:
    def rule(x: Any, /) -> Any:
        node = as_tracer(x).read()
        return deliver(graph.apply(op, node if graph.is_inexact(node.dtype) else node.to(float)))

    return _publish(op, rule, summary)


def _convert(x: Any, y: Any) -> list[graph.Node]:
    operands = get_operand(x), get_operand(y)
    dtype = promote(*operands)
    if dtype == graph.BOOL:
        raise TypeError("expected integers or floats, not bools")
    return [graph.convert(operand, dtype) for operand in operands]


def _binary(op: str, summary: str) -> Elementwise:
    return _publish(op, lambda x, y, /: deliver(graph.apply(op, *_convert(x, y))), summary)


def _check_tolerance(tolerance: float) -> float:
    if not tolerance >= 0:
        raise ValueError(f"the tolerance must be neither negative nor NaN, but is {tolerance}")
    return tolerance


def _approx_equal(x: Any, y: Any, /, tolerance: Any = 1e-5) -> Any:
    # Not the op, whose tolerance is a constant.
    first, second = (a if graph.is_inexact(a.dtype) else a.to(float) for a in _convert(x, y))
    limit = get_operand(tolerance)
    if not isinstance(limit, graph.Node):
        limit = context.compute(_check_tolerance, limit)
    distance = graph.apply("abs", first - second)
    return deliver(distance <= graph.convert(limit, distance.dtype))


# The elementwise functions of the Array API standard, and `angle`, `cbrt` and `fmod`.
abs = _from_numpy("abs")
acos = _from_numpy("acos")
acosh = _from_numpy("acosh")
add = _from_numpy("add")
angle = _from_numpy("angle")
asin = _from_numpy("asin")
asinh = _from_numpy("asinh")
atan = _from_numpy("atan")
atan2 = _from_numpy("atan2")
atanh = _from_numpy("atanh")
bitwise_and = _from_numpy("bitwise_and")
bitwise_invert = _from_numpy("bitwise_invert")
bitwise_left_shift = _from_numpy("bitwise_left_shift")
bitwise_or = _from_numpy("bitwise_or")
bitwise_right_shift = _from_numpy("bitwise_right_shift")
bitwise_xor = _from_numpy("bitwise_xor")
cbrt = _from_numpy("cbrt")
ceil = _from_numpy("ceil")
conj = _from_numpy("conj")
copysign = _from_numpy("copysign")
cos = _from_numpy("cos")
cosh = _from_numpy("cosh")
divide = _from_numpy("divide")
equal = _from_numpy("equal")
exp = _from_numpy("exp")
expm1 = _from_numpy("expm1")
floor = _from_numpy("floor")
floor_divide = _from_numpy("floor_divide")
fmod = _from_numpy("fmod")
greater = _from_numpy("greater")
greater_equal = _from_numpy("greater_equal")
hypot = _from_numpy("hypot")
imag = _from_numpy("imag")
isfinite = _from_numpy("isfinite")
isinf = _from_numpy("isinf")
isnan = _from_numpy("isnan")
less = _from_numpy("less")
less_equal = _from_numpy("less_equal")
log = _from_numpy("log")
log10 = _from_numpy("log10")
log1p = _from_numpy("log1p")
log2 = _from_numpy("log2")
logaddexp = _from_numpy("logaddexp")
logical_and = _from_numpy("logical_and")
logical_not = _from_numpy("logical_not")
logical_or = _from_numpy("logical_or")
logical_xor = _from_numpy("logical_xor")
maximum = _from_numpy("maximum")
minimum = _from_numpy("minimum")
multiply = _from_numpy("multiply")
negative = _from_numpy("negative")
not_equal = _from_numpy("not_equal")
positive = _from_numpy("positive")
real = _from_numpy("real")
reciprocal = _from_numpy("reciprocal")
remainder = _from_numpy("remainder")
round = _from_numpy("round")
sign = _from_numpy("sign")
signbit = _from_numpy("signbit")
sin = _from_numpy("sin")
sinh = _from_numpy("sinh")
sqrt = _from_numpy("sqrt")
square = _from_numpy("square")
subtract = _from_numpy("subtract")
tan = _from_numpy("tan")
tanh = _from_numpy("tanh")
trunc = _from_numpy("trunc")
clip = _publish("clip", standard.clip, "`clip(x, min=None, max=None)`: x, held within the bounds.")
nextafter = _publish("nextafter", standard.nextafter, "The neighbour of x in the direction of y.")
pow = _publish("pow", standard.pow, "x to the power of y, with C's special values.")

digamma = _real("digamma", "The derivative of `lgamma`.")
erf = _real("erf", "The error function.")
erfc = _real("erfc", "`1 - erf(x)`, accurate for large x.")
lgamma = _real("lgamma", "The logarithm of the gamma function's magnitude.")
tgamma = _real("tgamma", "The gamma function.")
trigamma = _real("trigamma", "The derivative of `digamma`.")
rsqrt = _real("rsqrt", "`1 / sqrt(x)`, with both roundings.")
abs_max = _binary("abs_max", "The operand of greater magnitude, y on a tie.")
abs_min = _binary("abs_min", "The operand of lesser magnitude, y on a tie.")
safe_div = _binary("safe_div", "`x / y`, or 0 where y is 0. Integers truncate.")
squared_diff = _binary("squared_diff", "The square of the rounded `x - y`.")
trunc_div = _binary("trunc_div", "`x / y`, rounded towards zero.")
approx_equal = _publish(
    "approx_equal", _approx_equal, "`abs(x - y) <= tolerance`, by default 1e-5."
)

# fmt: off
__all__ = [
    "abs", "abs_max", "abs_min", "acos", "acosh", "add", "angle", "approx_equal", "asin", "asinh",
    "atan", "atan2", "atanh", "bitwise_and", "bitwise_invert", "bitwise_left_shift", "bitwise_or",
    "bitwise_right_shift", "bitwise_xor", "cbrt", "ceil", "clip", "conj", "copysign", "cos", "cosh",
    "digamma", "divide", "equal", "erf", "erfc", "exp", "expm1", "floor", "floor_divide", "fmod",
    "greater", "greater_equal", "hypot", "imag", "isfinite", "isinf", "isnan", "less", "less_equal",
    "lgamma", "log", "log10", "log1p", "log2", "logaddexp", "logical_and", "logical_not",
    "logical_or", "logical_xor", "maximum", "minimum", "multiply", "negative", "nextafter",
    "not_equal", "positive", "pow", "real", "reciprocal", "remainder", "round", "rsqrt", "safe_div",
    "sign", "signbit", "sin", "sinh", "sqrt", "square", "squared_diff", "subtract", "tan", "tanh",
    "tgamma", "trigamma", "trunc", "trunc_div",
]
# fmt: on
