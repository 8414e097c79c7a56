"""Inputs that other compilers have got wrong, each standing for a whole kind of fault."""

import math

import numpy as np
import pytest

import oracle
from harness import Program, assert_same, values
from oracle.elements import array, element_of

# Long enough for a vector body and a tail at every width.
LENGTH = 67
I64_MIN = -(2**63)

# The op, the element type, the operands and the right value.
SINGLE_OPS = [
    ("pow", "f32", (-2, 3), -8),
    ("pow", "f32", (0, 0), 1),
    ("ceil", "f32", (-0.25,), -0.0),
    ("sin", "f32", (-24115104,), -0.029998573),
    ("log", "f32", (1e-38,), -87.49823),
    ("floor_mod", "f32", (5.5, math.inf), 5.5),
    ("floor_mod", "f32", (1e20, 3), 2),
    ("floor_div", "f32", (1, 0.1), 9),
    ("mod", "f32", (25152, 39040), 25152),
    ("mod", "i64", (I64_MIN, -1), 0),
    ("div", "i64", (1, 0), 0),
    ("shift_right", "i32", (1641, 3819), 0),
    ("div", "i64", (2**40, 11), 99955602525),
    ("mul", "f32", (math.nan, 0), math.nan),
    ("minimum", "f32", (3, math.nan), math.nan),
]


@pytest.fixture(params=["arguments", "constants", "constants_after_the_first"])
def fill(request):
    """Makes a program's operands, each filled with one value."""

    def make(program, element, *numbers):
        first = program.constant if request.param == "constants" else program.argument
        rest = program.argument if request.param == "arguments" else program.constant
        arrays = [array([number] * LENGTH, element) for number in numbers]
        return [first(arrays[0]), *map(rest, arrays[1:])]

    return make


def assert_filled(got, number, label="result"):
    assert_same(got, array([number] * LENGTH, element_of(got)), label)


@pytest.mark.parametrize(("name", "element", "operands", "right"), SINGLE_OPS)
def test_oracle_has_the_right_value(name, element, operands, right):
    result = oracle.evaluate(name, *(array([x] * LENGTH, element) for x in operands))
    assert_filled(oracle.nearest(result), right)


def test_single_ops(target, fill):
    p = Program()
    results = [
        p.op(name, *fill(p, element, *operands)) for name, element, operands, _ in SINGLE_OPS
    ]
    for got, (name, _, _, right) in zip(p.check(target, *results), SINGLE_OPS, strict=True):
        if name not in ("sin", "log"):
            assert_filled(got, right, name)


def test_fusion_keeps_a_wrap(target, fill):
    p = Program()
    assert_filled(*p.run(target, p.cast(p.op("add", *fill(p, "ui8", 128, 128)), "i16")), 0)


@pytest.mark.parametrize("element", ["f16", "bf16"])
def test_fusion_keeps_a_rounding(target, fill, element):
    stored = float(array(1 / 3, element))
    p = Program()
    x, y, quotient = fill(p, element, 1, 3, stored)
    fresh = p.op("div", x, y)
    equal, widened = p.run(target, p.op("equal", fresh, quotient), p.cast(fresh, "f32"))
    assert_filled(equal, True)
    assert_filled(widened, stored)


def test_narrow_result_beside_a_wide_one(target, fill):
    p = Program()
    (x,) = fill(p, "bf16", 0.75)
    narrow, _ = p.run(target, p.op("asinh", x), p.cast(x, "i32"))
    assert_filled(narrow, math.log(2))


def test_no_contraction_into_an_fma(target, fill):
    p = Program()
    x, x2, s = fill(p, "f32", 1134139801600, 1134139801600, 0.18033688)
    difference = p.op("sub", p.op("mul", x, s), p.op("mul", x2, s))
    assert_filled(*p.run(target, p.op("exp", difference)), 1)


def test_adding_zero_is_no_identity(target, fill):
    p = Program()
    x, zero, one = fill(p, "f32", -0.5, 0, 1)
    assert_filled(*p.run(target, p.op("div", one, p.op("add", p.op("ceil", x), zero))), math.inf)


