"""The transcendental functions of Python floats.

A function returns a float where C's Annex F prescribes the result, and otherwise an mpmath number.
"""

from collections.abc import Callable
from math import copysign, inf, isinf, isnan, nan

import mpmath

mp = mpmath.mp.clone()
mp.prec = 160


def _clamp(x, limit):
    """Every type overflows or underflows well inside the limit, and mpmath is slow beyond it."""
    return max(-limit, min(limit, x))


def _unary(function, zero, low, high, *, domain=(-inf, inf), points=None):
    """`zero`, `low` and `high` are the values at zero (None keeps it) and at the domain's ends."""
    special = {domain[0]: low, domain[1]: high, **(points or {})}

    def apply(x):
        if not domain[0] <= x <= domain[1]:
            return nan
        if x == 0:
            return x if zero is None else zero
        return special[x] if x in special else function(mp.mpf(x))

    return apply


def _logarithm(function):
    return _unary(function, -inf, -inf, inf, domain=(0, inf), points={1: 0.0})


def _is_pole(x):
    return x == -inf or (x < 0 and x.is_integer())


def _tgamma(x):
    if x == 0:
        return copysign(inf, x)
    if isnan(x) or _is_pole(x):
        return nan
    return inf if x > 200 else mp.gamma(x)


def _lgamma(x):
    if isnan(x):
        return nan
    if x in (0, inf) or _is_pole(x):
        return inf
    if x in (1, 2):
        return 0.0
    return mp.loggamma(x) if x > 0 else mp.log(abs(mp.gamma(x)))


def _digamma(x):
    if x == 0:
        return -copysign(inf, x)
    if isnan(x) or _is_pole(x):
        return nan
    if x == inf:
        return inf
    x = mp.mpf(x)
    return mp.digamma(x) if x > 0 else mp.digamma(1 - x) - mp.pi * mp.cospi(x) / mp.sinpi(x)


def _trigamma(x):
    if isnan(x) or x == -inf:
        return nan
    if x == 0 or _is_pole(x):
        return inf
    if x == inf:
        return 0.0
    x = mp.mpf(x)
    return mp.psi(1, x) if x > 0 else (mp.pi / mp.sinpi(x)) ** 2 - mp.psi(1, 1 - x)


def _pow(x, y):
    if y == 0 or x == 1:
        return 1.0
    if isnan(x) or isnan(y):
        return nan
    if isinf(y):
        return 1.0 if x == -1 else inf if (abs(x) > 1) == (y > 0) else 0.0
    sign = copysign(1, x) if y % 2 == 1 and y.is_integer() else 1.0
    if x == 0 or isinf(x):
        return sign * (inf if (x == 0) == (y < 0) else 0.0)
    if x < 0 and not y.is_integer():
        return nan
    return sign * mp.exp(_clamp(y * mp.log(abs(x)), 2000))


def _atan2(x, y):
    if isnan(x) or isnan(y):
        return nan
    sign = copysign(1, x)
    if x == 0 or (isinf(y) and not isinf(x)):
        return sign * (float(mp.pi) if copysign(1, y) < 0 else 0.0)
    if isinf(x) or y == 0:
        quarters = {inf: 1, -inf: 3}.get(y, 2)
        return sign * float(quarters * mp.pi / 4)
    return mp.atan2(x, y)


def _hypot(x, y):
    if isinf(x) or isinf(y):
        return inf
    if isnan(x) or isnan(y):
        return nan
    return abs(x) + abs(y) if x == 0 or y == 0 else mp.hypot(x, y)


def _logaddexp(x, y):
    if isnan(x) or isnan(y):
        return nan
    low, high = sorted((x, y))
    if isinf(high):
        return high
    return high + mp.log1p(mp.exp(_clamp(mp.mpf(low) - high, 2000)))


_HALF_PI = float(mp.pi / 2)

FUNCTIONS: dict[str, Callable] = {
    "exp": _unary(lambda x: mp.exp(_clamp(x, 2000)), 1.0, 0.0, inf),
    "expm1": _unary(lambda x: mp.expm1(_clamp(x, 2000)), None, -1.0, inf),
    "log": _logarithm(mp.log),
    "log2": _logarithm(lambda x: mp.log(x, 2)),
    "log10": _logarithm(mp.log10),
    "log1p": _unary(mp.log1p, None, -inf, inf, domain=(-1, inf)),
    "cbrt": _unary(lambda x: mp.sign(x) * mp.cbrt(abs(x)), None, -inf, inf),
    "sin": _unary(mp.sin, None, nan, nan),
    "cos": _unary(mp.cos, 1.0, nan, nan),
    "tan": _unary(mp.tan, None, nan, nan),
    "asin": _unary(mp.asin, None, -mp.pi / 2, mp.pi / 2, domain=(-1, 1)),
    "acos": _unary(mp.acos, mp.pi / 2, +mp.pi, 0.0, domain=(-1, 1)),
    "atan": _unary(mp.atan, None, -_HALF_PI, _HALF_PI),
    "sinh": _unary(lambda x: mp.sinh(_clamp(x, 2000)), None, -inf, inf),
    "cosh": _unary(lambda x: mp.cosh(_clamp(x, 2000)), 1.0, inf, inf),
    "tanh": _unary(lambda x: mp.tanh(_clamp(x, 2000)), None, -1.0, 1.0),
    "asinh": _unary(mp.asinh, None, -inf, inf),
    "acosh": _unary(mp.acosh, nan, 0.0, inf, domain=(1, inf)),
    "atanh": _unary(mp.atanh, None, -inf, inf, domain=(-1, 1)),
    "erf": _unary(lambda x: mp.erf(_clamp(x, 30)), None, -1.0, 1.0),
    "erfc": _unary(lambda x: mp.erfc(_clamp(x, 30)), 1.0, 2.0, 0.0),
    "tgamma": _tgamma,
    "lgamma": _lgamma,
    "digamma": _digamma,
    "trigamma": _trigamma,
    "pow": _pow,
    "atan2": _atan2,
    "hypot": _hypot,
    "logaddexp": _logaddexp,
}
