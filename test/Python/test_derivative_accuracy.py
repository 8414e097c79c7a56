"""First and second derivatives against mpmath: near 0, at ties, and at the ends of the range."""

import dataclasses
import functools
import itertools
import math
from collections.abc import Callable

import mpmath
import numpy as np
import pytest
from scipy import special

import cwise
import oracle
from cwise._numpy import composed
from harness import assert_close
from harness.compare import difference, report

mp = mpmath.mp.clone()
DTYPES = [np.float32, np.float64]


@dataclasses.dataclass
class Case:
    function: Callable
    exact: Callable
    is_smooth: Callable = lambda *point: True
    order: int = 2
    ulps: float = 16
    # Whether the steps of a difference must shrink with the argument.
    needs_small_steps: bool = True
    # The size of the terms of the derivative by y and then x, where its error is relative to them.
    terms: Callable = lambda *point: 0


def positive(x, *_):
    return x > 0


def within_one(x):
    return abs(x) < 1


def off_origin(*point):
    return any(point)


def between_poles(x):
    return abs(x) < 200 and (x > 0 or not x.is_integer())


def flat_beyond(limit, function):
    """Beyond the limit every derivative underflows, and mpmath is slow."""
    return lambda x: function(x) if abs(x) < limit else mp.zero


def log_sum(base):
    tail = flat_beyond(2000, lambda gap: mp.log(1 + mp.power(base, -gap), base))
    return lambda x, y: max(x, y) + tail(abs(x - y))


def power(x, y):
    return mp.power(x, y) if not x or abs(y * mp.log(abs(x))) < 5000 else mp.nan


def terms_of_pow(x, y):
    """One goes through x^y, and is lost where that underflows."""
    return math.inf if x < 1 and y > 1 and x**y < 1e-37 else 0


def terms_of_atan2(x, y):
    """At a tie they cancel to 0."""
    return 1 / x / x if abs(x) == abs(y) else 0


def within(limit):
    return lambda x: abs(x) < limit


UNARY = {
    "exp": Case(np.exp, mp.exp, within(2000)),
    "exp2": Case(np.exp2, lambda x: 2**x, within(2000)),
    "expm1": Case(np.expm1, mp.expm1, within(2000)),
    "log": Case(np.log, mp.log, positive),
    "log2": Case(np.log2, lambda x: mp.log(x, 2), positive),
    "log10": Case(np.log10, mp.log10, positive),
    "log1p": Case(np.log1p, mp.log1p, lambda x: x > -1),
    "sqrt": Case(np.sqrt, mp.sqrt, positive),
    "cbrt": Case(np.cbrt, lambda x: mp.sign(x) * mp.cbrt(abs(x)), off_origin),
    "square": Case(np.square, lambda x: x * x),
    "reciprocal": Case(np.reciprocal, lambda x: 1 / x, off_origin),
    "sin": Case(np.sin, mp.sin),
    "cos": Case(np.cos, mp.cos),
    "tan": Case(np.tan, mp.tan),
    "asin": Case(np.asin, mp.asin, within_one),
    "acos": Case(np.acos, mp.acos, within_one),
    "atan": Case(np.atan, mp.atan),
    "sinh": Case(np.sinh, mp.sinh, within(2000)),
    "cosh": Case(np.cosh, mp.cosh, within(2000)),
    "tanh": Case(np.tanh, flat_beyond(2000, mp.tanh)),
    "asinh": Case(np.asinh, mp.asinh),
    "acosh": Case(np.acosh, mp.acosh, lambda x: x > 1),
    "atanh": Case(np.atanh, mp.atanh, within_one),
    "erf": Case(special.erf, flat_beyond(30, mp.erf)),
    "erfc": Case(special.erfc, flat_beyond(30, mp.erfc)),
    # It rounds x / sqrt(2), an error that the tails magnify x^2 times.
    "ndtr": Case(special.ndtr, flat_beyond(40, mp.ncdf), ulps=1000),
    "expit": Case(special.expit, flat_beyond(2000, lambda x: 1 / (1 + mp.exp(-x)))),
    # trigamma has no derivative. Between the poles, digamma's error has only an absolute bound.
    "psi": Case(special.psi, mp.digamma, between_poles, order=1, ulps=4),
    "tgamma": Case(special.gamma, mp.gamma, between_poles, order=1, ulps=64),
    "lgamma": Case(special.gammaln, lambda x: mp.loggamma(x).real, between_poles, order=1, ulps=64),
    "deg2rad": Case(np.deg2rad, mp.radians),
    "rad2deg": Case(np.rad2deg, mp.degrees),
    "modf": Case(lambda x: np.modf(x)[0], lambda x: x - int(x), lambda x: x == 0 or x % 1),
    **{
        f"power {y}": Case(lambda x, y=y: x**y, lambda x, y=y: x**y, lambda x, y=y: x or y > 0)
        for y in (-3, -1, 1, 2, 3, 4, 1001)
    },
    **{
        f"power {y}": Case(lambda x, y=y: x**y, lambda x, y=y: x**y, positive)
        for y in (-1 / 32, 2**-20, 0.5, 2.5)
    },
}
BINARY = {
    "mul": Case(np.multiply, lambda x, y: x * y),
    "div": Case(np.divide, lambda x, y: x / y, lambda x, y: y),
    "safe_div": Case(cwise.safe_div, lambda x, y: x / y, lambda x, y: y),
    "squared_diff": Case(cwise.squared_diff, lambda x, y: (x - y) ** 2),
    "pow": Case(np.power, power, positive, terms=terms_of_pow),
    "hypot": Case(np.hypot, mp.hypot, off_origin),
    "atan2": Case(np.atan2, mp.atan2, lambda x, y: x or y > 0, terms=terms_of_atan2),
    "logaddexp": Case(np.logaddexp, log_sum(mp.e), needs_small_steps=False),
    "logaddexp2": Case(np.logaddexp2, log_sum(2), needs_small_steps=False),
    "xlogy": Case(special.xlogy, lambda x, y: x * mp.log(y), lambda x, y: y > 0),
}


