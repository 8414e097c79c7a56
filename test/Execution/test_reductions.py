"""Reductions and `sum_to`. Most sums are of small integers, which are exact in any order."""

import itertools
import math

import numpy as np
import pytest

from harness import CPU_ARCHITECTURES, Program, assert_close, assert_same, values
from oracle.elements import DTYPES, FLOATS, INTS, NUMBERS, array, widen

REDUCTIONS = ["reduce_sum", "reduce_min", "reduce_max"]
both_styles = pytest.mark.parametrize("style", ["static", "dynamic"])


def subsets(rank):
    return [axes for n in range(rank + 1) for axes in itertools.combinations(range(rank), n)]


def integers(program, shape, element="f32"):
    return program.argument(values.small_integers(shape, element, seed=len(program.inputs)))


def operand_for(name, shape):
    # Repeated values would hide an element that a minimum or maximum missed.
    return values.small_integers(shape) if name == "reduce_sum" else values.uniform(shape)


@both_styles
@pytest.mark.parametrize("name", REDUCTIONS)
@pytest.mark.parametrize("order", "CF")
def test_every_direction(target, name, style, order):
    p = Program(style)
    x = p.argument(np.asarray(operand_for(name, (5, 7, 37)), order=order))
    p.check(
        target, *(p.reduce(name, x, axes, keep) for axes in subsets(3) for keep in (False, True))
    )


@pytest.mark.parametrize("name", REDUCTIONS)
def test_awkward_shapes(target, name):
    cases = [((), []), ((1, 1), [0]), ((4099,), [0]), ((3, 1031), [1]), ((3, 1031), [0])]
    cases += [((1031, n), [axis]) for n in (2, 3, 7) for axis in (0, 1)]
    cases += [((3, 4, 5, 6, 2), [0, 2, 4]), ((3, 4, 5, 6, 2), [1, 3]), ((67, 1, 67), [1])]
    p = Program("dynamic")
    p.check(target, *(p.reduce(name, p.argument(operand_for(name, s)), axes) for s, axes in cases))


@pytest.mark.parametrize("element", ["ui8", "f32", "f64"])
@pytest.mark.parametrize("name", REDUCTIONS)
def test_few_long_rows(cpu, element, name):
    """They are joined in the result itself, also where a tile would leave less than a vector."""
    shapes = [(2, 8192), (3, 8193), (64, 2049), (65, 2049), (4, 200_003), (5, 3, 8200)]
    p = Program("dynamic")
    random = np.random.default_rng(0)
    operands = [p.argument(array(random.integers(1, 200, shape), element)) for shape in shapes]
    axes = [[len(shape) - 2] for shape in shapes]
    p.check(cpu, *(p.reduce(name, x, axis) for x, axis in zip(operands, axes, strict=True)))


@pytest.mark.parametrize("element", NUMBERS)
def test_every_type(target, element):
    """Integers take every value, so that their sums wrap and their signedness shows."""
    p = Program("dynamic")
    shape = (19, 67)
    x = (
        p.argument(values.random_bits(shape, element))
        if element in INTS
        else integers(p, shape, element)
    )
    p.check(target, *(p.reduce(n, x, axes) for n in REDUCTIONS for axes in subsets(2)[1:]))


@pytest.mark.parametrize("element", ["i8", "ui64", "bf16", "f32"])
@pytest.mark.parametrize("source", ["static", "dynamic", "constant"])
def test_no_elements(target, element, source):
    p = Program()
    empty = array(np.zeros((3, 0)), element)
    x = p.constant(empty) if source == "constant" else p.argument(empty, source)
    p.check(target, *(p.reduce(n, x, axes) for n in REDUCTIONS for axes in subsets(2)[1:]))


@pytest.mark.parametrize("element", ["ui8", "i64", "f16", "f32"])
def test_constants(target, element):
    p = Program()
    x = p.constant(values.small_integers((5, 19), element))
    splat = p.constant(array(np.full((5, 19), 3), element))
    results = [p.reduce(n, v, [axis]) for n in REDUCTIONS for v in (x, splat) for axis in (0, 1)]
    p.check(target, *results, p.sum_to(splat, integers(p, (5, 1), element)))


