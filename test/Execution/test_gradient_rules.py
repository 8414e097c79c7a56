"""Gradients where finite differences cannot speak: kinks, poles, NaN and the ends of the range."""

import itertools
import math
from math import inf, nan

import mpmath
import numpy as np
import pytest

from harness import Program, assert_close, optimize, values
from harness.compare import difference, report
from harness.gradients import differentiable, run_vjp
from oracle import BINARY, UNARY
from oracle.elements import FLOATS, array, widen

LENGTH = 19
LN2 = math.log(2)

# The op, its operands, and its derivative by each. None leaves a derivative unchecked.
KINKS = [
    ("maximum", (1, 1), (1, 0)),
    ("maximum", (-0.0, 0.0), (1, 0)),
    ("maximum", (inf, inf), (1, 0)),
    ("maximum", (nan, 1), (0, 0)),
    ("maximum", (1, nan), (0, 0)),
    ("minimum", (1, 1), (1, 0)),
    ("minimum", (0.0, -0.0), (1, 0)),
    ("minimum", (nan, 1), (0, 0)),
    ("minimum", (1, nan), (0, 0)),
    ("abs_max", (-3, 2), (1, 0)),
    ("abs_max", (-2, 2), (0, 1)),
    ("abs_max", (2, 2), (0, 1)),
    ("abs_min", (-3, -2), (0, 1)),
    ("abs_min", (2, -2), (0, 1)),
    ("pow", (0, 0), (0, 0)),
    ("pow", (2, 0), (0, LN2)),
    ("pow", (0, 1), (1, 0)),
    ("pow", (0, 2), (0, 0)),
    ("pow", (0, 0.5), (inf, 0)),
    ("pow", (0, -1), (-inf, -inf)),
    ("pow", (-0.0, -1), (-inf, inf)),
    ("pow", (-0.0, -2), (inf, -inf)),
    ("pow", (inf, 0.5), (0, inf)),
    ("pow", (-2, 3), (12, nan)),
    ("pow", (-2, -2), (0.25, nan)),
    ("pow", (-2, 0.5), (nan, nan)),
    ("pow", (nan, 0), (0, None)),
    ("hypot", (0, 0), (0, 0)),
    ("hypot", (0, -2), (0, -1)),
    ("hypot", (-3, 4), (-0.6, 0.8)),
    ("abs", (0.0,), (0,)),
    ("abs", (-0.0,), (0,)),
    ("safe_div", (3, 0), (0, 0)),
    ("safe_div", (0, 0), (0, 0)),
    ("safe_div", (inf, -0.0), (0, 0)),
    ("sign", (0,), (0,)),
    *((name, (x,), (0,)) for name in ("floor", "ceil", "trunc") for x in (2, inf)),
    *((name, (x,), (0,)) for name in ("round", "round_even") for x in (2.5, nan)),
    *((name, (6, y), (0, 0)) for name in ("floor_div", "trunc_div") for y in (3, 0)),
    ("mod", (-7, 2), (1, 3)),
    ("mod", (6, 3), (1, -2)),
    ("floor_mod", (-7, 2), (1, 4)),
    ("floor_mod", (7, -2), (1, 4)),
    ("reverse_mod", (2, -7), (3, 1)),
    ("lgamma", (1,), (-np.euler_gamma,)),
    ("tgamma", (3,), (3 - 2 * np.euler_gamma,)),
    ("copysign", (2, -0.0), (-1, 0)),
    ("copysign", (-2, -3), (1, 0)),
    ("nextafter", (1, 2), (1, 0)),
    ("nextafter", (1, 1), (1, 0)),
    ("scalb", (3, -2.5), (0.25, 0)),
    ("logb", (4,), (0,)),
    ("copy", (nan, 2), (0, 1)),
    ("sqrt", (0,), (inf,)),
    ("log", (0,), (inf,)),
]

