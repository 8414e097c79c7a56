"""Test inputs: each type's special and extreme values, and seeded random ones."""

import functools
import math
import zlib

import numpy as np

from oracle import evaluate
from oracle.casts import wrap
from oracle.elements import (
    BYTE_FLOATS,
    COMPLEX,
    DTYPES,
    FLOATS,
    INTS,
    array,
    bits,
    join_parts,
    limits,
    part_of,
    widen,
)

# The folder leaves larger constants alone.
FOLD_LIMIT = 1024


def generator(*key):
    return np.random.default_rng(zlib.crc32(repr(key).encode()))


def _by_parts(draw, shape, element, *options, seed):
    parts = (draw(shape, part_of(element), *options, seed=(seed, part)) for part in "ri")
    return join_parts(*parts)


def uniform(shape, element="f32", low=-2.0, high=2.0, seed=0):
    if element in COMPLEX:
        return _by_parts(uniform, shape, element, low, high, seed=seed)
    return array(generator(shape, seed).uniform(low, high, shape), element)


def small_integers(shape, element="f32", seed=0):
    """Non-zero, and small enough that sums are exact in any order."""
    if element in COMPLEX:
        return _by_parts(small_integers, shape, element, seed=seed)
    rng = generator(shape, seed)
    signs = 1 if element.startswith("u") else rng.choice([-1, 1], shape)
    return array(rng.integers(1, 10, shape) * signs, element)


def random_bits(shape, element, seed=0):
    """Every bit pattern alike, so floats of every exponent; but no signalling NaNs."""
    if element in COMPLEX:
        return _by_parts(random_bits, shape, element, seed=seed)
    rng = generator(shape, element, seed)
    if element == "i1":
        return np.asarray(rng.random(shape) < 0.5)
    size = DTYPES[element].itemsize
    values = rng.integers(0, 1 << 8 * size, shape, f"u{size}").view(DTYPES[element])
    if element in FLOATS:
        values[np.isnan(widen(values))] = math.nan
    return values


def _distinct(*parts):
    values = np.concatenate(parts)
    return values[np.sort(np.unique(bits(values), return_index=True)[1])]


def _with_negatives(values):
    return np.concatenate([values, -values])


def with_neighbours(values):
    highest = 448 if values.dtype == DTYPES["f8E4M3FN"] else math.inf
    ends = [np.full_like(values, end) for end in (-highest, highest)]
    return _distinct(values, *(evaluate("nextafter", values, end) for end in ends))