@pytest.mark.parametrize("arch", CPU_ARCHITECTURES)
@pytest.mark.parametrize("element", ["ui8", "i16", "f32", "i64"])
def test_each_element_counts_once(cpu, element, arch):
    """A row's last vector overlaps the one before, and short rows are joined into long ones."""
    p = Program("dynamic")
    results = []
    shapes = [(70, n) for n in (5, 13, 17, 31, 33, 100, 129, 255, 2081, 8200)]
    shapes += [(601, 129), (301, 5, 32)]
    for shape in [*shapes, (40_003, 3), (9001, 10), (3001, 2, 5), (3, 5003, 7), (1, 131)]:
        x = p.argument(array(np.random.default_rng(0).integers(1, 9, shape), element))
        for axes in subsets(len(shape))[1:]:
            results.append(p.reduce("reduce_sum", x, axes))
    p.check(cpu, *results, flags=[f"--arch={arch}"])


@pytest.mark.parametrize("element", ["i8", "ui16", "f32", "f64"])
@pytest.mark.parametrize("name", REDUCTIONS)
def test_short_axes_that_the_runtime_folds(cpu, element, name):
    """It takes whole registers of 16 bytes, which reach into the next row or plane."""
    shapes = [(67, n) for n in (2, 3, 4, 5, 15, 16, 17, 47)]
    shapes += [(67, count, n) for count in (2, 5, 16, 17) for n in (2, 3, 5, 17, 47)]
    random = np.random.default_rng(0)
    p = Program("dynamic")
    operands = [p.argument(array(random.integers(1, 120, shape), element)) for shape in shapes]
    # A row with gaps is folded at any length.
    wide = p.argument(array(random.integers(1, 120, (19, 1400)), element))
    operands += [p.slice(wide, slice(0, 19), slice(0, n, 2)) for n in (130, 258, 1400)]
    p.check(cpu, *(p.reduce(name, x, [1]) for x in operands))


@pytest.mark.parametrize("element", ["ui8", "i16", "f32", "f64"])
@pytest.mark.parametrize("name", ["reduce_sum", "reduce_max"])
def test_small_blocks_that_take_a_lane_each(cpu, element, name):
    random = np.random.default_rng(0)
    p = Program("dynamic")

    def draw(*shape):
        return p.argument(array(random.integers(1, 120, shape), element))

    operands = [draw(9001, n) for n in (*range(2, 20), 31)]
    operands += [draw(2003, *box) for box in [(2, 2), (3, 3), (5, 2), (2, 7), (9, 15), (64, 3)]]
    for shape in [(3,), (5, 1), (2003, 1, 1), (2003, 1, 3), (2003, 5, 1)]:
        operands.append(p.op("broadcast_mul", draw(2003, 5, 3), draw(*shape)))
    operands.append(p.slice(draw(2003, 6, 4), slice(0, 2003), slice(1, 6), slice(0, 3)))
    results = [p.reduce(name, x, [axis]) for x in operands for axis in range(1, len(x.shape))]
    p.check(cpu, *results)


@pytest.mark.parametrize("arch", CPU_ARCHITECTURES)
@pytest.mark.parametrize("element", ["ui8", "f16", "f32", "f64"])
@pytest.mark.parametrize("name", ["reduce_sum", "reduce_max"])
def test_short_rows_that_go_abreast(cpu, element, name, arch):
    """Shapes are static, since only what is known to be a column goes along."""
    p = Program()
    results = []
    for length in (4, 9, 16, 17, 33, 64, 100, 129, 511):
        x, y, column = (integers(p, (71, n), element) for n in (length, length, 1))
        terms = p.op("broadcast_add", y, column)
        results += [p.reduce(name, x, [1]), p.reduce(name, terms, [1]), terms]
        results.append(p.reduce(name, integers(p, (71, 5, length), element), [1]))
        # Rows that are joined into one must take turns.
        few, weights = (integers(p, (23, n), element) for n in (length, 1))
        results.append(p.reduce(name, p.op("broadcast_add", few, weights), [0]))
    p.check(cpu, *results, flags=[f"--arch={arch}"])


@pytest.mark.parametrize("wide", ["i64", "f64"])
@pytest.mark.parametrize("element", ["i8", "ui8", "i16", "ui16", "ui32"])
def test_sums_of_widened_extremes(cpu, element, wide):
    """Small integers are summed in 32 bits for as long as that cannot overflow."""
    limits = np.iinfo(DTYPES[element])
    p = Program("dynamic")
    results, sums = [], []
    for shape in [(3, 100_003), (100_003, 3), (70_001, 40)]:
        for extreme in (limits.min, limits.max):
            x = p.cast(p.argument(array(np.full(shape, extreme), element)), wide)
            results += [p.reduce("reduce_sum", x, axes) for axes in ([0], [1], [0, 1])]
            sums += [extreme * count for count in (*shape, math.prod(shape))]
    for got, expected in zip(p.run(cpu, *results), sums, strict=True):
        np.testing.assert_array_equal(got, expected)


