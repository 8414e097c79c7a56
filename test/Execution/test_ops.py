"""Every elementwise op on every type that it takes, in each form, against the oracle."""

import re

import ml_dtypes
import numpy as np
import pytest

from harness import CPU_ARCHITECTURES, Program, optimize, values
from harness.compare import difference, report
from oracle import BINARY, UNARY, is_bounded, ops_taking
from oracle.elements import BYTE_FLOATS, COMPLEX, DTYPES, ELEMENTS, FLOATS, SIGNED, array

every_element = pytest.mark.parametrize("element", ELEMENTS + COMPLEX)


def apply_all(program, ops, *operands, prefix=""):
    names = ops_taking(operands[0].element, ops)
    return [program.op(prefix + name, *operands) for name in names]


def exact_ops(ops, element):
    return {name: elements for name, elements in ops.items() if not is_bounded(name, element)}


def all_pairs(element):
    pairs = zip(values.special_pairs(element), values.random_pairs(element), strict=True)
    return [np.concatenate(parts) for parts in pairs]


def on_constants(program, element, unary, binary):
    special = values.special(element)
    column, row = program.constant(special[:, None]), program.constant(special)
    return [
        *apply_all(program, unary, program.constant(values.whole_domain(element))),
        *apply_all(program, binary, *map(program.constant, values.random_pairs(element))),
        *apply_all(program, binary, column, row, prefix="broadcast_"),
    ]


@every_element
def test_unary(target, element):
    p = Program("dynamic")
    p.check(target, *apply_all(p, UNARY, p.argument(values.whole_domain(element))))


@every_element
def test_pairwise(target, element):
    p = Program("dynamic")
    p.check(target, *apply_all(p, BINARY, *map(p.argument, all_pairs(element))))


