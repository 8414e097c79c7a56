"""The oracle against second opinions, so that a failure elsewhere points at the compiler."""

import math
from fractions import Fraction

import numpy as np
import pytest

import oracle
from harness import assert_same, values
from harness.compare import difference, report
from oracle.casts import cast, round_float
from oracle.elements import DTYPES, FLOATS, INTS, array, widen

NUMPY_NAMES = {"atan2": "arctan2", "pow": "power"} | {
    name: f"arc{name[1:]}" for name in ("asin", "acos", "atan", "asinh", "acosh", "atanh")
}


def operands_of(name, element):
    if name in oracle.UNARY:
        return [values.whole_domain(element)]
    pairs = zip(values.special_pairs(element), values.random_pairs(element), strict=True)
    return [np.concatenate(parts) for parts in pairs]


@pytest.mark.parametrize(
    "name",
    sorted(oracle.TRANSCENDENTAL - {"erf", "erfc", "tgamma", "lgamma", "digamma", "trigamma"}),
)
def test_transcendentals_agree_with_numpy_in_a_wider_type(name):
    operands = operands_of(name, "f32")
    with np.errstate(all="ignore"):
        wide = getattr(np, NUMPY_NAMES.get(name, name))(*map(widen, operands))
    truth = oracle.evaluate(name, *operands)
    report([(name, difference(array(wide, "f32"), truth, operands=operands))])


@pytest.mark.parametrize(
    ("name", "function"),
    [("erf", math.erf), ("erfc", math.erfc), ("tgamma", math.gamma), ("lgamma", math.lgamma)],
)
def test_special_functions_agree_with_python(name, function):
    x = values.uniform(200, "f32", -30, 30)
    second = array([function(value) for value in x.tolist()], "f32")
    report([(name, difference(second, oracle.evaluate(name, x), operands=[x]))])


def test_digamma_has_its_known_values():
    x = array([1, 0.5, -0.5, 0.0, -0.0, -2, math.inf, -math.inf], "f32")
    half = -np.euler_gamma - 2 * math.log(2)
    known = [-np.euler_gamma, half, half + 2, -math.inf, math.inf, math.nan, math.inf, math.nan]
    assert_same(oracle.evaluate("digamma", x).nearest, array(known, "f32"))


@pytest.mark.parametrize("element", FLOATS)
def test_bounds_refuse_a_result_a_few_steps_away(element):
    truth = oracle.evaluate("exp", values.uniform(50, element))
    got = truth.nearest
    assert truth.accepts(got, target="cpu").all()
    for _ in range(2 if got.itemsize == 2 else 3):
        got = oracle.evaluate("nextafter", got, array(math.inf, element))
    assert not truth.accepts(got, target="cpu").any()


def test_bounds_refuse_any_error_at_a_special_value():
    truth = oracle.evaluate("exp", array([0, -math.inf, math.nan, 1000], "f32"))
    assert not truth.accepts(array([1 + 2**-23, -0.0, 1, 3.4028235e38], "f32"), target="cuda").any()


@pytest.mark.parametrize("element", FLOATS)
@pytest.mark.parametrize("name", ["add", "sub", "mul", "truediv"])
def test_float_arithmetic_agrees_with_fractions(name, element):
    x, y = values.random_pairs(element)
    keep = np.isfinite(widen(x)) & np.isfinite(widen(y)) & (widen(x) != 0) & (widen(y) != 0)
    x, y = x[keep], y[keep]
    exact = map(getattr(Fraction, f"__{name}__"), map(Fraction, widen(x)), map(Fraction, widen(y)))
    rounded = array([round_float(value, element) for value in exact], element)
    assert_same(oracle.evaluate(name.removeprefix("true"), x, y), rounded)


@pytest.mark.parametrize("element", ["f32", "f64"])
def test_nextafter_agrees_with_numpy(element):
    x, y = values.special_pairs(element)
    with np.errstate(all="ignore"):
        assert_same(oracle.evaluate("nextafter", x, y), np.nextafter(x, y))


@pytest.mark.parametrize("element", INTS)
def test_integers_agree_with_numpy(element):
    functions = {
        "mul": np.multiply,
        "floor_div": np.floor_divide,
        "floor_mod": np.remainder,
        "mod": np.fmod,
        "gcd": np.gcd,
        "lcm": np.lcm,
        "shift_left": np.left_shift,
        "shift_right": np.right_shift,
    }
    for name, function in functions.items():
        x, y = operands_of(name, element)
        with np.errstate(all="ignore"):
            assert_same(oracle.evaluate(name, x, y), function(x, y), name)


@pytest.mark.parametrize(("source", "result"), [("f64", "f32"), ("f64", "f16"), ("f32", "bf16")])
def test_float_casts_agree_with_numpy(source, result):
    x = values.whole_domain(source)
    with np.errstate(all="ignore"):
        assert_same(cast(x, result), x.astype(DTYPES[result]))


def test_casts_round_once():
    # Through f32 this lands on a tie, and then on 2**24.
    assert_same(cast(array(16842753, "i32"), "bf16"), array(2.0**24 + 2.0**17, "bf16"))


def test_casts_to_integers_saturate():
    x = array([math.nan, math.inf, -math.inf, 2.0**63, -1.9], "f64")
    assert cast(x, "i64").tolist() == [0, 2**63 - 1, -(2**63), 2**63 - 1, -1]
    assert cast(x, "ui8").tolist() == [0, 255, 0, 255, 0]