@pytest.mark.parametrize("element", ["ui8", "i32"])
@pytest.mark.parametrize(("name", "odd"), [("reduce_max", True), ("reduce_min", False)])
@pytest.mark.parametrize("length", [70, 601])
@pytest.mark.sweep(one_in=2)
def test_one_bool_decides_from_any_position(cpu, element, name, odd, length):
    """A row ends as soon as it is decided, unless the kernel has other results to make."""
    x = np.eye(length + 1, length, k=-1, dtype=bool) == odd
    for axes in subsets(2)[1:]:
        for sibling in (None, "stored", "summed"):
            p = Program("dynamic")
            numbers = p.cast(p.argument(x), element)
            results = [p.reduce(name, numbers, axes)]
            if sibling == "stored":
                results.append(numbers)
            elif sibling == "summed":
                results.append(p.reduce("reduce_sum", numbers, axes))
            p.check(cpu, *results)


def test_small_planes_whose_rows_are_shared_out(cpu):
    """A task then has one row of several planes, whose totals are not side by side."""
    p = Program("dynamic")
    x, y = integers(p, (2, 1, 2, 1000), "i32"), integers(p, (1, 17, 1, 1000), "i32")
    # Costly enough for many tasks.
    common = p.op("broadcast_gcd", x, y)
    for _ in range(8):
        common = p.op("broadcast_gcd", p.op("broadcast_add", common, x), y)
    p.check(cpu, p.reduce("reduce_sum", common, [0, 3]))