def test_true_is_not_sign_extended(target, fill):
    p = Program()
    assert_filled(*p.run(target, p.cast(*fill(p, "i1", True), "i8")), 1)


@pytest.mark.parametrize("element", ["f16", "bf16", "f32", "f64"])
def test_chains_round_after_every_op(target, element):
    """Nor may a division by a constant or a stretched divisor use its reciprocal."""
    p = Program()
    x, y, z = (p.argument(values.uniform((5, LENGTH), element, seed=i)) for i in range(3))
    three, column = p.constant(array(3, element)), p.argument(values.uniform((5, 1), element))
    p.check(
        target,
        p.op("add", p.op("mul", x, y), z),
        p.op("sub", p.op("add", x, y), x),
        p.op("broadcast_add", p.op("broadcast_add", x, three), three),
        p.op("square", p.op("sqrt", x)),
        p.op("broadcast_div", x, three),
        p.op("broadcast_div", x, column),
    )


@pytest.mark.parametrize("element", ["f32", "f64"])
def test_constant_transcendentals_give_the_bits_of_the_target(target, element):
    x = values.uniform(LENGTH, element, 0.1, 9)
    runs = []
    for source in (Program.argument, Program.constant):
        p = Program()
        operand = source(p, x)
        results = [p.op(name, operand) for name in ("sin", "exp", "log", "tanh", "erf", "lgamma")]
        for number in (0.5, 2, -1, 3):
            splat = source(p, array(number, element))
            results += [p.op("broadcast_pow", p.argument(x), splat), p.op("cos", splat)]
        runs.append(p.run(target, *results))
    for result, constant, computed in zip(results, *runs, strict=True):
        assert_same(constant, computed, result.label)


def test_dynamic_extent_may_be_one(target):
    p = Program()
    x = p.argument(values.uniform((1, 12, 6, 6)))
    y = p.argument(values.uniform((2, 1, 6, 6)), (None, None, 6, 6))
    (result,) = p.check(target, p.op("broadcast_add", x, y))
    assert result.shape == (2, 12, 6, 6)


def test_result_of_more_than_2_to_the_31_elements(cpu):
    column, row = values.random_bits((65536, 1), "i8"), values.random_bits((1, 32769), "i8")
    p = Program()
    whole = p.op("broadcast_add", p.argument(column), p.argument(row))
    # Element 2**31 lies in these rows; the sums see every other one.
    last_rows = p.slice(whole, slice(65532, 65536), slice(0, 32769))
    rows, sums = p.run(cpu, last_rows, p.reduce("reduce_sum", whole, [1]))
    assert_same(rows, column[65532:] + row)
    assert_same(sums, (column[:, 0].astype(np.int64) * 32769 + row.sum()).astype(np.int8))


@pytest.mark.parametrize("element", ["f16", "bf16"])
def test_16_bit_sum_does_not_stall(target, element):
    p = Program()
    ones = p.argument(array(np.ones((4096, 2)), element))
    assert_same(*p.run(target, p.reduce("reduce_sum", ones, [0])), array([4096, 4096], element))


def test_f32_sum_does_not_stall(cpu):
    source = """
      func.func @main(%one: f32) -> tensor<2xf32> {
        %ones = tensor.splat %one : tensor<20000000x2xf32>
        %sum = cwise.reduce_sum %ones {axes = array<i64: 0>}
            : (tensor<20000000x2xf32>) -> tensor<2xf32>
        return %sum : tensor<2xf32>
      }"""
    assert_same(*cpu.run(source, "1.0", flags=["--threads=1"]), array([2e7, 2e7], "f32"))


def test_slow_path_of_a_narrow_function_keeps_the_wide_values_around_it(target):
    program = Program()
    wide = program.argument(np.arange(1, 17, dtype=np.int64))
    hard = program.argument(np.full(16, 1e30, np.float32))
    program.check(target, program.op("mul", wide, wide), program.op("sin", hard))
