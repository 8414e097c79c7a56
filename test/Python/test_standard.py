"""`cwise.NAME` against the special cases of the Array API standard, revision 2024.12.

Each function here says what the standard prescribes for Python floats, or None where it has no
special case. None of them calls NumPy, whose shortcuts are what is being tested for.
"""

import itertools
import math
import operator
from math import copysign, inf, isfinite, isinf, isnan, nan, pi

import numpy as np
import pytest

import cwise
from oracle.elements import BYTE_FLOATS, DTYPES, FLOATS
from support import assert_matches

# Exact in every float type.
MAGNITUDES = [0.0, 0.25, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, inf, nan]
POINTS = [*MAGNITUDES, *(-x for x in MAGNITUDES)]


class About(float):
    """The standard asks for an approximation to this."""


class Exactly(float):
    """The sign counts, even of a NaN."""


def table(cases=(), *, odd=False, domain=(-inf, inf)):
    """A unary function, which is NaN outside its domain. An odd one keeps the sign of zero."""

    def prescribe(x):
        if not domain[0] <= x <= domain[1]:
            return nan
        if odd:
            return x if x == 0 else mirror(dict(cases).get(abs(x)), x)
        return dict(cases).get(x)

    return prescribe


def mirror(value, sign):
    return None if value is None else type(value)(copysign(value, sign))


def sign_of(x, y):
    return copysign(1, x) * copysign(1, y)


def rounding(to_int):
    return lambda x: copysign(to_int(x), x) if isfinite(x) else x


def unless_nan(function):
    return lambda *operands: nan if any(map(isnan, operands)) else function(*operands)


@unless_nan
def atan2(y, x):
    if y == 0 or (isinf(x) and isfinite(y)):
        return mirror(0.0 if copysign(1, x) > 0 else About(pi), y)
    if isinf(y) and isinf(x):
        return mirror(About(pi / 4 if x > 0 else 3 * pi / 4), y)
    return mirror(About(pi / 2), y) if isinf(y) or x == 0 else None


@unless_nan
def divide(x, y):
    if (isinf(x) and isinf(y)) or x == y == 0:
        return nan
    if isinf(x) or y == 0:
        return sign_of(x, y) * inf
    return sign_of(x, y) * 0.0 if x == 0 or isinf(y) else About(x / y)


@unless_nan
def floor_divide(x, y):
    # Beside an infinity the standard allows Python's results, which go with its remainders.
    return divide(x, y) if y == 0 else x // y


@unless_nan
def remainder(x, y):
    return nan if y == 0 else x % y


def hypot(x, y):
    if isinf(x) or isinf(y):
        return inf
    return abs(x) + abs(y) if x == 0 or y == 0 or isnan(x + y) else None


@unless_nan
def nextafter(x, y):
    return y if x == y else None


def power(x, y):
    if y == 0 or x == 1:
        return None if isnan(y) else 1.0
    if isnan(x) or isnan(y):
        return nan
    if isinf(y):
        return 1.0 if abs(x) == 1 else inf if (abs(x) > 1) == (y > 0) else 0.0
    if x == 0 or isinf(x):
        magnitude = inf if isinf(x) == (y > 0) else 0.0
        return copysign(magnitude, x) if y % 2 == 1 else magnitude
    return nan if x < 0 and y % 1 else About(x**y)


def extremum(choose):
    # The order of the two zeros is free.
    return unless_nan(lambda x, y: None if x == y == 0 else choose(x, y))