@pytest.mark.parametrize("shape", [(3,), (17,), (33,), (100,), (5, 3), (17, 9), (16, 32)], ids=str)
def test_equal_rows_have_equal_sums(cpu, shape):
    """Wherever one lies in a tile, its terms are added in one order."""
    row = values.uniform(shape)
    p = Program("dynamic")
    counts = [2048 // row.size + 1, 65, 1031]
    operands = [p.argument(np.repeat(row[np.newaxis], count, 0)) for count in counts]
    for sums in p.run(cpu, *(p.reduce("reduce_sum", x, [1]) for x in operands)):
        assert_same(sums, np.repeat(sums[:1], len(sums), 0))


@pytest.mark.parametrize("count", [3, 8, 31])
def test_equal_columns_have_equal_sums(cpu, count):
    """Beside a transposed operand, the last tile has fewer columns than the others."""
    columns = np.repeat(values.uniform((count, 1)), 2048 // count + 1, 1)
    p = Program("dynamic")
    x, y = p.argument(columns), p.argument(np.asfortranarray(columns))
    (sums,) = p.run(cpu, p.reduce("reduce_sum", p.op("add", x, y), [0]))
    assert_same(sums, np.full_like(sums, sums[0]))


@pytest.mark.parametrize("element", FLOATS)
def test_one_special_value_in_any_position(target, element):
    """Each row and column but the last holds the odd value once, and each at another place."""
    p = Program()
    results = []
    cases = [(1, math.nan, REDUCTIONS), (1, -math.inf, REDUCTIONS[:2])]
    cases += [(0.0, -0.0, ["reduce_min"]), (-0.0, 0.0, ["reduce_max"])]
    for usual, odd, names in cases:
        x = np.full((38, 38), float(usual))
        x[range(37), range(37)] = odd
        argument = p.argument(array(x, element))
        planes = p.argument(array(x.reshape(38, 2, 19), element))
        for name in names:
            results += [p.reduce(name, argument, [axis]) for axis in (0, 1)]
            results.append(p.reduce(name, planes, [1]))
    p.check(target, *results)


def test_padding_lanes_do_not_reach_a_result(target):
    """The map turns the zeros that might fill a tail into NaN or infinity."""
    p = Program("dynamic")
    x = integers(p, (5, 19))
    ones, infinite_at_zero = p.op("div", x, x), p.op("div", p.op("abs", x), p.op("square", x))
    results = [p.reduce("reduce_sum", ones, axes) for axes in subsets(2)[1:]]
    p.check(target, *results, p.reduce("reduce_max", infinite_at_zero, [1]))


def test_views(target):
    p = Program()
    x = integers(p, (23, 41))
    views = p.slice(x, slice(1, 22), slice(1, 40)), p.slice(x, slice(0, 23, 2), slice(1, 41, 3))
    p.check(target, *(p.reduce("reduce_sum", v, axes) for v in views for axes in subsets(2)[1:]))


LIKES: list[tuple] = [
    (3, 5, 19),
    (1, 5, 19),
    (3, 1, 19),
    (3, 5, 1),
    (1, 5, 1),
    (3, 1, 1),
    (1, 1, 1),
]
LIKES += [(5, 19), (5, 1), (19,), (1,), ()]


@pytest.mark.parametrize("style", ["static", "dynamic", "odd_axes_dynamic", "unranked"])
def test_sum_to(target, style):
    p = Program(style)
    results = [p.sum_to(integers(p, (3, 5, 19)), integers(p, like)) for like in LIKES]
    edges = [((0, 3), (1, 3)), ((0, 3), (0, 1)), ((2, 0, 3), (3,)), ((1, 1), (1,)), ((), ())]
    results += [p.sum_to(integers(p, g), integers(p, like)) for g, like in edges]
    p.check(target, *results)


@pytest.mark.parametrize("element", ["i8", "ui32", "bf16", "f64"])
def test_sum_to_of_one_value_to_many_shapes(target, element):
    p = Program("dynamic")
    g = p.op("broadcast_mul", integers(p, (3, 5, 19), element), integers(p, (5, 1), element))
    p.check(target, *(p.sum_to(g, integers(p, like, element)) for like in LIKES[:7]))


@pytest.mark.parametrize(
    ("g", "like"), [((2, 3), (2, 5)), ((2, 1), (2, 3)), ((2, 3), (0, 3))], ids=str
)
def test_sum_to_mismatch(target, g, like):
    p = Program("dynamic")
    message = p.error(target, p.sum_to(integers(p, g), integers(p, like)))
    assert "'cwise.sum_to' op" in message
    assert all("x".join(map(str, shape)) in message for shape in (g, like))


@both_styles
def test_broadcast_map_and_sum(target, style):
    p = Program(style)
    squares = p.op("broadcast_squared_diff", integers(p, (7, 1, 19)), integers(p, (1, 11, 19)))
    p.check(target, p.reduce("reduce_sum", squares, [2]))


@both_styles
def test_sum_counts_a_stretched_operand_each_time(target, style):
    p = Program(style)
    stretched = p.op("broadcast_copy", integers(p, (7, 19)), integers(p, (7, 1)))
    p.check(target, *(p.reduce("reduce_sum", stretched, axes) for axes in subsets(2)))


@both_styles
@pytest.mark.parametrize("other", [(5, 7, 19), (1, 7, 1)], ids=str)
def test_sibling_reductions_over_different_axes(target, style, other):
    p = Program(style)
    y = integers(p, other)
    product = p.op("broadcast_mul", integers(p, (5, 7, 19)), y)
    sums = [p.reduce("reduce_sum", product, axes) for axes in ([0], [2], [0, 2], [0, 1, 2])]
    p.check(
        target, *sums, p.reduce("reduce_max", product, [1]), product, p.reduce("reduce_sum", y, [0])
    )


@both_styles
def test_reduction_used_by_more_work(target, style):
    p = Program(style)
    x = integers(p, (7, 19))
    shifted = p.op("broadcast_sub", x, p.reduce("reduce_max", x, [1], keepdims=True))
    columns = p.reduce("reduce_sum", shifted, [0])
    p.check(target, p.op("broadcast_mul", shifted, columns), p.reduce("reduce_min", columns, [0]))


@pytest.mark.parametrize("element", ["f16", "bf16"])
def test_16_bit_sum_rounds_its_terms_and_its_total_only(target, element):
    p = Program()
    # The squares have more bits than either type, and the running sum passes f16's largest value.
    x = array(np.concatenate([np.arange(101, 168), -np.arange(101, 167)]), element)
    argument = p.argument(x)
    p.check(target, p.reduce("reduce_sum", p.op("mul", argument, p.op("abs", argument)), [0]))


@pytest.mark.parametrize("element", ["f32", "f64"])
def test_accuracy(target, element):
    """Equal terms round the same way at every step, so the error of a running sum grows like n."""
    n = 20_011 if target.is_gpu else 1_000_003
    tenth = array(0.1, element)
    p = Program("dynamic")
    cases = [((n,), 0), ((n, 3), 0), ((2, n), 1), ((n // 16, 19), 0)]
    results = [p.reduce("reduce_sum", p.argument(np.full(s, tenth)), [axis]) for s, axis in cases]
    for got, (shape, axis) in zip(p.run(target, *results), cases, strict=True):
        exact = np.full(got.shape, shape[axis] * float(tenth))
        bound = 2 * math.log2(shape[axis]) * np.finfo(got.dtype).eps
        assert_close(got, exact, rtol=bound, label=f"axis {axis} of {shape}")


def inexact_sums(shape):
    p = Program("dynamic")
    x = p.argument(values.uniform(shape))
    sums = [p.reduce("reduce_sum", x, axes) for axes in subsets(len(shape))[1:]]
    return p, sums


@pytest.mark.parametrize(
    "shape", [(1009, 1013), (333_337, 3), (3, 333_337), (53, 211, 97)], ids=str
)
def test_same_bits_with_any_thread_count(cpu, shape):
    p, sums = inexact_sums(shape)
    first, *others = (p.run(cpu, *sums, flags=[f"--threads={n}"]) for n in (1, 2, 7, 7))
    x = widen(p.inputs[0])
    for got, axes in zip(first, subsets(len(shape))[1:], strict=True):
        assert np.all(np.abs(got - x.sum(axes)) <= 1e-6 * np.abs(x).sum(axes))
    for other in others:
        for value, got, expected in zip(sums, other, first, strict=True):
            assert_same(got, expected, value.label)


def test_same_bits_from_run_to_run(target, monkeypatch):
    p, sums = inexact_sums((131, 257))
    runs = []
    for seed in ("1", "2"):
        # A simulated GPU draws its order of blocks and warps from this.
        monkeypatch.setenv("PTXSIM_SEED", seed)
        runs.append(p.run(target, *sums))
    for value, got, expected in zip(sums, *runs, strict=True):
        assert_same(got, expected, value.label)


@pytest.mark.parametrize("length", [1008, 1490, 2094])
def test_sibling_of_a_result_larger_than_the_caches(cpu, length):
    """Streaming stores must be aligned, but a row's odd end still counts, and only once."""
    p = Program("dynamic")
    x, y = integers(p, (3001, 1, length)), integers(p, (3001, 1, 1))
    pairs = integers(p, (1, 2, 1))
    for axes in ([2], [0, 2], [0]):
        shifted = p.op("broadcast_add", p.op("broadcast_add", x, y), pairs)
        p.check(cpu, shifted, p.reduce("reduce_sum", shifted, axes))


def exact_factors(shape, element):
    """Odd integers, whose products wrap and never vanish; or floats that multiply exactly."""
    if element in INTS:
        return values.random_bits(shape, element) | 1
    random = np.random.default_rng(0)
    factors = random.choice([-1.0, 1.0], shape)
    factors.flat[random.choice(factors.size, 8, replace=False)] *= [2, 0.5, 3, 2, 0.25, 3, 4, 3]
    return array(factors, element)


@pytest.mark.parametrize("element", NUMBERS)
def test_products(target, element):
    p = Program("dynamic")
    operands = [p.argument(exact_factors(s, element)) for s in [(5, 7, 37), (1031, 3), (3, 1031)]]
    operands += [p.constant(exact_factors((5, 19), element)), integers(p, (3, 0), element)]
    results = [p.reduce("reduce_prod", x, axes) for x in operands for axes in subsets(len(x.shape))]
    p.check(target, *results)


@pytest.mark.parametrize("element", ["i32", "f32", "f64"])
def test_products_that_are_shared_out(target, element):
    p = Program("dynamic")
    x = p.argument(exact_factors((601, 515), element))
    p.check(target, *(p.reduce("reduce_prod", x, axes) for axes in subsets(2)[1:]))


@pytest.mark.parametrize("element", FLOATS)
def test_products_of_special_values(target, element):
    pairs = list(itertools.product([0.0, -0.0, -1, math.inf, -math.inf, math.nan], repeat=2))
    x = np.ones((len(pairs), 70))
    x[:, [3, 68]] = pairs
    p = Program()
    rows, columns = (p.argument(array(np.ascontiguousarray(v), element)) for v in (x, x.T))
    p.check(target, p.reduce("reduce_prod", rows, [1]), p.reduce("reduce_prod", columns, [0]))
