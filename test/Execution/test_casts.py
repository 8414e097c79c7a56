"""`cwise.cast` between every two element types."""

import functools
import re

import numpy as np
import pytest

from harness import Program, assert_same, optimize, values
from oracle.casts import wrap
from oracle.elements import (
    BYTE_FLOATS,
    COMPLEX,
    DTYPES,
    ELEMENTS,
    FLOATS,
    INTS,
    array,
    bits,
    join_parts,
    limits,
    part_of,
)

# The bits that f16, bf16, f32 and f64 keep.
PRECISIONS = (11, 8, 24, 53)
EVERY_TYPE = ELEMENTS + COMPLEX


def near_ties(exponents):
    """Integers at and beside the midpoints of each float type, where a second rounding shows."""
    for precision in PRECISIONS:
        for exponent in (e for e in exponents if e >= precision):
            for odd in (1, 3):
                tie = (1 << exponent) + (odd << exponent - precision)
                yield from (tie - 1, tie, tie + 1, -tie - 1)


@functools.cache
def sources(element):
    if element == "i1" or element in BYTE_FLOATS:
        return values.whole_domain(element)
    if element in COMPLEX:
        parts = sources(part_of(element))
        return join_parts(parts, np.roll(parts, 5))
    bounds = [sign << width for width in (7, 8, 15, 16, 31, 32, 63, 64) for sign in (1, -1)]
    if element in INTS:
        chosen = [bound + step for bound in bounds for step in (-1, 0, 1)]
        chosen += [
            17,
            19,
            464,
            465,
            61439,
            61440,
            65504,
            65519,
            65520,
            *near_ties([11, 14, 24, 30, 31, 53, 60, 62, 63]),
        ]
        parts = [array([wrap(value, element) for value in chosen], element)]
    else:
        edges = [float(bound + step) for bound in bounds for step in (-1, 0)]
        for other in FLOATS:
            info = limits(other)
            eps, least = float(info.eps), float(info.smallest_subnormal)
            # Ties between normal values, between subnormal ones, and with infinity.
            ties = [1 + eps / 2, 1 + 3 * eps / 2, least / 2, 3 * least / 2, 5 * least / 2]
            ties += [float(info.smallest_normal) - least / 2]
            ties += [float(info.max) + 2.0 ** (info.maxexp - 2) * eps]
            edges += [*ties, *(-tie for tie in ties)]
        # A NaN whose payload is all in bits that a narrower type drops.
        low_nan = (bits(array([np.inf, -np.inf], element)) + 1).view(array(0, element).dtype)
        parts = [values.with_neighbours(array(edges, element)), low_nan]
        parts += [
            array([1e-39, -0.9, 127.9, 255.5], element),
            values.uniform(50, element, -300, 300),
        ]
    return np.concatenate([values.special(element), *parts, values.random_bits(101, element)])


@pytest.mark.parametrize("element", EVERY_TYPE)
@pytest.mark.parametrize("source", ["argument", "constant"])
def test_cast_to_every_type(target, element, source):
    p = Program("dynamic")
    x = getattr(p, source)(sources(element))
    p.check(target, *(p.cast(x, to) for to in EVERY_TYPE))


@pytest.mark.parametrize("element", EVERY_TYPE)
@pytest.mark.usefixtures("cpu")
def test_casts_fold_away(element):
    p = Program()
    x = p.constant(sources(element))
    folded = optimize(p.text(*(p.cast(x, to) for to in EVERY_TYPE)), "--canonicalize")
    assert set(re.findall(r"= (\w+\.\w+)", folded)) == {"cwise.constant"}


@pytest.mark.parametrize("element", BYTE_FLOATS)
def test_casts_to_bytes_agree_with_ml_dtypes(target, element):
    """From every 16-bit pattern, and from each tie between two bytes with its neighbours."""
    patterns = np.arange(1 << 16, dtype=np.uint16)
    inputs = [patterns.view(DTYPES[narrow]) for narrow in ("f16", "bf16", "i16", "ui16")]
    ordered = values.whole_domain(element)[:128].astype(np.float64)
    ties = np.append(ordered, [464, 61440, *(ordered[1:] + ordered[:-1]) / 2])
    inputs += [values.with_neighbours(array([*ties, *-ties], wide)) for wide in ("f32", "f64")]
    p = Program("dynamic")
    results = p.run(target, *(p.cast(p.argument(x), element) for x in inputs))
    for x, got in zip(inputs, results, strict=True):
        assert_same(got, array(x, element), f"from {x.dtype}")


@pytest.mark.parametrize("element", ["i32", "i64", "ui64", "f32", "f64"])
def test_two_casts_are_not_merged(target, element):
    p = Program()
    x = p.argument(sources(element))
    middles = [p.cast(x, middle) for middle in ("i1", "i8", "ui16", "i64", *FLOATS)]
    ends = dict.fromkeys((element, "bf16", "f32"))
    p.check(target, *(p.cast(middle, to) for middle in middles for to in ends))