LOGARITHM = table({0: -inf, 1: 0.0, inf: inf}, domain=(0, inf))
UNARY = {
    "abs": abs,
    "acos": table({1: 0.0}, domain=(-1, 1)),
    "acosh": table({1: 0.0, inf: inf}, domain=(1, inf)),
    "asin": table(odd=True, domain=(-1, 1)),
    "asinh": table({inf: inf}, odd=True),
    "atan": table({inf: About(pi / 2)}, odd=True),
    "atanh": table({1: inf}, odd=True, domain=(-1, 1)),
    "ceil": rounding(math.ceil),
    "conj": operator.pos,
    "cos": table({0: 1.0, inf: nan, -inf: nan}),
    "cosh": table({0: 1.0, inf: inf, -inf: inf}),
    "exp": table({0: 1.0, inf: inf, -inf: 0.0}),
    "expm1": lambda x: x if x == 0 else table({inf: inf, -inf: -1.0})(x),
    "floor": rounding(math.floor),
    "imag": lambda x: 0.0,
    "isfinite": isfinite,
    "isinf": isinf,
    "isnan": isnan,
    "log": LOGARITHM,
    "log10": LOGARITHM,
    "log1p": lambda x: x if x == 0 else table({-1: -inf, inf: inf}, domain=(-1, inf))(x),
    "log2": LOGARITHM,
    "logical_not": operator.not_,
    "negative": operator.neg,
    "positive": operator.pos,
    "real": operator.pos,
    "reciprocal": lambda x: divide(1.0, x),
    "round": rounding(round),
    "sign": unless_nan(lambda x: float((x > 0) - (x < 0))),
    "signbit": lambda x: copysign(1, x) < 0,
    "sin": table({inf: nan}, odd=True),
    "sinh": table({inf: inf}, odd=True),
    "sqrt": lambda x: x if x == 0 else table({inf: inf}, domain=(0, inf))(x),
    "square": lambda x: x * x,
    "tan": table({inf: nan}, odd=True),
    "tanh": table({inf: 1.0}, odd=True),
    "trunc": rounding(math.trunc),
}
BINARY = {
    "add": operator.add,
    "atan2": atan2,
    "copysign": lambda x, y: Exactly(copysign(x, y)),
    "divide": divide,
    "equal": operator.eq,
    "floor_divide": floor_divide,
    "greater": operator.gt,
    "greater_equal": operator.ge,
    "hypot": hypot,
    "less": operator.lt,
    "less_equal": operator.le,
    "logaddexp": unless_nan(lambda x, y: inf if inf in (x, y) else None),
    "logical_and": lambda x, y: bool(x and y),
    "logical_or": lambda x, y: bool(x or y),
    "logical_xor": lambda x, y: bool(x) != bool(y),
    "maximum": extremum(max),
    "minimum": extremum(min),
    "multiply": operator.mul,
    "nextafter": nextafter,
    "not_equal": operator.ne,
    "pow": power,
    "remainder": remainder,
    "subtract": operator.sub,
}


# An 8-bit float cannot hold the cases' values. test_byte_floats.py has those.
every_float = pytest.mark.parametrize("element", [x for x in FLOATS if x not in BYTE_FLOATS])


def conforms(got, wanted, element):
    if isinstance(wanted, About):
        return math.isclose(got, wanted, rel_tol=4 * float(np.spacing(DTYPES[element].type(1))))
    has_sign = copysign(1, got) == copysign(1, wanted)
    if isnan(wanted):
        return isnan(got) and (has_sign or not isinstance(wanted, Exactly))
    return got == wanted and has_sign


def assert_conforms(results, prescribe, cases, element):
    __tracebackhide__ = True
    results = np.ravel(results)
    wanted = [prescribe(*case) for case in cases]
    assert results.dtype == (bool if isinstance(wanted[0], bool) else DTYPES[element])
    rows = zip(cases, map(float, results), wanted, strict=True)
    assert not [row for row in rows if row[2] is not None and not conforms(*row[1:], element)]


@every_float
def test_unary_functions(element):
    x = np.array(POINTS, DTYPES[element])
    traced = cwise.jit(lambda x: {name: getattr(cwise, name)(x) for name in UNARY})(x)
    for name, prescribe in UNARY.items():
        assert_conforms(traced[name], prescribe, list(zip(POINTS)), element)


@pytest.mark.parametrize("name", UNARY)
def test_unary_functions_of_numbers(name):
    results = list(map(getattr(cwise, name), POINTS))
    assert_conforms(results, UNARY[name], list(zip(POINTS)), "f64")