@pytest.mark.parametrize("element", BYTE_FLOATS)
def test_all_pairs_of_bytes(target, element):
    """mpmath would take minutes over the transcendental ops, so cwise-accuracy judges those."""
    p = Program()
    every = values.whole_domain(element)[:256]
    x, y = p.argument(every[:, None]), p.argument(every)
    results = apply_all(p, exact_ops(BINARY, element), x, y, prefix="broadcast_")
    got = {x.label.split()[2]: z for x, z in zip(results, p.check(target, *results), strict=True)}
    theirs = {"add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.divide}
    theirs |= {"floor_div": np.floor_divide, "floor_mod": np.remainder, "mod": np.fmod}
    with np.errstate(all="ignore"):
        report(
            (name, difference(got[f"cwise.broadcast_{name}"], function(every[:, None], every)))
            for name, function in theirs.items()
        )


@every_element
@pytest.mark.parametrize("column", ["lhs", "rhs"])
def test_broadcast(target, element, column):
    """An operand that is fixed along a row may take its own path, as a prepared divisor does."""
    p = Program()
    special = values.special(element)
    operands = [p.argument(special[:, None]), p.argument(np.tile(special, 3))]
    if column == "rhs":
        operands.reverse()
    p.check(target, *apply_all(p, BINARY, *operands, prefix="broadcast_"))


@every_element
@pytest.mark.sweep(one_in=4)
def test_constant_operands(target, element):
    p = Program()
    p.check(target, *on_constants(p, element, UNARY, BINARY))


@every_element
@pytest.mark.usefixtures("cpu")
def test_exact_ops_fold_away(element):
    p = Program()
    binary = exact_ops(BINARY, element)
    if element in COMPLEX:
        # It takes a magnitude.
        del binary["approx_equal"]
    results = on_constants(p, element, exact_ops(UNARY, element), binary)
    folded = optimize(p.text(*results), "--canonicalize")
    assert set(re.findall(r"= (\w+\.\w+)", folded)) == {"cwise.constant"}


@pytest.mark.parametrize("element", ["i1", "i8", "ui32", "i64", "bf16", "f32", COMPLEX[0]])
def test_identities_hold_for_every_value(target, element):
    """A splat or a repeated operand invites a rewrite that NaN, infinity, -0 or MIN would break."""
    special = values.special(element)
    splats = {"i1": [0, 1], "ui32": [0, 1], "f32": [0.0, -0.0, 1, -1, 0.5, 2]}
    splats = (splats | {COMPLEX[0]: [0j, -0j, complex(-0.0, 0), 1]}).get(element, [0, -1])
    p = Program()
    x = p.argument(special)
    p.check(target, *apply_all(p, BINARY, x, x))
    names = "add sub mul div floor_div floor_mod mod safe_div pow minimum maximum less shift_right"
    names += " bitwise_and bitwise_or bitwise_xor logical_and logical_or"
    ops = {name: BINARY[name] for name in names.split()}
    for splat in splats:
        p = Program()
        x, c = p.argument(special), p.constant(array(splat, element))
        results = apply_all(p, ops, x, c, prefix="broadcast_")
        p.check(target, *results, *apply_all(p, ops, c, x, prefix="broadcast_"))


@pytest.mark.parametrize("element", ["i8", "ui16", "i32", "ui64", *FLOATS, *COMPLEX])
@pytest.mark.parametrize("arity", ["unary", "binary"])
@pytest.mark.sweep(one_in=2)
def test_value_does_not_depend_on_position(cpu, element, arity):
    """Each value visits every lane of the vector body and of the tail, among other neighbours."""
    width = 67
    ops = UNARY if arity == "unary" else BINARY
    flat = [values.whole_domain(element)] if arity == "unary" else all_pairs(element)
    index = (np.arange(len(flat[0]))[:, None] + np.arange(width + 1)) % len(flat[0])

    p = Program("dynamic")
    references = p.run(cpu, *apply_all(p, ops, *map(p.argument, flat)))
    p = Program()
    # The unused last column keeps the rows from being merged into one long loop.
    rows = [p.slice(p.argument(x[index]), slice(0, len(index)), slice(0, width)) for x in flat]
    results = apply_all(p, ops, *rows)
    report(
        (result.label, difference(got, reference[index[:, :width]]))
        for result, got, reference in zip(results, p.run(cpu, *results), references, strict=True)
    )


@every_element
@pytest.mark.parametrize("arch", CPU_ARCHITECTURES)
@pytest.mark.sweep(one_in=4)
def test_single_registers_that_end_a_row(cpu, element, arch):
    """Only a cheap kernel has them, so each op gets a shape, and with it a kernel, of its own."""
    x, y = all_pairs(element)
    p = Program()
    results = []
    for ops, flat in [(UNARY, [x]), (BINARY, [x, y])]:
        for name in ops_taking(element, exact_ops(ops, element)):
            rows = len(x) // 15 + len(results)
            index = (15 * np.arange(rows)[:, None] + np.arange(256)) % len(x)
            views = [p.slice(p.argument(v[index]), slice(0, rows), slice(0, 255)) for v in flat]
            results.append(p.op(name, *views))
    p.check(cpu, *results, flags=[f"--arch={arch}"])


@pytest.mark.parametrize("element", SIGNED)
def test_signed_types_compute_as_signless(target, element):
    p = Program()
    x, y = (p.argument(v, element=f"s{element}") for v in values.special_pairs(element))
    unary = exact_ops(UNARY, element) | {"atan": UNARY["atan"]}
    casts = [p.cast(x, to) for to in (element, "si8", "si64", "ui64", "f32")]
    back = p.cast(p.argument(values.special("f32")), f"s{element}")
    p.check(target, *apply_all(p, BINARY, x, y), *apply_all(p, unary, x), *casts, back)


@pytest.mark.parametrize("element", FLOATS)
@pytest.mark.parametrize("source", ["argument", "constant"])
def test_tolerance_is_rounded_to_the_element_type(target, element, source):
    tolerances = [0.0, 1e-12, 1e-3, 0.1, 0.3, 1e5, 1e300]
    p = Program()
    gaps = values.with_neighbours(array([*tolerances, np.inf], element))
    x, y = map(getattr(p, source), (gaps[:, None], array([0, -0.0, 1e-9, 1, np.inf], element)))
    p.check(target, *(p.op("broadcast_approx_equal", x, y, tolerance=t) for t in tolerances))


@every_element
@pytest.mark.parametrize("source", ["argument", "constant"])
def test_select(target, element, source):
    p = Program("dynamic")
    make = getattr(p, source)
    x, y = values.special_pairs(element)
    special = values.special(element)
    pairwise = p.op("select", make(values.random_bits(len(x), "i1")), make(x), make(y))
    three_ways = (np.array([True, False])[:, None, None], special[:7, None], special)
    by_scalar = (np.array(False), special, special[-1:])
    p.check(
        target,
        pairwise,
        *(p.op("broadcast_select", *map(make, operands)) for operands in (three_ways, by_scalar)),
    )


def test_any_non_zero_byte_is_true(target):
    raw = [np.resize(array(pattern, "ui8"), 133) for pattern in ([0, 1, 2, 128, 255], [4, 0, 1])]
    p = Program()
    x, y = (p.argument(pattern != 0) for pattern in raw)
    p.inputs[:] = [pattern.view(bool) for pattern in raw]
    p.check(
        target,
        *apply_all(p, BINARY, x, y),
        *apply_all(p, UNARY, x),
        p.op("select", x, y, x),
        *(p.cast(x, element) for element in ("i8", "f32")),
    )


@pytest.mark.parametrize("element", ["i64", "ui64"])
def test_long_division_is_exact_where_floats_stop_being(target, element):
    """Whole vectors of each magnitude, since one huge lane decides for its neighbours."""
    random = np.random.default_rng(0)
    tops = np.repeat([2**bits for bits in (20, 40, 50, 51, 52, 53, 54, 62)], 256)
    y = random.integers(1, 2 ** random.integers(1, 20, tops.size))
    x = (tops - 1) // y * y - random.integers(0, 2, tops.size)
    if element == "i64":
        x, y = (n * random.choice([-1, 1], tops.size) for n in (x, y))
    program = Program()
    operands = [program.argument(n.astype(DTYPES[element])) for n in (x, y)]
    program.check(target, *(program.op(name, *operands) for name in ("div", "floor_mod")))


@pytest.mark.parametrize("element", FLOATS)
def test_scalb_rounds_once_at_every_count(target, element):
    """From both ends of the range, with mantissas that two roundings would get wrong."""
    info = ml_dtypes.finfo(DTYPES[element])
    eps = float(info.eps)
    x = [info.max, info.smallest_subnormal, 1 + eps, 1.5 - eps, -1.25 - eps]
    counts = np.arange(-3 * info.maxexp, 3 * info.maxexp)
    p = Program()
    operands = array(x, element)[:, None], array(counts, element)
    p.check(target, p.op("broadcast_scalb", *map(p.argument, operands)))


def test_root_of_a_cube_is_exact(cpu):
    roots = np.arange(-255, 256)
    p = Program()
    results = [p.op("cbrt", p.argument(array(roots**3, element))) for element in ("f32", "f64")]
    for got in p.run(cpu, *results):
        np.testing.assert_array_equal(got, roots)


@pytest.mark.parametrize("element", ["i64", "ui64"])
def test_huge_dividends_beside_a_multiple(target, element):
    """With divisors of every length, where a quotient from floats is most easily off by one."""
    random = np.random.default_rng(0)
    top = np.iinfo(DTYPES[element]).max
    divisors = [2**bits + step for bits in range(1, top.bit_length()) for step in (-1, 0, 1)]
    divisors += [int(2**bits) for bits in random.uniform(0, top.bit_length(), 500)]
    pairs = [
        (min(near // y * y + step, top), y)
        for y in divisors
        for near in (top, top // 3)
        for step in (-1, 0, y - 1)
        if near >= y
    ]
    program = Program()
    operands = [program.argument(n) for n in np.array(pairs, DTYPES[element]).T.copy()]
    program.check(target, *(program.op(name, *operands) for name in ("div", "mod")))
