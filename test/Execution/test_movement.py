"""Sources, rolls, pads, joins and reshapes: their values, their errors and their gradients."""

import numpy as np
import pytest

from harness import Program, assert_same, movement
from harness.gradients import check_gradients
from harness.values import random_bits, small_integers, uniform
from oracle.elements import ELEMENTS, NUMBERS
from oracle.shapes import Dims, Equal, Pdpd

BOUNDARIES = ("edge", "reflect", "symmetric", "wrap")
every_style = pytest.mark.parametrize("style", ["static", "dynamic"])


def shifted(p, padded, shape):
    """The five slices of a five-point stencil."""
    corners = [(1, 1), (0, 1), (2, 1), (1, 0), (1, 2)]
    return [p.slice(padded, slice(i, i + shape[0]), slice(j, j + shape[1])) for i, j in corners]


def add_all(p, terms):
    return terms[0] if len(terms) == 1 else p.op("add", add_all(p, terms[:-1]), terms[-1])


@every_style
def test_iota(target, style):
    p = Program(style)
    likes = [p.argument(random_bits((3, 300), element)) for element in NUMBERS]
    p.check(target, *(movement.iota(p, like, axis) for like in likes[::2] for axis in (0, 1)))


def test_views_of_an_iota(target):
    p = Program("dynamic")
    counts = movement.iota(p, p.argument(np.zeros(50_000 // (1 + 20 * target.is_gpu), np.int64)), 0)
    views = [p.slice(counts, slice(2001, 3, -7)), movement.pad(p, counts, "reflect", 5, 9, 0)]
    p.check(target, counts, *views, movement.pad_with(p, counts, 0, [3], [1]))


@every_style
def test_broadcast_to_in_each_mode(target, style):
    p = Program(style)
    like = p.argument(np.zeros((2, 3, 4), bool))
    cases = [((3, 1), None), ((2, 3, 4), Equal()), ((3, 1), Pdpd(1)), ((2, 4), Dims((0, 2)))]
    results = [
        movement.broadcast_to(p, like, p.argument(uniform(x, "f64")), mode) for x, mode in cases
    ]
    p.check(target, *results)
    check_gradients(target, p, *results)


def test_broadcast_to_never_stretches_its_model(target):
    p = Program("dynamic")
    result = movement.broadcast_to(p, p.argument(uniform((1, 3))), p.argument(uniform((2, 3))))
    assert "cannot fill 1x3 with 2x3" in p.error(target, result)


@pytest.mark.parametrize("element", ELEMENTS[::3])
def test_roll(target, element):
    p = Program("dynamic")
    x = p.argument(random_bits((5, 37), element))
    shifts = [(1, 0), (-1, 1), (40, 1), (-(2**63), 1)]
    rolled = [movement.roll(p, x, shift, axis) for shift, axis in shifts]
    twice = [movement.roll(p, rolled[1], 2, axis) for axis in (0, 1)]
    p.check(
        target, *rolled, *twice, movement.roll(p, p.argument(random_bits((0, 2), element)), 3, 0)
    )


def read_through_windows(p, shape, order):
    """Has the two halves of each row swapped, and a roll. Sums of it are exact."""
    x = p.argument(np.asarray(small_integers(shape, "f32"), order=order))
    outer = [slice(0, extent) for extent in shape[:-1]]
    halves = [p.slice(x, *outer, slice(*ends)) for ends in [(19, shape[-1]), (0, 19)]]
    swapped = movement.concat(p, [p.op("abs", half) for half in halves], len(outer))
    return p.op("add", swapped, movement.roll(p, p.op("square", x), 2, 1))


@pytest.mark.parametrize("axes", [[0], [0, 1], [2]], ids=str)
@pytest.mark.parametrize("shape", [(9, 5, 40), (0, 5, 40), (1, 1, 20)], ids=str)
def test_sums_of_windows(target, shape, axes):
    p = Program("dynamic")
    terms = read_through_windows(p, shape, "C")
    p.check(target, p.op("neg", terms), p.reduce("reduce_sum", terms, axes))


@pytest.mark.parametrize("order", ["C", "F"])
def test_windows_on_many_short_rows(cpu, order):
    """Each task then runs all boxes of its own rows."""
    p = Program("dynamic")
    terms = read_through_windows(p, (9, 3, 701, 67), order)
    p.check(cpu, p.op("neg", terms), p.reduce("reduce_sum", terms, [0]))


@pytest.mark.parametrize("boundary", BOUNDARIES)
def test_pad(target, boundary):
    p = Program("dynamic")
    arrays = [p.argument(uniform(shape)) for shape in [(1, 3), (2, 3), (7, 40)]]
    results = [movement.pad(p, x, boundary, 9, 4, 0) for x in arrays]
    wide = movement.pad(p, p.op("square", arrays[-1]), boundary, 50, 90, 1)
    p.check(target, *results, p.slice(wide, slice(0, 7), slice(170, 2, -3)))


@pytest.mark.parametrize(
    ("length", "low", "cause"),
    [
        (0, 1, "no element to pad with"),
        (3, -1, "negative or too large"),
        (3, 2**63 - 2, "too large"),
    ],
)
def test_a_pad_that_cannot_be_made(target, length, low, cause):
    p = Program("dynamic")
    message = p.error(target, movement.pad(p, p.argument(uniform((length,))), "edge", low, 1, 0))
    assert f"'cwise.pad' op cannot pad an extent of {length} by {low} and 1" in message
    assert cause in message


@pytest.mark.parametrize("element", ["i1", "ui8", "bf16", "f64"])
def test_pad_with_a_constant(target, element):
    """The padding is not what the producer would make of zeros."""
    p = Program("dynamic")
    x = p.argument(random_bits((4, 19), element))
    sources = [x, p.op("logical_not", x), p.argument(random_bits((0, 3), element))]
    p.check(
        target,
        *(movement.pad_with(p, y, value, [1, 0], [2, 3]) for y in sources for value in (0, 1)),
    )


@pytest.mark.parametrize("shape", [(1, 1), (3, 2), (70, 130)])
def test_a_padded_stencil_and_its_sum(target, shape):
    p = Program("dynamic")
    x = p.op("square", p.argument(random_bits(shape, "i32")))
    wrapped = movement.pad(p, movement.pad(p, x, "wrap", 1, 1, 0), "edge", 1, 1, 1)
    stencils = [
        add_all(p, shifted(p, y, shape))
        for y in (wrapped, movement.pad_with(p, x, 7, [1, 1], [1, 1]))
    ]
    p.check(target, stencils[0], p.reduce("reduce_sum", stencils[1], [0]))


@every_style
def test_concatenations(target, style):
    p = Program(style)
    x, y = (p.argument(uniform((6, n), seed=n)) for n in (5, 1))
    parts = [p.op("square", x), y, p.op("neg", x), p.argument(uniform((6, 0)))]
    joined, inner, twice = (movement.concat(p, xs, 1) for xs in (parts, parts[::-1], parts[:1] * 2))
    nested = movement.concat(p, [movement.concat(p, [p.op("abs", x), x], 0), x], 0)
    summed = p.reduce("reduce_max", movement.concat(p, [p.op("floor", x), y], 1), [0])
    p.check(
        target, joined, p.op("abs", inner), twice, movement.join(p, nested, 0), summed, parts[2]
    )


@pytest.mark.parametrize("order", ["C", "F"])
def test_reshapes_of_any_layout(target, order):
    p = Program("dynamic")
    x = p.argument(np.asarray(uniform((4, 1, 6)), order=order))
    flat = movement.join(p, movement.join(p, x, 0), 0)
    gaps = movement.join(p, p.slice(x, slice(0, 4), slice(0, 1), slice(0, 6, 2)), 1)
    stretched = p.op("broadcast_add", x, p.argument(uniform((1, 1, 1))))
    p.check(target, p.op("neg", flat), gaps, movement.split(p, stretched, 2, 3, 2))


def test_reshape_by_a_tensor_of_extents(target):
    source = """func.func @main(%x: tensor<?x?xf32>, %rows: index) -> tensor<?x2xf32> {
      %two = arith.constant 2 : index
      %shape = tensor.from_elements %rows, %two : tensor<2xindex>
      %0 = tensor.reshape %x(%shape) : (tensor<?x?xf32>, tensor<2xindex>) -> tensor<?x2xf32>
      %1 = cwise.neg %0 : tensor<?x2xf32>
      return %1 : tensor<?x2xf32>
    }"""
    x = uniform((3, 4)).T
    assert_same(target.run(source, x, "6")[0], -x.reshape(6, 2))
    assert "cannot give 12 elements the shape 5x2" in target.error(source, x, "5")


@every_style
def test_gradients(target, style):
    p = Program(style)
    x, y = (p.argument(uniform((3, 4), "f64", seed=n)) for n in range(2))
    padded = movement.pad_with(p, p.op("sin", x), 1, [1, 1], [1, 1])
    results = [movement.pad(p, x, boundary, 5, 2, 1) for boundary in BOUNDARIES]
    results += [movement.roll(p, y, -5, 1), movement.concat(p, [x, p.op("square", y), x], 0)]
    results += [add_all(p, shifted(p, padded, (3, 4))), p.op("mul", movement.iota(p, x, 1), y)]
    check_gradients(target, p, *results)


def test_the_gradient_of_a_concatenation_that_ends_with_nothing(cpu):
    p = Program()
    parts = [p.argument(uniform((count, 3), "f64")) for count in (2, 0)]
    check_gradients(cpu, p, movement.concat(p, parts, 0))


def test_gradients_of_fills_and_broadcasts(cpu):
    source = """!m = tensor<2x3xf32>
    func.func @main(%s: f32, %x: tensor<3xf32>) -> (!m, !m, tensor<5xf32>) {
      %empty = tensor.empty() : !m
      %0 = linalg.fill ins(%s : f32) outs(%empty : !m) -> !m
      %1 = linalg.broadcast ins(%x : tensor<3xf32>) outs(%empty : !m) dimensions = [0]
      %2 = tensor.pad %x low[2] high[0] {
      ^bb0(%i: index):
        tensor.yield %s : f32
      } : tensor<3xf32> to tensor<5xf32>
      return %0, %1, %2 : !m, !m, tensor<5xf32>
    }"""
    g = np.arange(6, dtype=np.float32).reshape(2, 3)
    h = np.float32([100, 200, 1000, 2000, 3000])
    ds, dx = cpu.run(source, "1.0", g[0], g, 10 * g, h, results=2, flags=["--vjp"])
    assert_same(ds, np.array(315, np.float32))
    assert_same(dx, np.float32([1030, 2050, 3070]))
