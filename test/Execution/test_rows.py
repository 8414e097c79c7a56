"""Row kernels. The sums are of small integers, which are exact in any order."""

import json
from pathlib import Path

import numpy as np
import pytest

import reference
from harness import Program, movement, values
from mlir_text import write_program
from row_cases import ROW_CASES

# Around each length at which a target changes its way: a vector, a thread's share, a block's.
LENGTHS = [1, 2, 7, 16, 31, 32, 33, 64, 100, 257, 1024, 1025, 2049, 4100, 8192, 8193]


def integers(program, shape, element="f32", order="C"):
    array = values.small_integers(shape, element, seed=len(program.inputs))
    return program.argument(np.asarray(array, order=order))


def normalize(p, x, gain, axes):
    """Has two levels of reductions, and results for points, rows, columns and the whole."""
    excess = p.op("broadcast_sub", x, p.reduce("reduce_min", x, axes, keepdims=True))
    total = p.reduce("reduce_sum", excess, axes, keepdims=True)
    scaled = p.op("broadcast_mul", excess, gain)
    others = [axis for axis in range(len(x.shape)) if axis not in axes]
    return [
        p.op("broadcast_safe_div", scaled, total),
        p.op("square", total),
        p.reduce("reduce_sum", scaled, others),
        p.reduce("reduce_max", scaled, list(range(len(x.shape)))),
    ]


def check(target, shape, axes, element="f32", order="C", gains=None):
    p = Program("dynamic")
    x = integers(p, shape, element, order)
    # With no negative factor there is no -0, which the oracle's sum would lose.
    gain = p.argument(abs(values.small_integers(gains or shape[-1:], element)))
    p.check(target, *normalize(p, x, gain, axes))


@pytest.mark.parametrize("length", LENGTHS)
def test_every_length(cpu, length):
    check(cpu, (67, length), [1])


@pytest.mark.parametrize("shape", [(300, 7), (67, 100), (35, 1025), (3, 8192), (2, 8193)], ids=str)
def test_each_way_of_a_target(target, shape):
    check(target, shape, [1])


@pytest.mark.parametrize("element", ["ui8", "i64", "f64"])
def test_other_elements(target, element):
    check(target, (9, 160), [1], element)


@pytest.mark.parametrize("element", ["f16", "bf16"])
def test_narrow_floats(target, element):
    p = Program()
    x = integers(p, (40, 24), element)
    p.check(target, p.op("broadcast_div", x, p.reduce("reduce_sum", x, [1], keepdims=True)))


@pytest.mark.parametrize(
    ("shape", "axes", "order"),
    [
        ((3, 70, 40), [2], "C"),
        ((5, 6, 40), [1, 2], "C"),
        ((5, 6, 40), [1], "C"),
        ((40, 48), [1], "F"),
    ],
)
def test_other_axes_and_layouts(target, shape, axes, order):
    check(target, shape, axes, order=order)


@pytest.mark.parametrize("shape", [(0, 40), (3, 0), (1, 40)], ids=str)
def test_no_points_or_one_row(target, shape):
    check(target, shape, [1])


@pytest.mark.parametrize(("shape", "gains"), [((5, 1), (40,)), ((5, 40), (1,))])
def test_an_extent_that_stretches(target, shape, gains):
    check(target, shape, [1], gains=gains)


def test_operands_with_an_element_for_each_row(target):
    p = Program()
    x, shift = integers(p, (70, 36)), integers(p, (70, 2))
    column = p.slice(shift, slice(0, 70), slice(1, 2))
    total = p.op("add", p.reduce("reduce_sum", x, [1], keepdims=True), column)
    p.check(target, p.op("broadcast_less", x, total), p.op("sqrt", total))


@pytest.mark.parametrize("step", [1, 2])
def test_indices_along_and_across_the_rows(target, step):
    """As in a causal mask."""
    p = Program()
    x, wide = integers(p, (70, 100), "i64"), integers(p, (145, 205), "i64")
    row, column = (
        p.slice(movement.iota(p, wide, axis), slice(3, 3 + 70 * step, step), slice(5, 105))
        for axis in (0, 1)
    )
    masked = p.op("mul", x, p.cast(p.op("less", column, row), "i64"))
    p.check(target, p.op("broadcast_sub", masked, p.reduce("reduce_sum", masked, [1], True)))


# The most launches, and the most arrays of distinct bytes.
TRAFFIC = {False: (1, 2.05), "softmax": (1, 3.05), "norm": (3, 3.3)}


@pytest.mark.parametrize(
    "case", [c for c in ROW_CASES if c.name.endswith("_1024")], ids=lambda c: c.name
)
@pytest.mark.parametrize("shape", [(128, 64), (64, 8192)], ids=str)
def test_traffic(simulator, case, shape):
    random = np.random.default_rng(0)
    shapes = [shape, *[shape[1:]] * (len(case.inputs) - 1), *[shape] * case.backward]
    arrays = [random.uniform(-2, 2, each).astype(np.float32) for each in shapes]
    expected = reference.compute(case, arrays)
    source = write_program(case, arrays, is_dynamic=shape[1] == 64)
    results = simulator.run(source, *arrays, results=len(expected), flags=["--vjp"] * case.backward)
    reference.check(case, results, expected)

    lines = map(json.loads, Path(simulator.environment["PTXSIM_STATS"]).read_text().splitlines())
    launches = [line for line in lines if line["event"] == "launch"]
    moved = sum(x["distinct_load_bytes"] + x["distinct_store_bytes"] for x in launches)
    most_launches, most_arrays = TRAFFIC[
        case.backward and ("norm" if "norm" in case.name else "softmax")
    ]
    assert len(launches) <= most_launches
    assert moved <= most_arrays * arrays[0].nbytes
    assert launches[0]["coalescing"] >= 0.9
