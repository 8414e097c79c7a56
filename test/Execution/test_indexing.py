"""Gathers and scatters."""

import numpy as np
import pytest

from harness import Program, movement
from harness.gradients import check_gradients
from harness.values import random_bits, uniform
from oracle.elements import DTYPES, INTS


def draw_indices(p, extent, shape, element="i64"):
    low = 0 if element.startswith("u") else -extent
    rng = np.random.default_rng([extent, *shape])
    return p.argument(rng.integers(low, extent, shape).astype(DTYPES[element]))


@pytest.mark.parametrize("element", ["i1", "ui8", "f16", "bf16", "f64"])
def test_gather_along_each_axis(target, element):
    p = Program("dynamic")
    x = p.argument(np.asfortranarray(random_bits((4, 5, 6), element)))
    rows, columns = draw_indices(p, 5, (7, 1)), draw_indices(p, 6, (3,))
    single = [movement.gather(p, x, [draw_indices(p, 4 + axis, (2, 9))], axis) for axis in (0, 2)]
    p.check(target, *single, movement.gather(p, x, [rows, columns], 1))


def test_indices_of_every_type(target):
    p = Program()
    table = p.op("square", p.argument(uniform((100,))))
    looked_up = [movement.gather(p, table, [draw_indices(p, 100, (45,), x)]) for x in INTS]
    p.check(target, *looked_up, movement.gather(p, table, [draw_indices(p, 100, ())]))


def test_a_table_of_the_result_s_shape_is_stored_first(target):
    p = Program()
    table = p.op("square", p.argument(uniform((6,))))
    p.check(target, movement.gather(p, table, [draw_indices(p, 6, (6,))]))


@pytest.mark.parametrize("length", [1, 31, 3001])
def test_lanes_past_the_end_do_not_fail(target, length):
    """Zeros in such lanes would make an index that is out of bounds."""
    p = Program("dynamic")
    indices = p.op("broadcast_sub", p.argument(np.full(length, 1002)), p.constant(np.array(1000)))
    looked_up = movement.gather(p, p.argument(uniform((3,))), [indices])
    p.check(target, p.reduce("reduce_max", looked_up, [0]), movement.scan(p, "sum", looked_up, 0))


@pytest.mark.parametrize(
    ("extent", "bad", "element"),
    [(5, 5, "i32"), (5, -6, "i8"), (0, 0, "i64"), (5, 2**64 - 1, "ui64")],
)
@pytest.mark.parametrize("name", ["gather", "scatter_add"])
def test_an_index_out_of_bounds(target, name, extent, bad, element):
    p = Program("dynamic")
    indices = np.zeros(700, DTYPES[element])
    indices[333] = bad
    x, at = p.argument(uniform((2, extent))), [p.argument(indices)]
    if name == "gather":
        result = movement.gather(p, x, at, 1)
    else:
        result = movement.scatter(p, name, x, at, p.argument(uniform(())), 1)
    message = p.error(target, result)
    assert f"program.mlir:2:8: 'cwise.{name}' op has the index " in message
    assert f"out of bounds for axis 1 with size {extent}" in message
    assert element == "ui64" or f"index {bad}," in message


@pytest.mark.parametrize("use", ["slice", "any"])
def test_every_index_is_checked_however_few_count(target, use):
    p = Program("dynamic")
    looked_up = movement.gather(p, p.argument(np.ones(3, bool)), [p.argument(np.r_[[0] * 900, 3])])
    result = (
        p.slice(looked_up, slice(0, 2))
        if use == "slice"
        else p.reduce("reduce_any", looked_up, [0])
    )
    assert "has the index 3" in p.error(target, result)


def test_shapes_that_do_not_fit(target):
    p = Program("dynamic")
    x, rows = p.argument(uniform((4, 5))), draw_indices(p, 4, (3,))
    gathered = movement.gather(p, x, [rows, draw_indices(p, 5, (2,))])
    assert "cannot index 4x5 by 3 and 2" in p.error(target, gathered)
    scattered = movement.scatter(p, "scatter", x, [rows], p.argument(uniform((2, 5))))
    assert "cannot index 4x5 by 3 to update it with 2x5" in p.error(target, scattered)


@pytest.mark.parametrize(
    ("name", "element"),
    [
        *(("scatter", x) for x in ("i1", "bf16", "f64")),
        *(("scatter_add", x) for x in ("ui8", "f16", "f32")),
    ],
)
def test_equal_indices_are_taken_in_order(target, name, element):
    p = Program("dynamic")
    draw = uniform if "f" in element else random_bits
    count = 300 if target.is_gpu else 20_000
    dest = p.argument(np.asfortranarray(draw((3, 7), element)))
    updates = p.argument(np.asfortranarray(draw((3, count, 2), element, seed=1)))
    many = movement.scatter(p, name, dest, [draw_indices(p, 7, (count, 2))], updates, 1)
    none = movement.scatter(
        p, name, dest, [draw_indices(p, 3, (0,))], p.argument(draw((7,), element))
    )
    p.check(target, many, none, dest)


@pytest.mark.parametrize("style", ["static", "dynamic"])
def test_gradients(target, style):
    p = Program(style)
    x, updates = p.argument(uniform((2, 3, 4), "f64")), p.argument(uniform((5, 1), "f64", seed=1))
    at = [draw_indices(p, 3, (5, 1)), draw_indices(p, 4, (5, 6))]
    scattered = [
        movement.scatter(p, name, x, at, updates, 1) for name in ("scatter", "scatter_add")
    ]
    check_gradients(target, p, movement.gather(p, x, at, 1), *scattered)
