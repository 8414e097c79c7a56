"""Every dtype meets every way of passing a number, against NumPy."""

import functools

import ml_dtypes
import numpy as np
import pytest

import cwise
from harness import values
from oracle.elements import DTYPES, ELEMENTS, FLOATS
from support import assert_matches, check

ARRAYS = [values.small_integers(3, element) for element in ELEMENTS]
NUMBERS = {
    "bool": [True, False],
    "int": [3, 0, 1, 127],
    "float": [2.5, *values.special("f64").tolist()],
    **{f"{e} scalar": list(values.special(e)[::-1]) for e in ELEMENTS},
    **{f"{e} 0-d": list(map(np.asarray, values.special(e)[::-1])) for e in ELEMENTS},
}


def scale(s, *arrays):
    return tuple(x * s for x in arrays)


def make_passers():
    """Functions from a number to its products with ARRAYS, each of which is traced once."""
    plain = cwise.jit(scale)
    named = cwise.jit(lambda *arrays, s: scale(s, *arrays))
    nested = cwise.jit(lambda held, *arrays: scale(held["a"][0][0], *arrays))
    return [
        lambda s: plain(s, *ARRAYS),
        lambda s: named(*ARRAYS, s=s),
        lambda s: nested({"a": [(s,)]}, *ARRAYS),
    ]


@pytest.mark.parametrize("kind", NUMBERS)
def test_an_argument(kind):
    # A call is recorded now and then, and replayed when the next has the same layouts.
    sequence = [s for s in NUMBERS[kind] for _ in range(2)]
    for call in make_passers():
        for s in sequence * (1 + 40 // len(sequence)):
            assert_matches(call(s), scale(s, *ARRAYS))


@pytest.mark.parametrize("kind", NUMBERS)
def test_a_constant(kind):
    static = cwise.jit(scale, static_argnames="s")
    for s in NUMBERS[kind][:2]:
        expected = scale(s, *ARRAYS)
        assert_matches(cwise.jit(functools.partial(scale, s))(*ARRAYS), expected)
        if not isinstance(s, np.ndarray):
            assert_matches(static(s, *ARRAYS), expected)


USES = {
    "literal": lambda x, n, h: (x * 2, x * 0.1, x * True),
    "extent": lambda x, n, h: (x * x.shape[0], x / x.size, x * len(x), x.mean()),
    "arithmetic": lambda x, n, h: (x * (n + x.shape[0]), x * (h / n - 1), x * (n > h)),
    "ufunc of numbers": lambda x, n, h: (x * np.sqrt(h), x * np.add(n, 1)),
    "reflected": lambda x, n, h: (n + x, h - x, h / x),
    "comparison": lambda x, n, h: (x < n, x >= h, x == n),
    "where": lambda x, n, h: (np.where(x > 2, x, n), np.where(x > 2, h, x), np.maximum(x, h)),
    "select": lambda x, n, h: (np.select([x > 2, x < 0], [h, x], n), np.result_type(h, x)),
    "fill": lambda x, n, h: (np.full_like(x, n), np.full_like(x, h), x.max(initial=n)),
    "element": lambda x, n, h: (x[0] * n, x[-1] * h, x * x[1]),
}


@pytest.mark.parametrize("use", USES)
def test_a_use(use):
    def apply_to_all(n, h, *arrays):
        return [USES[use](x, n, h) for x in arrays]

    jitted = cwise.jit(apply_to_all)
    for n, h, size in [(3, 2.5, 2), (3, 2.5, 2), (5, 0.1, 2), (1, 7.0, 4)]:
        arrays = [values.small_integers(size, element) for element in ELEMENTS]
        assert_matches(jitted(n, h, *arrays), apply_to_all(n, h, *arrays))


@pytest.mark.parametrize("element", ELEMENTS)
def test_a_write(element):
    def write(x, s):
        x[0] = s
        x[1:] *= s

    for s in (True, *values.special(element)[-2:]):
        check(write, values.small_integers(3, element), s)


def own_numbers(element):
    """Three in each form that keeps the dtype of an array of `element`."""
    typed = values.small_integers(3, element, seed=1)
    plain = [True, False, True] if element == "i1" else [3, 5, 3]
    floats = [2.5, -0.25, 2.5] if element in FLOATS else []
    return [*plain, *floats, *typed, *map(np.asarray, typed)]


@pytest.mark.parametrize("element", ELEMENTS)
def test_each_target(element, target):
    x = values.small_integers(3, element)
    jitted = cwise.jit(scale, target=target.name)
    for s in own_numbers(element):
        assert_matches(jitted(s, x), scale(s, x))


@pytest.mark.parametrize("element", ELEMENTS)
def test_a_function_of_cwise(element):
    x = values.small_integers(3, element)
    inside = cwise.jit(lambda x, s: cwise.multiply(x, s))
    for s in own_numbers(element):
        assert_matches(cwise.multiply(x, s), x * s)
        assert_matches(inside(x, s), x * s)
        assert_matches(cwise.multiply(x[0], s), np.multiply(x[0], s))


@pytest.mark.parametrize("element", ELEMENTS)
def test_a_compiled_function(element):
    tensor = f"tensor<{element}>"
    compiled = cwise.compile(f"""
        func.func @f(%a: {element}, %b: {tensor}) -> ({tensor}, {tensor}) {{
          %0 = tensor.from_elements %a : {tensor}
          return %0, %b : {tensor}, {tensor}
        }}""")
    for s in [*own_numbers(element), *values.special(element)]:
        assert_matches(compiled(s, s), (DTYPES[element].type(s),) * 2)


@pytest.mark.parametrize("element", FLOATS)
def test_a_derivative(element):
    x = values.small_integers(3, element)
    pull_back = cwise.vjp(lambda x, s: x * s * x.shape[0])
    gradient = cwise.grad(lambda x, s: (x * s).sum())
    for s in own_numbers(element):
        assert_matches(gradient(x, s), np.full_like(x, s))
        for_x, *for_s = pull_back(x, s, x)
        assert_matches(for_x, x * 3 * s)
        if not isinstance(s, int):
            # In a narrow float each product is rounded, and then their sum.
            exact = 3 * np.square(x.astype(float)).sum()
            assert float(for_s[0]) == pytest.approx(
                exact, rel=max(2**-7, float(ml_dtypes.finfo(x.dtype).eps))
            )
    assert_matches(pull_back(x[0, None], x[1], x[2, None])[1], x[0] * x[2])


@pytest.mark.parametrize("element", [e for e in ELEMENTS if DTYPES[e].kind in "iu"])
def test_an_int_out_of_range_raises_on_a_later_call(element):
    x, info = values.small_integers(3, element), np.iinfo(DTYPES[element])
    jitted = cwise.jit(scale)
    for inside, outside in [(info.max, info.max + 1), (info.min, info.min - 1)]:
        assert_matches(jitted(inside, x), scale(inside, x))
        with pytest.raises(OverflowError):
            jitted(outside, x)


@pytest.mark.parametrize("name", ["float8_e5m2fnuz", "float8_e4m3", "int4"])
def test_another_user_dtype_is_left_to_numpy(name):
    scalar = getattr(ml_dtypes, name)(3)
    for s in (scalar, np.asarray(scalar)):
        assert_matches(cwise.jit(scale)(s, ARRAYS[-1]), scale(s, ARRAYS[-1]))
        with pytest.raises(cwise.TraceError, match=f"dtype {name}"):
            cwise.jit(scale, strict=True)(s, ARRAYS[-1])