def unary_points(dtype):
    """The larger ones have few digits, so that their squares are exact."""
    info = np.finfo(dtype)
    eps, top = float(info.eps), float(info.max)
    near = [0, float(info.smallest_normal) / 8, 1e-30, 1e-8, 1e-4, 0.01, 0.1, 0.25 - eps, 0.25]
    near += [0.3, 0.5 - eps, 0.5, 0.75, 1 - 2**-10, 1 - eps, 1, 1 + eps, 1 + 2**-10, 1.25, 3, 5.25]
    tails = [9.25, 20, 26.25, 34.75, 43, 87, 88.5, 89.25, 128.25, 140, 171.25, 353, 700]
    tails += [709.5, 710.25, 1024.25, 1060, 37 + 32 * eps, 178 + 128 * eps]
    # Where a power of x, from the fourth to the first, is about to leave the range.
    far = [top ** (side * share) for share in (0.2, 0.3, 0.4, 0.6, 0.9) for side in (1, -1)]
    return [(sign * x,) for x in [*near, *tails, *far, top] for sign in (1, -1)]


def binary_points(dtype):
    """Each number meets itself, in a tie, and numbers far larger and smaller."""
    top = float(np.finfo(dtype).max)
    sizes = [top**-0.9, top**-0.4, 2**-20, 0.75, 1, 3, 40, top**0.3, top**0.9]
    numbers = [0, *sizes, -(2**-20), -1, -40]
    return [*itertools.product(numbers, numbers), (top, top), (top, -1)]


def differentiate(case, point, axes):
    """By central differences, in as many digits as it takes for some to survive."""
    scales = [min(abs(x), 1) or mp.ldexp(1, -1100) for x in point]
    steps = [mp.ldexp(scale if case.needs_small_steps else 1, -100) for scale in scales]
    for precision in (448, 896, 1792, 3584, 7168):
        with mp.workprec(precision + max(0, *(mp.mag(x) for x in point if x), 0)):
            terms = []
            for signs in itertools.product((1, -1), repeat=len(axes)):
                moved = list(map(mp.mpf, point))
                for axis, sign in zip(axes, signs, strict=True):
                    moved[axis] += sign * steps[axis]
                terms.append(math.prod(signs) * case.exact(*moved))
            total, size = sum(terms), max(map(abs, terms))
            volume = math.prod(2 * steps[axis] for axis in axes)
            noise = mp.ldexp(size, 80 - precision)
            if not abs(total) <= noise or noise < mp.ldexp(volume, -1100):
                break
    return float(total / volume)


