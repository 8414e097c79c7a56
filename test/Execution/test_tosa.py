"""TOSA programs give the same values through cwise as through upstream's tosa-to-linalg."""

import numpy as np
import pytest

from harness import assert_close, assert_same, optimize
from harness.program import tensor_type
from oracle.elements import DTYPES
from stock_mlir import compile_tosa

SHAPE = (6, 37)
RANDOM = np.random.default_rng(0)
SPECIAL = [np.inf, -np.inf, 0.5, 1.5, 2.5, -0.5, -1.5, 127.5, -128.5, 3e9, -3e9]


def floats(shape, *special):
    x = RANDOM.uniform(-5, 5, shape).astype(np.float32)
    x.ravel()[: len(special)] = special
    return x


def integers(shape, element, low, high):
    return RANDOM.integers(low, high, shape).astype(DTYPES[element])


OPERANDS = {
    "x": ("f32", floats(SHAPE, *SPECIAL)),
    "nans": ("f32", floats((6, 1), np.nan)),
    "row": ("f32", floats((1, 37), 1, 1, 0.5)),
    "positive": ("f32", abs(floats(SHAPE))),
    "i": ("i32", integers(SHAPE, "i32", -(2**31), 2**31)),
    "divisors": ("i32", integers((1, 37), "i32", 2, 1000) * (-1) ** np.arange(37, dtype=np.int32)),
    "counts": ("i32", integers((6, 1), "i32", 0, 32)),
    "bytes": ("i8", integers(SHAPE, "i8", -128, 128)),
    "p": ("i1", integers(SHAPE, "i1", 0, 2)),
    "q": ("i1", integers((1, 37), "i1", 0, 2)),
    "zero": ("i8", None),
    "zero_point": ("f32", None),
}

# The op and its operands, any attributes, and the result's element type.
EXACT = [
    *((f"{op} x row", "", "f32") for op in ("add", "sub")),
    *((f"{op} x nans", "", "f32") for op in ("minimum", "maximum")),
    *((f"{op} x", "", "f32") for op in ("abs", "ceil", "floor", "reciprocal")),
    *(
        (f"{op} x {y}", "", "i1")
        for op in ("equal", "greater", "greater_equal")
        for y in ("row", "nans")
    ),
    *((f"{op} i divisors", "", "i32") for op in ("add", "sub", "intdiv", "minimum", "maximum")),
    *((f"bitwise_{op} i divisors", "", "i32") for op in ("and", "or", "xor")),
    *((f"logical_{op}_shift i counts", "", "i32") for op in ("left", "right")),
    *((f"logical_{op} p q", "", "i1") for op in ("and", "or", "xor")),
    *(("cast x", "", to) for to in ("i8", "i16", "i32", "f16")),
    *(("cast i", "", to) for to in ("i1", "i8", "f32")),
    ("cast bytes", "", "i32"),
    ("cast p", "", "i8"),
    ("mul x row zero", "", "f32"),
    ("mul i divisors zero", "", "i32"),
    ("mul bytes bytes zero", "", "i32"),
    ("negate x zero_point zero_point", "", "f32"),
    ("clamp x", "min_val = -1.0 : f32, max_val = 2.0 : f32", "f32"),
    ("clamp bytes", "min_val = -5 : i8, max_val = 100 : i8", "i8"),
    ("arithmetic_right_shift i counts", "round = false", "i32"),
    ("abs i", "", "i32"),
    ("bitwise_not i", "", "i32"),
    ("logical_not p", "", "i1"),
    ("select q x nans", "", "f32"),
    ("reduce_sum i", "axis = 0 : i32", "i32"),
    ("reduce_product i", "axis = 0 : i32", "i32"),
    ("reduce_max positive", "axis = 1 : i32", "f32"),
    ("reduce_min i", "axis = 1 : i32", "i32"),
    ("reduce_any p", "axis = 0 : i32", "i1"),
    ("reduce_all p", "axis = 0 : i32", "i1"),
]
ROUNDED = [
    *((f"{op} x", "", "f32") for op in ("exp", "sin", "cos", "tanh", "erf", "sigmoid")),
    *((f"{op} positive", "", "f32") for op in ("log", "rsqrt")),
    ("pow positive row", "", "f32"),
    ("reduce_sum positive", "axis = 1 : i32", "f32"),
]
ARRAYS = {name: array for name, (_, array) in OPERANDS.items() if array is not None}


