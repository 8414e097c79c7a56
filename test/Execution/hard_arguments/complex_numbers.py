"""Complex arguments: about each axis and cut, on the unit circle, and at the ends of the range."""

import math

import numpy as np

from harness.values import generator, with_neighbours
from oracle.elements import array, join_parts, limits, part_of


def _landmarks(element):
    info = limits(element)
    top, tiny, least = float(info.max), float(info.smallest_normal), float(info.smallest_subnormal)
    sizes = [0, least, tiny, math.sqrt(tiny), float(info.eps), 0.5, 2, math.sqrt(top), top]
    sizes += [math.pi / 2, 2 * math.pi, math.log(top) + 0.3, -math.log(least) - 3]
    part = part_of(element)
    positive = np.append(array(sizes, part), with_neighbours(array([1], part)))
    return np.concatenate([positive, -positive])


def _draw(element, rng, count):
    """`count` numbers of each kind, in f64."""
    info = limits(element)

    def scatter(low, high):
        return rng.choice([-1, 1], count) * 2 ** rng.uniform(low, high, count)

    def either_way(across, up):
        return np.where(rng.random(count) < 0.5, across + 1j * up, up + 1j * across)

    whole, small = (info.minexp - info.nmant, info.maxexp - 0.01), (-info.nmant - 10, 0)
    circle = np.exp(1j * scatter(-info.nmant / 2, 2)) * (1 + scatter(*small))
    yield scatter(-3, 2) + 1j * scatter(-3, 2)
    yield scatter(-12, 8) + 1j * scatter(-12, 8)
    yield join_parts(scatter(*whole), scatter(*whole))
    yield scatter(whole[0], whole[1] - 1) * np.exp(1j * scatter(-2, 3))
    yield either_way(scatter(-2, 3), scatter(whole[0], 0) * (rng.random(count) < 0.7))
    yield either_way(rng.choice([-1, 1], count) + scatter(*small), scatter(*small))
    yield either_way(np.rint(scatter(0, 8)) * np.pi / 2 + scatter(*small), scatter(*small))
    yield either_way(math.log(info.max) * scatter(-0.01, 0.2), scatter(-10, 3))
    yield circle - rng.integers(0, 2, count)


def build(name, element, count):
    """One array for each operand of the op."""
    rng = generator(name, element)
    marks = _landmarks(element)
    with np.errstate(all="ignore"):
        first, second = (
            array(np.concatenate([*_draw(element, rng, count)]), element) for _ in "xy"
        )
        if name == "pow":
            # Powers from the whole range, with up to thousands of turns.
            span = math.log(limits(element).max)
            wanted = rng.uniform(-span, span, first.size) + 1e4j * rng.uniform(-1, 1, first.size)
            wanted *= 2.0 ** -rng.integers(0, 14, first.size)
            return first, array(wanted / np.log(first.astype(np.complex128)), element)
    grid = join_parts(marks[:, None], marks).ravel()
    if name == "div":
        return np.append(first, grid), np.append(second, rng.permutation(grid))
    return (np.append(first, grid),)
