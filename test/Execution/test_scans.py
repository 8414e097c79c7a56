"""Scans, the positions of extrema, and `any` and `all`."""

import numpy as np
import pytest

from harness import Program, assert_same, movement
from harness.gradients import check_gradients, run_vjp
from harness.values import random_bits, special, uniform
from oracle.elements import DTYPES, ELEMENTS, NUMBERS

SCANS = ("sum", "prod", "min", "max")
SHAPES = [(1,), (600,), (3, 70), (70, 3), (9, 33, 5), (2, 0, 3)]
# These span several tiles and tasks on the CPU.
LARGE_SHAPES = [(150_001,), (7, 40_000), (40_000, 7), (300, 2100), (50, 30, 70)]


def draw(shape, element):
    """With many ties, and each special value."""
    rng = np.random.default_rng(shape)
    return rng.choice(special(element), shape).astype(DTYPES[element])


@pytest.mark.parametrize("element", NUMBERS[::2])
def test_every_scan(target, element):
    p = Program("dynamic")
    x = p.argument(draw((9, 20), element))
    p.check(
        target, *(movement.scan(p, name, x, at % 2, at in (1, 2)) for at, name in enumerate(SCANS))
    )


def along_every_axis(target, shape, order):
    p = Program("dynamic")
    x = p.op(
        "broadcast_mul",
        p.argument(np.asarray(uniform(shape), order=order)),
        p.argument(uniform(shape[-1:])),
    )
    axes = range(len(shape))
    scans = [movement.scan(p, "sum", x, axis, reverse=order == "F") for axis in axes]
    rounded = p.op("floor", x)
    p.check(target, *scans, *(movement.position(p, "max", rounded, at) for at in axes if shape[at]))


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_layouts(target, shape, order):
    along_every_axis(target, shape, order)


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("shape", LARGE_SHAPES, ids=str)
def test_large_layouts(cpu, shape, order):
    along_every_axis(cpu, shape, order)


@pytest.mark.parametrize("element", ELEMENTS)
def test_ties_and_nans_in_positions(target, element):
    p = Program("dynamic")
    x = p.argument(draw((40, 4), element))
    p.check(
        target,
        movement.position(p, "min", x, 1, True),
        movement.position(p, "max", x, 0),
        movement.position(p, "max", x, 1),
    )


def test_the_zeros_tie(target):
    p = Program()
    x = p.argument(np.float32([[-0.0, 0.0], [0.0, -0.0]]))
    p.check(target, *(movement.position(p, name, x, 1) for name in ("min", "max")))


def test_the_position_of_nothing(target):
    p = Program("dynamic")
    result = movement.position(p, "max", p.argument(uniform((3, 0))), 1)
    assert "'cwise.reduce_argmax' op has no element along axis 1" in p.error(target, result)


def test_any_and_all(target):
    p = Program("dynamic")
    arrays = [p.argument(random_bits(shape, "i1")) for shape in [(50, 3), (0, 2)]]
    p.check(
        target,
        *(
            p.reduce(f"reduce_{name}", x, [at])
            for name in ("any", "all")
            for x in arrays
            for at in (0, 1)
        ),
    )


@pytest.mark.parametrize("reverse", [False, True])
def test_gradients(target, reverse):
    p = Program("dynamic")
    x = p.argument(uniform((3, 5), "f64"))
    zeros = p.argument(np.array([[2, 0, 3, 4], [0, 2, 0, 3], [2, 3, 4, 0]], float))
    scans = [movement.scan(p, name, x, 1, reverse) for name in SCANS]
    check_gradients(target, p, *scans, movement.scan(p, "prod", zeros, 1, reverse))


def test_the_nearest_tie_takes_the_gradient_and_a_nan_none(target):
    p = Program()
    result = movement.scan(p, "max", p.argument(np.float32([1, 3, 2, 3, 0, np.nan, 9])), 0)
    (gradient,) = run_vjp(target, p, [result], [np.ones(7, np.float32)])
    assert_same(gradient, np.float32([1, 2, 0, 2, 0, 0, 0]))