# In f32, the textbook formula for each of these overflows or underflows on the way.
EXTREMES = [
    ("div", (1e30, 1e25), (1e-25, -1e-20)),
    ("div", (1e-30, 1e-25), (1e25, -1e20)),
    ("safe_div", (1e30, 1e25), (1e-25, -1e-20)),
    ("hypot", (3e30, 4e30), (0.6, 0.8)),
    ("hypot", (3e-30, 4e-30), (0.6, 0.8)),
    ("atan2", (1e25, 1e25), (5e-26, -5e-26)),
    ("atan2", (1e-25, 1e-25), (5e24, -5e24)),
    ("logaddexp", (200, 200 + math.log(3)), (0.25, 0.75)),
    ("logaddexp", (-200, -200), (0.5, 0.5)),
    ("logaddexp", (1e30, 1e30), (0.5, 0.5)),
    ("logaddexp", (1e30, -1e30), (1, 0)),
    ("pow", (1e20, 2), (2e20, inf)),
    ("pow", (1e-30, 2), (2e-30, 0)),
    ("squared_diff", (1e30, -1e30), (4e30, -4e30)),
    ("square", (1e30,), (2e30,)),
    ("atan", (2e19,), (2.5e-39,)),
    ("asinh", (-1e25,), (1e-25,)),
    ("acosh", (1e25,), (1e-25,)),
    ("log10", (3e38,), (1 / 3e38 / math.log(10),)),
    ("cbrt", (1e-36,), (1e24 / 3,)),
    ("sinh", (89,), (math.cosh(89),)),
    ("cosh", (-89,), (-math.sinh(89),)),
    ("tanh", (100,), (0,)),
    ("erf", (1e30,), (0,)),
    ("lgamma", (1e37,), (math.log(1e37),)),
]


def check_table(target, table, element, rtol):
    """The rows of one op share its operands, so that the program stays small."""
    p = Program()
    results, expected = [], []
    for name in dict.fromkeys(row[0] for row in table):
        rows = [row[1:] for row in table if row[0] == name] * LENGTH
        points, derivatives = (zip(*part, strict=True) for part in zip(*rows, strict=True))
        operands = [array(column, element) for column in points]
        results.append(p.op(name, *map(p.argument, operands)))
        expected += [(f"{name} by {'xy'[i]}", operands, d) for i, d in enumerate(derivatives)]
    ones = [array(np.ones(result.shape), element) for result in results]

    def judge(got, label, operands, derivatives):
        checked = np.array([d is not None for d in derivatives])
        wanted = np.array(derivatives)[checked].astype(float)
        operands = [x[checked] for x in operands]
        return label, difference(widen(got)[checked], wanted, rtol=rtol, operands=operands)

    gradients = run_vjp(target, p, results, ones)
    report(judge(got, *row) for got, row in zip(gradients, expected, strict=True))


@pytest.mark.parametrize(
    ("element", "rtol"), [("f16", 4e-3), ("bf16", 3e-2), ("f32", 1e-5), ("f64", 1e-13)]
)
def test_kinks_and_poles(target, element, rtol):
    check_table(target, KINKS, element, rtol)


def test_no_overflow_where_the_derivative_is_representable(target):
    check_table(target, EXTREMES, "f32", 1e-4)