@every_float
def test_binary_functions(element):
    def apply_all(x, y):
        return {name: getattr(cwise, name)(x, y) for name in BINARY}

    x = np.array(POINTS, DTYPES[element])
    jitted = cwise.jit(apply_all)
    pairs = list(itertools.product(POINTS, POINTS))
    of_arrays = jitted(x[:, None], x)
    by_rows = [jitted(number, x) for number in POINTS]
    by_columns = [jitted(x, number) for number in POINTS]
    for name, prescribe in BINARY.items():
        assert_conforms(of_arrays[name], prescribe, pairs, element)
        assert_conforms([row[name] for row in by_rows], prescribe, pairs, element)
        assert_conforms(np.transpose([c[name] for c in by_columns]), prescribe, pairs, element)


@pytest.mark.parametrize("name", BINARY)
def test_binary_functions_of_numbers(name):
    pairs = list(itertools.product(POINTS, POINTS))
    results = list(itertools.starmap(getattr(cwise, name), pairs))
    assert_conforms(results, BINARY[name], pairs, "f64")


@every_float
@pytest.mark.parametrize("name", ["pow", "nextafter"])
def test_every_form_of_the_second_operand(name, element):
    function, x = getattr(cwise, name), np.array(POINTS, DTYPES[element])
    pairs = [(first, second) for second in POINTS for first in POINTS]
    for results in (
        [function(x, number) for number in POINTS],
        [function(x, scalar) for scalar in x],
        [function(x, np.asarray(scalar)) for scalar in x],
        cwise.jit(lambda x: [function(x, number) for number in POINTS])(x),
    ):
        assert_conforms(results, BINARY[name], pairs, element)


def test_numpy_keeps_its_shortcuts():
    x, zeros = np.array([-inf, -0.0]), np.array([0.0, -0.0], np.float16)
    assert_matches(cwise.pow(x.tolist(), 0.5), np.array([inf, 0.0]))
    assert_matches(cwise.jit(lambda x: (x**0.5, np.power(x, 0.5)))(x), (x**0.5, np.power(x, 0.5)))
    assert_matches(cwise.jit(np.nextafter)(zeros, -zeros), np.nextafter(zeros, -zeros))


def test_the_slope_of_a_root():
    x = np.array([4.0, 0.0, -0.0, -inf])
    assert cwise.grad(lambda x: cwise.pow(x, 0.5).sum())(x).tolist() == [0.25, inf, inf, 0]


def test_nextafter_steps_in_the_first_dtype():
    x, y = np.ones(4, np.float32), np.array([1 + 2**-40, 1 - 2**-40, 1, nan])
    assert_matches(cwise.nextafter(x, y), np.array([1 + 2**-23, 1 - 2**-24, 1, nan], np.float32))


@every_float
def test_clip(element):
    @unless_nan
    def clip(x, low, high):
        result = max(min(x, high), low)
        return None if low > high or result == 0 else result

    x = np.array(POINTS, DTYPES[element])
    triples = list(itertools.product(POINTS, repeat=3))
    assert_conforms(cwise.clip(x[:, None, None], x[:, None], x), clip, triples, element)
    by_numbers = [cwise.clip(x, min=low, max=high) for low in POINTS for high in POINTS]
    assert_conforms(np.transpose(by_numbers), clip, triples, element)
    assert_matches(cwise.clip(x), x)
    assert cwise.clip(x[:2], min=[1, 0]).tolist() == [1, 0.25]


@pytest.mark.parametrize("dtype", [np.int8, np.uint64])
def test_integers_keep_their_dtype(dtype):
    x = np.array([np.iinfo(dtype).max, 0, 1], dtype)
    names = ["abs", "ceil", "clip", "conj", "floor", "positive", "real", "round", "trunc"]
    assert_matches(cwise.jit(lambda x: [getattr(cwise, name)(x) for name in names])(x), [x] * 9)
    assert_matches(cwise.pow(x[1:] + 2, 3), np.array([8, 27], dtype))
