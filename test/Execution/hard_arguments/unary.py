"""Roots, poles, the ends of the range, and the places where a method changes."""

import math

import numpy as np

import oracle
from oracle.elements import array, element_of, limits
from oracle.functions import mp

from .floats import approaching, around, from_ordinals, powers_of_two, to_ordinals

PERIODIC = ("sin", "cos", "tan")
EXPONENTIAL = ("exp", "expm1", "sinh", "cosh", "tanh")
GAMMAS = ("tgamma", "lgamma", "digamma", "trigamma")


def _convergents(numerator, denominator, limit):
    """The denominators, below `limit`, of the convergents of a continued fraction."""
    found = [0, 1]
    numerator %= denominator
    while numerator and (following := denominator // numerator * found[-1] + found[-2]) < limit:
        found.append(following)
        numerator, denominator = denominator % numerator, numerator
    return found


def near_quarter_turns(element):
    """For each binade, the floats that come closest to a multiple of pi/2.

    With u the last place, m u is close to one where m is the denominator of a convergent of
    u * 2/pi. The last convergents come closest, and an earlier one adds a middling distance.
    """
    info = limits(element)
    precision = info.maxexp + 4 * info.nmant
    with mp.workprec(precision + 64):
        two_over_pi = int(mp.ldexp(2 / mp.pi, precision))
    least = 1 << info.nmant
    angles = []
    for binade in range(info.maxexp):
        place = binade - info.nmant
        found = _convergents(two_over_pi, 1 << precision - place, 2 * least)
        before, last = found[-2:]
        semiconvergent = before + (2 * least - 1 - before) // last * last
        earlier = found[1 + binade % (len(found) - 1)]
        # The first multiples that lie in the binade itself.
        multiples = [-(-least // m) * m for m in (last, before or 1, earlier)]
        angles += [math.ldexp(m, place) for m in (last, semiconvergent, *multiples)]
    angles = np.unique(array(angles, element))
    angles[::2] *= -1
    return angles


def _classify(name, x):
    """Equal numbers for results of the same kind."""
    result = oracle.nearest(oracle.evaluate(name, x))
    size = np.abs(result)
    is_subnormal = size < limits(element_of(x)).smallest_normal
    traits = [result < 0, np.isnan(result), np.isinf(result), size == 0, is_subnormal]
    # Where a function saturates, or its series ends after one term.
    traits += [size == 1, size == 2, result == x]
    return np.packbits(traits, axis=0)[0]


def _find_changes(name, starts, ends):
    """Bisects each interval for where the result changes sign, overflows, underflows and so on."""
    element = element_of(starts)
    found = []
    low, high = to_ordinals(starts), to_ordinals(ends)
    while len(low):
        differs = np.not_equal(*(_classify(name, from_ordinals(x, element)) for x in (low, high)))
        is_adjacent = high - low == 1
        found.append(low[differs & is_adjacent])
        low, high = low[differs & ~is_adjacent], high[differs & ~is_adjacent]
        middle = low + (high - low) // 2
        low, high = np.concatenate([low, middle]), np.concatenate([middle, high])
    return from_ordinals(np.concatenate(found), element)


def _thresholds(name, element):
    grid = np.append(powers_of_two(element, 32), array([0, 1.5, 3, 4], element))
    grid = np.unique(np.append(grid, [] if name in GAMMAS else -grid).astype(grid.dtype))
    if name in PERIODIC:
        grid = grid[np.abs(grid) <= 4]
    return _find_changes(name, grid[:-1], grid[1:])


def _between_poles(name, element):
    """The poles of a gamma function, and the roots and underflows between them."""
    far = np.ldexp(1.0, range(5, limits(element).nmant, 3))
    # Gamma underflows from -35 in f32, and from -171 in f64.
    counts = [*range(19), *far, 1023, 1024, *range(34, 44), *range(170, 186, 2)]
    poles = -array(counts, element)
    starts, ends = np.nextafter(poles - 1, poles), np.nextafter(poles, poles - 1)
    middles = poles - 0.5
    changes = _find_changes(name, np.append(starts, middles), np.append(middles, ends))
    return np.append(poles, changes)


def _method_changes(name, element):
    """Where an implementation is likely to switch its formula, its table entry or its scale."""
    points = [powers_of_two(element, 16), np.ldexp(1.0, range(-64, 65))]
    points.append(np.outer(np.ldexp(1.0, range(-2, 6)), 1 + np.arange(16) / 16).ravel())
    if name in PERIODIC:
        points.append(np.arange(200) * math.pi / 4)
    if name in EXPONENTIAL:
        last = 2 * (limits(element).maxexp + limits(element).nmant)
        points += [np.arange(64) * math.log(2) / 32, np.arange(1, last, 11) * math.log(2) / 2]
    exact = around(array(np.concatenate(points), element)).ravel()
    return np.append(exact, array(10.0 ** np.arange(-322, 309, 2), element))


def build(name, element):
    changes = _method_changes(name, element)
    parts = [changes, -changes, approaching(_thresholds(name, element)).ravel()]
    if name in PERIODIC:
        parts.append(near_quarter_turns(element))
    if name in GAMMAS:
        parts.append(approaching(_between_poles(name, element)).ravel())
    return np.unique(np.concatenate(parts))