@pytest.mark.parametrize("ops", [UNARY, BINARY], ids=["unary", "binary"])
def test_zero_cotangent_gives_zero(target, ops):
    points = [values.special("f32")] if ops is UNARY else values.special_pairs("f32")
    p = Program()
    names = differentiable(ops)
    results = [p.op(name, *map(p.argument, points)) for name in names]
    zeros = np.zeros_like(points[0])
    gradients = run_vjp(target, p, results, [zeros] * len(results))
    report(
        (names[i // len(points)], difference(got, zeros, rtol=0, operands=points))
        for i, got in enumerate(gradients)
    )


@pytest.mark.parametrize("factors", [[inf, inf], [nan, nan], [-inf, 1]], ids=str)
def test_zero_cotangent_gives_zero_against_a_constant(target, factors):
    p = Program()
    result = p.op("mul", p.argument(array([1, 2], "f32")), p.constant(array(factors, "f32")))
    (gradient,) = run_vjp(target, p, [result], [array([0, 0], "f32")])
    assert gradient.tolist() == [0, 0]


@pytest.mark.parametrize(
    "passes", [[], ["--canonicalize", "--cse"]], ids=["as_written", "rewritten"]
)
def test_rewrites_keep_the_side_that_takes_a_tie(target, passes):
    p = Program()
    x, y, left, right, twice = (p.argument(array([0, nan], "f32")) for _ in range(5))
    zero = p.constant(array([0, 0], "f32"))
    pairs = [(x, y), (y, x), (left, zero), (zero, right), (twice, twice)]
    results = [p.op("maximum", *pair) for pair in pairs]
    cotangents = [array([g, g], "f32") for g in (1, 2, 3, 4, 5)]
    source = optimize(p.text(*results), *passes)
    gradients = target.run(source, *p.inputs, *cotangents, results=5, flags=["--vjp"])
    assert_close(np.stack(gradients), [[1, 0], [2, 0], [3, 0], [0, 0], [5, 0]], rtol=0)


@pytest.mark.parametrize(("name", "sign"), [("reduce_max", 1), ("reduce_min", -1)])
def test_ties_in_a_reduction_share_equally(target, name, sign):
    p = Program("dynamic")
    x = p.argument(sign * array([[3, 1, 3, 2], [0, -0.0, 0, -0.0], [1, inf, 2, 3]], "f32"))
    (got,) = run_vjp(target, p, [p.reduce(name, x, [1])], [array([1, 2, 3], "f32")])
    assert_close(got, [[0.5, 0, 0.5, 0], [0.5] * 4, [0, 3, 0, 0]], rtol=0)


def multiply_others(row):
    """Exactly, where the terms are finite."""
    products = []
    for others in (row[:index] + row[index + 1 :] for index in range(len(row))):
        if all(map(math.isfinite, others)):
            products.append(float(mpmath.fprod(others)))
        else:
            products.append(
                math.prod(x if x == 0 or not math.isfinite(x) else np.sign(x) for x in others)
            )
    return products


@pytest.mark.parametrize(("element", "huge"), [("f32", 2.0**100), ("f64", 2.0**700)])
def test_a_product_has_the_product_of_the_other_terms(target, element, huge):
    """Also where a term cannot be divided out, or the whole product is out of range."""
    terms = [0.0, -3.0, 0.5, inf, -inf, nan, huge, -1 / huge]
    rows = list(itertools.product(terms, repeat=3))
    p = Program("dynamic")
    result = p.reduce("reduce_prod", p.argument(array(rows, element)), [1])
    with np.errstate(all="ignore"):
        expected = array([multiply_others(row) for row in rows], element)
    (got,) = run_vjp(target, p, [result], [array(np.ones(len(rows)), element)])
    assert_close(got, expected, rtol=1e-15)
    (got,) = run_vjp(target, p, [result], [array(np.zeros(len(rows)), element)])
    assert not got.any()


def test_a_long_product_beside_a_zero(target):
    x = np.full(5000, 0.99)
    x[7] = 0
    p = Program("dynamic")
    (got,) = run_vjp(target, p, [p.reduce("reduce_prod", p.argument(x), [0])], [np.array(1.0)])
    assert_close(got, (x == 0) * 0.99**4999, rtol=1e-12)


@pytest.mark.parametrize("element", FLOATS[:2])
def test_ties_are_counted_past_the_precision_of_the_type(target, element):
    p = Program()
    result = p.reduce("reduce_max", p.argument(array(np.ones(4096), element)), [0])
    assert_close(*run_vjp(target, p, [result], [array(1, element)]), [2.0**-12] * 4096, rtol=0)


@pytest.mark.parametrize("style", ["static", "dynamic"])
def test_both_operands_stretch(target, style):
    p = Program(style)
    x, y = p.argument(values.uniform((1, 6))), p.argument(values.uniform((3, 4, 5, 1)))
    dx, dy = run_vjp(target, p, [p.op("broadcast_sub", x, y)], [np.ones((3, 4, 5, 6), "f4")])
    assert_close(dx, np.full((1, 6), 60), rtol=0)
    assert_close(dy, np.full((3, 4, 5, 1), -6), rtol=0)


@pytest.mark.parametrize("style", ["static", "dynamic"])
def test_empty_cotangent(target, style):
    p = Program(style)
    empty = np.zeros((2, 0, 3), "f4")
    result = p.op("broadcast_mul", p.argument(values.uniform((1, 3))), p.argument(empty))
    dx, dy = run_vjp(target, p, [result], [empty])
    assert_close(dx, np.zeros((1, 3)), rtol=0)
    assert_close(dy, empty, rtol=0)


def test_unselected_side_leaks_no_nan(target):
    p = Program()
    a, b = (p.argument(array([x] * LENGTH, "f32")) for x in (100, 0))
    zero, one = (p.constant(array([x] * LENGTH, "f32")) for x in (0, 1))
    selected = p.op("select", p.op("less_equal", a, zero), p.op("exp", a), p.op("add", one, a))
    clamped = p.op("maximum", p.op("sqrt", b), one)
    da, db = run_vjp(target, p, [selected, clamped], [np.ones(LENGTH, "f4")] * 2)
    assert_close(da, np.ones(LENGTH), rtol=0)
    assert_close(db, np.zeros(LENGTH), rtol=0)


def test_exponent_of_a_zero_base_leaks_no_nan(target):
    p = Program()
    result = p.op("pow", p.constant(array([0, 2], "f32")), p.argument(array([1, 1], "f32")))
    assert_close(*run_vjp(target, p, [result], [np.ones(2, "f4")]), [0, 1.3862944], rtol=1e-6)


@pytest.mark.parametrize("shape", [(2, 5), (2, 1)], ids=str)
def test_cotangent_must_have_the_shape_of_its_result(target, shape):
    p = Program("dynamic")
    result = p.op("broadcast_add", *(p.argument(values.uniform(s)) for s in [(2, 3), (1, 3)]))
    inputs = [*p.inputs, values.uniform(shape)]
    message = target.error(p.text(result), *inputs, results=2, flags=["--vjp"])
    assert "x".join(map(str, shape)) in message


def test_trigamma_has_no_derivative(cpu):
    p = Program()
    x = values.uniform(3)
    source = p.text(p.op("trigamma", p.op("neg", p.argument(x))))
    message = cpu.error(source, x, x, flags=["--vjp"])
    assert "cwise.trigamma" in message
    assert "program.mlir:3:" in message


def test_op_without_a_derivative_is_fine_where_none_is_needed(cpu):
    p = Program()
    x = p.argument(array([5, 7], "f64"))
    result = p.op("mul", x, p.op("trigamma", p.argument(array([1, 1], "i32"))))
    assert_close(*run_vjp(cpu, p, [result], [np.ones(2)]), [np.pi**2 / 6] * 2, rtol=1e-13)


def test_op_of_another_dialect_has_no_derivative(cpu):
    source = """
      !m = tensor<2x2xf32>
      func.func @main(%x: !m) -> !m {
        %zeros = arith.constant dense<0.0> : !m
        %square = linalg.matmul ins(%x, %x : !m, !m) outs(%zeros : !m) -> !m
        return %square : !m
      }"""
    message = cpu.error(source, "random", "random", flags=["--vjp"])
    assert "linalg.matmul" in message
    assert "program.mlir:5:" in message


@pytest.mark.parametrize("written", ["%step", "{step}"], ids=["dynamic", "static"])
@pytest.mark.parametrize(("step", "expected"), [(0, [0, 24, 0, 0]), (1, [0, 7, 8, 9])])
def test_a_slice_of_stride_0_sums_its_cotangents(target, written, step, expected):
    source = f"""func.func @main(%x: tensor<?xf32>, %step: index) -> tensor<3xf32> {{
      %r = tensor.extract_slice %x[1][3][{written.format(step=step)}]
        : tensor<?xf32> to tensor<3xf32>
      return %r : tensor<3xf32>
    }}"""
    x, cotangent = np.ones(4, np.float32), np.float32([7, 8, 9])
    (gradient,) = target.run(source, x, str(step), cotangent, flags=["--vjp"])
    assert gradient.tolist() == expected
