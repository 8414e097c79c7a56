"""The loops that a shape or a memory layout leads to: none may change a value."""

import numpy as np
import pytest

from harness import CPU_ARCHITECTURES, Program, assert_same, movement, values

both_styles = pytest.mark.parametrize("style", ["static", "dynamic"])


def random(program, shape, element="f32", order="C"):
    array = values.random_bits(shape, element, seed=len(program.inputs))
    return program.argument(np.asarray(array, order=order))


def combine(program, x, y):
    return program.op("broadcast_sub", x, y)


@both_styles
@pytest.mark.parametrize("element", ["ui8", "bf16", "f32", "f64"])
def test_short_inner_axes(target, element, style):
    p = Program(style)
    results = []
    for inner in range(2, 8):
        x, row, column = (random(p, s, element) for s in [(101, inner), (inner,), (101, 1)])
        results.append(p.op("broadcast_mul", combine(p, x, row), column))
    results.append(combine(p, random(p, (101, 1), element), random(p, (3,), element)))
    results.append(combine(p, random(p, (5, 37, 3), element), random(p, (5, 1, 3), element)))
    p.check(target, *results)


@pytest.mark.parametrize("element", ["ui8", "bf16", "f32", "f64"])
def test_short_row_repeated_many_times(cpu, element):
    p = Program("dynamic")
    results = []
    for inner in (2, 3, 4, 5, 6, 7, 12, 17, 33):
        x, row = random(p, (9001, inner), element), random(p, 2 * inner, element)
        for view in (slice(0, inner), slice(1, 2 * inner, 2)):
            results.append(combine(p, x, p.slice(row, view)))
    planes, rows, scale = (random(p, s, element) for s in [(3, 1031, 3), (3, 1, 3), (3, 1, 1)])
    product = p.op("broadcast_mul", combine(p, planes, rows), scale)
    p.check(cpu, *results, product, p.op("broadcast_less", planes, rows))


@pytest.mark.parametrize("element", ["ui8", "bf16", "f32", "f64"])
def test_longer_row_repeated_many_times(cpu, element):
    """The kernel's rows then start at another place of the repeated row each time."""
    p = Program("dynamic")
    shapes = [((2111, inner), (inner,)) for inner in (65, 127, 128, 129, 200, 257)]
    shapes += [((2, 1031, 129), (2, 1, 129)), ((1031, 3, 43), (3, 1))]
    results = [combine(p, random(p, lhs, element), random(p, rhs, element)) for lhs, rhs in shapes]
    for inner in (129, 256):
        padded = p.slice(random(p, (1031, 300), element), slice(0, 1031), slice(1, 1 + inner))
        results.append(combine(p, padded, random(p, inner, element)))
    p.check(cpu, *results)


@pytest.mark.parametrize("element", ["ui8", "f32"])
def test_repeats_of_every_count_of_registers(cpu, element):
    """A costly kernel has these copied out, 16 bytes at a time."""
    p = Program("dynamic")
    results = []
    for inner in (5, 9, 12, 17, 24, 31, 33, 47, 65, 81, 97, 113, 127):
        x = random(p, (7, 5, inner), element)
        for shape in [(7, 1, inner), (7, 5, 1)]:
            results.append(p.op("broadcast_floor_mod", x, random(p, shape, element)))
    p.check(cpu, *results)