@functools.cache
def special(element):
    """At most 32 values, so that all their pairs fold."""
    if element == "i1":
        return np.array([False, True])
    info = limits(element)
    if element in COMPLEX:
        parts = array([0, -0.0, 1, -2.5, math.inf], part_of(element))
        extremes = [complex(math.nan, 1), complex(0, math.nan), complex(-math.inf, math.nan)]
        extremes += [complex(info.max, -info.max), complex(info.smallest_subnormal, 0), 0.1 + 3j]
        return np.append(join_parts(parts[:, None], parts), array(extremes, element))
    if element in INTS:
        width, half = info.bits, 1 << info.bits // 2
        values = [0, 1, 2, 3, 7, 10, 11, width - 1, width, width + 1, half - 1, half, half + 1]
        values += [-1, -2, -3, -7, -width, -half, 1 << width - 2, info.max // 3]
        values += [1 << width - 1, (1 << width - 1) + 1, (1 << width - 1) - 1, (1 << width - 1) - 2]
        # The first integers that f32 and f64 cannot hold.
        values += [(1 << 24) + 1, -(1 << 24) - 1, (1 << 53) + 1, -(1 << 53) - 1]
        return _distinct(array([wrap(value, element) for value in values], element))
    eps = float(info.eps)
    both = [0, info.smallest_subnormal, info.smallest_normal, 0.1, 0.5, 1, 2, 3, 5.5]
    both += [2 / eps - 1, info.max, math.inf, math.nan]
    single = [1 - eps / 2, 1 + eps, 4 / eps, 2 * math.sqrt(info.max), 1e-5]
    return np.concatenate(
        [_with_negatives(array([float(v) for v in both], element)), array(single, element)]
    )


def _float_landmarks(element):
    """Where a function has a pole, a zero, a tie, or a result at the end of the type's range."""
    info = limits(element)
    top, eps = float(info.max), float(info.eps)
    tiny, least = float(info.smallest_normal), float(info.smallest_subnormal)
    edges = [0.5, 1, 1.5, 2, 2.5, 0.5 / eps, 1 / eps, tiny, top, math.sqrt(top), math.sqrt(tiny)]
    edges += [math.log(top), math.log(top) + math.log(2), math.log(tiny), math.log(least)]
    edges += [math.pi / 2, math.pi, 3, 10]
    points = [0.25, math.sqrt(0.5), math.e, 8, 27, 100, 1000, 1e-10, 1e-20, 1e-38, 1e-310]
    points += [1e10, 1e19, 1e22, 3e38, 1e154, 1e200, 1e303, 2.5e305, 2e36, 4e36, top / 2]
    # exp, sinh and cosh overflow; erf saturates; erfc underflows; tgamma does both.
    points += [11, 11.7, 88.5, 89, 89.4, 103, 709.5, 710.2, 710.47, 744.4, 3.9, 5.9, 9.1, 10.05]
    points += [19.1, 26.5, 27.2, 9.2, 34.5, 35.03, 38.5, 41.5, 170.5, 171.6, 177.5, 183.5, 200.5]
    # Zeros of digamma and lgamma; large arguments close to a multiple of pi / 2.
    points += [1.4616321449683623, 0.5040830082644554, 2.4570247382208006, 2.7476826467274127]
    points += [355, 52174, 24115104, 16367173 * 2.0**72, 6381956970095103 * 2.0**797]
    edges, points = (_with_negatives(array(values, element)) for values in (edges, points))
    return _distinct(with_neighbours(edges), points)


@functools.cache
def whole_domain(element):
    """An odd number of values that cover the domain of every unary op, few enough to fold."""
    if element == "i1":
        return random_bits(67, element)
    if element in INTS:
        small = array([wrap(value, element) for value in range(-20, 41)], element)
        return np.concatenate([special(element), small, random_bits(131, element)])[:131]
    if element in BYTE_FLOATS:
        return np.resize(np.arange(256, dtype=np.uint8), 257).view(DTYPES[element])
    if element in COMPLEX:
        return np.concatenate([special(element), uniform(36, element, -4, 4)])
    rng = generator(element)
    spans = [(-1, 1), (0.5, 2.5), (-4, 4), (-12, 12), (-40, 40), (-190, 190), (-760, 760)]
    drawn = [rng.uniform(low, high, 60) for low, high in spans]
    drawn += [rng.choice([-1, 1], 90) * 2 ** rng.uniform(-40, 40, 90)]
    drawn += [rng.choice([-1, 1], 40) * (1 - 2 ** rng.uniform(-limits(element).nmant, -1, 40))]
    parts = [special(element), _float_landmarks(element), array(np.concatenate(drawn), element)]
    return np.concatenate([*parts, random_bits(FOLD_LIMIT, element)])[: FOLD_LIMIT - 5]


def _float_pairs(element, rng, n):
    info = limits(element)

    def between(low, high):
        return rng.uniform(low, high, n)

    yield between(-10, 10), between(-10, 10)
    yield between(-800, 800), between(-800, 800)
    yield between(-10, 10), np.rint(between(-20, 20))
    # Alike in size, at every size: hypot, atan2 and logaddexp must scale.
    scale = 2 ** between(info.minexp - info.nmant, info.maxexp - 1)
    yield scale * between(-2, 2), scale * between(-2, 2)
    # Powers that span the type's range, from bases far from 1 and close to it.
    for base in (2 ** between(-12, 12), 1 + between(-1, 1) * 2 ** between(-info.nmant, -1)):
        base = widen(array(base, element))
        yield base, between(info.minexp - info.nmant, info.maxexp) / np.log2(base)
    # Quotients close to an integer, where a cheap floor or remainder is off by one.
    divisor = widen(array(between(-3, 3), element))
    yield divisor * np.rint(2 ** between(0, info.nmant + 3)), divisor
    # logaddexp cancels to zero.
    share = between(0.01, 0.99)
    yield np.log(share), np.log1p(-share)
    # Differences close to approx_equal's default tolerance.
    start = between(0, 1e-4)
    yield start, start + between(0.9e-5, 1.1e-5)


@functools.cache
def random_pairs(element):
    """Two arrays of one odd length, few enough to fold."""
    x, y = (random_bits(131, element, seed) for seed in (1, 2))
    if element == "i1" or element in BYTE_FLOATS:
        return x, y
    if element in COMPLEX:
        return uniform(67, element, seed=1), uniform(67, element, seed=2)
    rng = generator(element, "pairs")
    if element in INTS:
        # Divisors of every size, and counts and exponents around the width.
        width = limits(element).bits
        shifted = y >> rng.integers(0, width, len(y)).astype(y.dtype)
        counts = rng.integers(-3, width + 3, len(y)).astype(y.dtype)
        return np.tile(x, 3), np.concatenate([y, shifted, counts])
    with np.errstate(all="ignore"):
        xs, ys = zip(*_float_pairs(element, rng, 60), strict=True)
    return tuple(
        np.concatenate([first, array(np.concatenate(rest), element)])
        for first, rest in ((x, xs), (y, ys))
    )


def special_pairs(element):
    """Every pair of special values, as two flat arrays."""
    values = special(element)
    return np.repeat(values, len(values)), np.tile(values, len(values))