def result_shape(attributes):
    return [1 if f"axis = {axis}" in attributes else n for axis, n in enumerate(SHAPE)]


def write_program(rows, is_dynamic):
    def written(shape, element):
        return tensor_type([None if is_dynamic else n for n in shape], element)

    types = {
        name: f"tensor<1x{element}>" if array is None else written(array.shape, element)
        for name, (element, array) in OPERANDS.items()
    }
    lines = [
        f'%{name} = "tosa.const"() <{{values = dense<{zero}> : {types[name]}}}>'
        f" : () -> {types[name]}"
        for name, zero in (("zero", 0), ("zero_point", 0.0))
    ]
    results = [written(result_shape(attributes), element) for _, attributes, element in rows]
    for index, (text, attributes, _) in enumerate(rows):
        op, *names = text.split()
        lines.append(
            f'%{index} = "tosa.{op}"({", ".join(f"%{n}" for n in names)}) {{{attributes}}}'
            f" : ({', '.join(types[n] for n in names)}) -> {results[index]}"
        )
    lines.append(f"return {', '.join(f'%{i}' for i in range(len(rows)))} : {', '.join(results)}")
    arguments = ", ".join(f"%{name}: {types[name]}" for name in ARRAYS)
    return f"func.func @main({arguments}) -> ({', '.join(results)}) {{\n" + "\n".join(lines) + "}"


@pytest.mark.parametrize("rows", [EXACT, ROUNDED], ids=["exact", "rounded"])
@pytest.mark.parametrize("style", ["static", "dynamic"])
def test_same_values_as_upstream(cpu, rows, style):
    converted = optimize(write_program(rows, style == "dynamic"), "--convert-tosa-to-cwise")
    assert "tosa." not in converted
    ours = cpu.run(converted, *ARRAYS.values(), results=len(rows))

    theirs = [np.zeros(result_shape(attributes), DTYPES[to]) for _, attributes, to in rows]
    compile_tosa(write_program(rows, is_dynamic=False))(*ARRAYS.values(), *theirs)
    for row, got, expected in zip(rows, ours, theirs, strict=True):
        if rows is EXACT:
            assert_same(got, expected, str(row))
        else:
            assert_close(got, expected, rtol=5e-7, label=str(row))


def test_indexing(target):
    source = """!values = tensor<2x5x3xf32>
    !rows = tensor<2x2x3xf32>
    func.func @main(%x: !values, %at: tensor<2x2xi32>) -> (!values, tensor<2x3xi32>) {
      %rows = tosa.gather %x, %at : (!values, tensor<2x2xi32>) -> !rows
      %positive = tosa.abs %rows : (!rows) -> !rows
      %y = tosa.scatter %x, %at, %positive : (!values, tensor<2x2xi32>, !rows) -> !values
      %best = tosa.argmax %y {axis = 1 : i32} : (!values) -> tensor<2x3xi32>
      return %y, %best : !values, tensor<2x3xi32>
    }"""
    assert "tosa." not in optimize(source, "--convert-tosa-to-cwise")
    x, at = floats((2, 5, 3), 9, np.nan), np.array([[4, 0], [1, 2]], np.int32)
    expected = x.copy()
    for batch, rows in enumerate(at):
        expected[batch, rows] = abs(x[batch, rows])
    y, best = target.run(source, x, at, results=2)
    assert_same(y, expected)
    assert_same(best, expected.argmax(1).astype(np.int32))