@pytest.mark.parametrize("arch", CPU_ARCHITECTURES)
@pytest.mark.parametrize("element", ["ui8", "bf16", "f32", "f64"])
def test_short_axes_that_are_many_enough_to_shuffle(cpu, element, arch):
    p = Program("dynamic")
    pairs = [((150_001 // inner, inner), (150_001 // inner, 1)) for inner in (2, 3, 5, 7, 33)]
    pairs += [((2003, *box), (2003, 1, box[1])) for box in [(4, 4), (32, 3), (3, 20)]]
    pairs += [((3, 20_011, 3), (20_011, 1)), ((20_011, 2, 3), (20_011, 2, 1))]
    results = [combine(p, random(p, lhs, element), random(p, rhs, element)) for lhs, rhs in pairs]
    x, wide = random(p, (20_011, 5), element), random(p, (20_011, 6), element)
    for columns in (slice(2, 3), slice(1, 6)):
        results.append(combine(p, x, p.slice(wide, slice(0, 20_011), columns)))
    mask, gain = random(p, (20_011, 1), "i1"), random(p, (20_011, 1), "f64")
    scaled = p.op("broadcast_mul", combine(p, p.cast(x, "f64"), p.cast(mask, "f64")), gain)
    p.check(cpu, *results, scaled, flags=[f"--arch={arch}"])


@pytest.mark.parametrize("arch", CPU_ARCHITECTURES)
@pytest.mark.parametrize("element", ["ui8", "bf16", "f32", "f64"])
def test_short_rows_that_go_abreast(cpu, element, arch):
    """A vector holds several rows, and those that are left over go one by one."""
    p = Program()
    results = []
    for length in (4, 7, 8, 15, 16, 24, 31, 32, 40, 64, 65, 100, 160, 320):
        x, column = random(p, (1003, length), element), random(p, (1003, 1), element)
        padded = p.slice(
            random(p, (1003, length + 3), element), slice(0, 1003), slice(2, length + 2)
        )
        planes, rows = random(p, (51, 7, length), element), random(p, (51, 1, length), element)
        results += [combine(p, *pair) for pair in [(x, column), (padded, x), (planes, rows)]]
    p.check(cpu, *results, flags=[f"--arch={arch}"])


@pytest.mark.parametrize("element", ["i8", "f16", "f32", "i64"])
def test_lengths_around_the_vector_widths(target, element):
    p = Program()
    lengths = [1, 2, 3, 4, 7, 8, 9, 15, 16, 17, 31, 33, 63, 64, 65, 129, 257, 1025]
    p.check(
        target, *(combine(p, random(p, (2, n), element), random(p, n, element)) for n in lengths)
    )


@both_styles
def test_stretched_middle_axes(target, style):
    p = Program(style)
    others = [(3, 1, 5, 19), (3, 1, 1, 19), (1, 4, 1, 19), (3, 1, 5, 1), (4, 1, 1), (4, 5, 1)]
    results = [combine(p, random(p, (3, 4, 5, 19)), random(p, shape)) for shape in others]
    p.check(target, *results, combine(p, random(p, (3, 1, 5, 1)), random(p, (4, 1, 20))))


@both_styles
@pytest.mark.parametrize("orders", ["FF", "FC", "CF"])
def test_fortran_order(target, orders, style):
    p = Program(style)
    pairs = [((37, 19), (37, 19)), ((37, 19), (19,)), ((3, 67), (3, 1)), ((5, 7, 19), (5, 1, 19))]
    results = [
        combine(p, random(p, lhs, element, orders[0]), random(p, rhs, element, orders[1]))
        for lhs, rhs in pairs
        for element in ("i8", "f32")
    ]
    p.check(target, *results, p.op("neg", p.arguments[0]), p.arguments[1])


@pytest.mark.parametrize("element", ["ui8", "bf16", "f32", "f64"])
def test_transposed_operand_with_long_rows(cpu, element):
    p = Program("dynamic")
    results = []
    for shape in [(2, 1031), (3, 1031), (17, 515), (67, 4099), (1031, 517), (3, 35, 521)]:
        x, y, z = (random(p, shape, element, order) for order in "CFF")
        results += [combine(p, x, y), combine(p, y, z), combine(p, combine(p, x, y), z)]
    p.check(cpu, *results)


@pytest.mark.parametrize("element", ["ui8", "bf16", "f32", "f64"])
def test_transposed_records_of_a_few_fields(cpu, element):
    """As between an image's pixels and its planes, in both directions."""
    p = Program("dynamic")
    results = []
    for fields in range(2, 18):
        for shape in [(1031, fields), (fields, 1031)]:
            x, y, z = (random(p, shape, element, order) for order in "CFC")
            results.append(combine(p, combine(p, x, y), z))
    p.check(cpu, *results)


@pytest.mark.parametrize("element", ["ui8", "bf16", "f32", "f64"])
def test_fields_of_records_as_operands(cpu, element):
    """As with an image's channels. A crop keeps the rows apart, and one field is left out."""
    p = Program("dynamic")
    results = []
    for count, width in [(2, 1031), (3, 77), (4, 5), (17, 40)]:
        image = random(p, (7, width + 1, count), element)
        fields = [
            p.slice(image, slice(0, 7), slice(1, width + 1), slice(at, at + 1))
            for at in range(count)
        ]
        mixed = [combine(p, x, y) for x, y in zip(fields, fields[1:] + fields[:1], strict=True)]
        results += [movement.concat(p, mixed[::-1], 2), combine(p, fields[0], fields[-1])]
    p.check(cpu, *results)


@both_styles
@pytest.mark.parametrize("element", ["i1", "ui8", "f16", "f32", "f64"])
def test_views(target, element, style):
    p = Program(style)
    line, matrix = random(p, 203, element), random(p, (23, 41), element)
    pairs = [
        (p.slice(line, slice(1, 200)), p.slice(line, slice(3, 202))),
        (p.slice(line, slice(1, 201, 2)), p.slice(line, slice(0, 100))),
        (p.slice(matrix, slice(0, 23), 5), p.slice(matrix, 7, slice(1, 24))),
        (p.slice(matrix, slice(1, 22), slice(1, 33)), p.slice(line, slice(5, 37))),
        (p.slice(matrix, slice(1, 23, 2), slice(2, 41, 3)), p.slice(line, 9)),
        (p.slice(matrix, slice(0, 23), slice(1, 4)), p.slice(matrix, slice(0, 23), slice(9, 10))),
        (p.slice(matrix, slice(4, 4), slice(0, 41)), p.slice(matrix, 0, slice(0, 41))),
    ]
    name = "broadcast_bitwise_xor" if element == "i1" else "broadcast_sub"
    p.check(target, *(p.op(name, x, y) for x, y in pairs), pairs[4][0])


@both_styles
def test_view_of_a_result(target, style):
    p = Program(style)
    whole = combine(p, random(p, (9, 1)), random(p, (1, 37)))
    left, right = (p.slice(whole, slice(0, 9), slice(start, start + 36)) for start in (0, 1))
    p.check(target, combine(p, right, left), whole)


@both_styles
@pytest.mark.parametrize("rank", [6, 9, 33, 64])
def test_high_rank(target, rank, style):
    # The operands stretch in turn, so that no two of the nine long axes can merge.
    lhs, rhs = [1] * rank, [1] * rank
    for turn, axis in enumerate(np.linspace(0, rank - 1, min(rank, 9)).astype(int)):
        (lhs, rhs)[turn % 2][axis] = 2 + turn % 3 // 2
    p = Program(style)
    p.check(target, combine(p, random(p, tuple(lhs)), random(p, tuple(rhs))))


@both_styles
def test_more_rows_than_a_grid_dimension_holds(target, style):
    p = Program(style)
    p.check(target, combine(p, random(p, (70001, 1)), random(p, (1, 2))))


def test_operands_of_mixed_widths(target):
    p = Program("dynamic")
    byte, half, double = random(p, (5, 67), "ui8"), random(p, (5, 1), "f16"), random(p, 67, "f64")
    product = p.op("broadcast_mul", p.cast(byte, "f16"), half)
    total = p.op("broadcast_add", p.cast(product, "f64"), double)
    p.check(target, product, total, p.op("broadcast_less", total, double), p.cast(total, "i16"))


@pytest.mark.parametrize("element", ["f32", "f64"])
def test_costly_work_gives_the_same_bits_stretched_or_not(target, element):
    angle, scale = values.uniform((23, 1), element, -9, 9), values.uniform((23, 19), element)
    results = []
    for style in ("static", "dynamic"):
        for operand in (angle, np.repeat(angle, 19, axis=1)):
            p = Program(style)
            costly = p.op("exp", p.op("cos", p.argument(operand)))
            product = p.op("broadcast_mul", costly, p.argument(scale))
            results += p.check(target, product, rtol=16 * np.finfo(scale.dtype).eps)
    for result in results[1:]:
        assert_same(result, results[0])


@pytest.mark.parametrize(
    ("lhs", "rhs", "order"),
    [
        ((1_000_003,), (1,), "C"),
        ((1009, 1013), (1013,), "C"),
        ((1009, 1013), (1009, 1013), "F"),
        ((3, 333_337), (3, 1), "C"),
        ((333_337, 3), (3,), "C"),
        ((11, 53, 41, 43), (53, 1, 1), "C"),
    ],
    ids=str,
)
def test_thread_count_changes_nothing(cpu, lhs, rhs, order):
    x, y = np.asarray(values.uniform(lhs), order=order), values.uniform(rhs, seed=1)
    p = Program("dynamic")
    difference = combine(p, p.argument(x), p.argument(y))
    results = difference, p.op("tanh", difference)
    runs = [p.run(cpu, *results, flags=[f"--threads={n}"]) for n in (1, 2, 7)]
    np.testing.assert_allclose(runs[0][1], np.tanh((x - y).astype(np.float64)), rtol=3e-7)
    for exact, inexact in runs:
        assert_same(exact, x - y)
        assert_same(inexact, runs[0][1])


@pytest.mark.parametrize("length", [129, 208, 1000, 1001, 4093, 20_011])
def test_results_larger_than_the_caches(cpu, length):
    """Such results may be written with streaming stores, which need an aligned address."""
    rows = 5_000_000 // length
    p = Program("dynamic")
    x = random(p, (rows, length))
    for other in (length, (rows, 1)):
        y = random(p, other)
        p.check(cpu, combine(p, x, y), p.op("broadcast_less", x, y))


def test_large_result_of_small_operands(cpu):
    p = Program("dynamic")
    p.check(cpu, combine(p, random(p, (4099, 1)), random(p, (1, 4093))))