def check(case, points, dtype):
    """Every derivative up to the case's order, wherever the type can hold it."""
    __tracebackhide__ = True
    points = [point for point in np.array(points, dtype).tolist() if case.is_smooth(*point)]
    operands = list(np.array(points, dtype).T)
    every_axes = [
        axes
        for order in range(1, case.order + 1)
        for axes in itertools.product(range(len(operands)), repeat=order)
    ]

    def by(function, axis):
        return cwise.grad(lambda *args: function(*args).sum(), axis)

    @cwise.jit
    def derivatives(*args):
        return [functools.reduce(by, axes, case.function)(*args) for axes in every_axes]

    @functools.cache
    def true_values(axes):
        return np.array([differentiate(case, point, axes) for point in points])

    def judge(axes, got):
        info, expected = np.finfo(dtype), true_values(tuple(sorted(axes)))
        terms = np.array([case.terms(*point) if axes == (1, 0) else 0 for point in points], float)
        fits = np.maximum(np.abs(expected), terms) <= info.max
        assert fits.sum() > len(points) / 3
        return "by " + ", ".join("xy"[axis] for axis in axes), difference(
            got[fits].astype(float),
            expected[fits],
            rtol=case.ulps * float(info.eps),
            atol=case.ulps * (float(info.smallest_subnormal) + float(info.eps) * terms[fits]),
            operands=[x[fits] for x in operands],
        )

    report(judge(*pair) for pair in zip(every_axes, derivatives(*operands), strict=True))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", UNARY)
def test_unary(name, dtype):
    check(UNARY[name], unary_points(dtype), dtype)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", BINARY)
def test_binary(name, dtype):
    check(BINARY[name], binary_points(dtype), dtype)


def test_every_curved_function_has_a_case():
    piecewise_linear = {"bitwise_count", "conjugate", "divmod", "fmax", "fmin", "frexp"}
    piecewise_linear |= {"heaviside", "isfinite", "isinf", "isnan", "ldexp", "nextafter"}
    piecewise_linear |= {"positive", "rint", "spacing"}
    other_names = {"degrees", "radians", "power", "float_power", "gamma", "gammaln"}
    names = {*oracle.TRANSCENDENTAL, *composed.NUMPY, *composed.SCIPY} - {"digamma", "trigamma"}
    assert names - piecewise_linear - other_names <= {*UNARY, *BINARY}


@pytest.mark.parametrize("dtype", DTYPES)
def test_pow_where_the_power_leaves_the_range_but_its_derivative_does_not(dtype):
    info = np.finfo(dtype)
    least, top = math.log(info.smallest_subnormal), math.log(info.max)
    bases = [float(info.smallest_subnormal), 1e-30, 0.5, 1 - 2**-16, 1 + 2**-16, 1.5, 1e30]
    logs = [least - 8, least - 1, least + 5, -top, top - 1, top + 0.5, top + 8]
    points = [(x, log / math.log(x) + lower) for x in bases for log in logs for lower in (0, 1)]
    check(Case(np.power, power, order=1), points, dtype)


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_cotangent_brings_a_derivative_back_into_range(dtype):
    info = np.finfo(dtype)
    ones, tiny = np.ones(2, dtype), np.full(2, info.smallest_normal / 1024, dtype)
    exponents = np.array([info.maxexp + 20, info.minexp - 60], np.int32)
    cotangents = np.array([2.0**-30, 2.0**70], dtype)
    [got] = cwise.vjp(np.ldexp)(ones, exponents, cotangents)
    assert_close(got, [2.0 ** (info.maxexp - 10), 2.0 ** (info.minexp + 10)], rtol=0)

    for function, expected in [
        (np.log, 1),
        (np.log2, 1 / math.log(2)),
        (np.log10, 1 / math.log(10)),
        (lambda x: x / tiny, 1),
        (lambda x: cwise.safe_div(x, tiny), 1),
        (lambda x: np.frexp(x)[0], 0.5),
    ]:
        # The cotangent is subnormal, and so has ten bits fewer.
        assert_close(*cwise.vjp(function)(tiny, tiny), [expected] * 2, rtol=2048 * float(info.eps))
