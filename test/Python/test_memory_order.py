"""A result has NumPy's memory order, also where an operator of NumPy's reuses a temporary."""

import functools

import numpy as np
import pytest

import cwise
from differential.judge import poisoning, same


# NumPy reuses only large arrays.
@pytest.fixture(params=[6, 120_000], ids=["tiny", "large"])
def x(request):
    with poisoning():
        yield np.arange(1.0, request.param + 1)


def temporaries_that_numpy_reuses(jit, x):
    """The sum takes the memory, and so the order, of the first operand that is no view."""
    rows = x.reshape(-1, 3)
    functions = [
        lambda a, f: np.tile(a[:1], (len(a), 1)) + abs(f),
        lambda a, f: np.roll(a, 1) + abs(f),
        lambda a, f: np.roll(a, 1, 0) + abs(f),
        lambda a, f: np.cross(a, a) + abs(f),
        lambda a, f: np.isclose(a, 2) | (f > 2),
    ]
    return [jit(f)(rows, np.asfortranarray(rows)) for f in functions]


def a_temporary_from_a_list(jit, x):
    rows = x.reshape(-1, 3)
    add = jit(lambda arrays, a: arrays.pop() + a)
    return [add([np.asfortranarray(rows)], rows) for _ in range(3)]


def results_that_are_views(jit, x):
    """The caller's next operator may reuse a result's memory only if it is no view."""
    functions = [
        *(lambda a: np.tile(a, 2), lambda a: np.tile(a, 1), lambda a: np.repeat(a, 2, 0)),
        *(lambda a: np.roll(a, 1), lambda a: np.roll(a[0], 1), lambda a: np.roll(a, 1, 0)),
        *(lambda a: np.cross(a, a), lambda a: np.isclose(a, 2), lambda a: (a + 1).reshape(3, -1)),
    ]
    results = [(f(rows), f(rows)) for f in map(jit, functions) for rows in [x.reshape(-1, 3)]]
    tile = jit(lambda a, n: np.tile(a, n))
    results.append([tile(x, n) for n in (2, 1, 3)])
    return results, [y.flags.owndata for pair in results for y in pair]


def operators_called_as_methods(jit, x):
    """NumPy reuses no temporary for these."""
    rows = x.reshape(-1, 3)
    functions = [lambda a, f: (f * 2).__add__(a), lambda a, f: np.sort(f, 0).__sub__(a)]
    return [jit(f)(rows, np.asfortranarray(rows)) for f in functions]


@pytest.mark.parametrize(
    "scenario",
    [
        temporaries_that_numpy_reuses,
        a_temporary_from_a_list,
        results_that_are_views,
        operators_called_as_methods,
    ],
    ids=lambda f: f.__name__,
)
def test_scenario(scenario, x):
    same(scenario, x)


@pytest.mark.parametrize("strict", [False, True])
def test_a_result_has_the_order_of_the_temporary_that_numpy_reuses(strict, x):
    def named(a, f):
        twice = f * 2
        return twice + a

    def cleared(f):
        twice = f * 2
        twice[0] = 0
        return twice

    def scaled(f):
        twice = np.empty_like(f)
        np.multiply(f, 2, out=twice)
        return twice

    functions = [
        *(lambda a, f: cleared(f) + a, lambda a, f: scaled(f) + a, lambda a, f: sum([f * f, a])),
        *(lambda a, f: f * 2 + a, lambda a, f: a + f * 2, lambda a, f: a - f * 2, named),
        *(lambda a, f: f * 2 - a * 2, lambda a, f: f * 2 < a, lambda a, f: (a.T * 2).T + f),
        lambda a, f: f[:, np.arange(3)] + a,
        *(lambda a, f: f.astype("f") * a, lambda a, f: f.astype(int) / a.astype(int)),
    ]

    def scenario(jit, x):
        rows = x.reshape(-1, 3)
        wrap = functools.partial(jit, strict=strict) if jit is cwise.jit else jit
        return [wrap(f)(rows, np.asfortranarray(rows)) for f in functions]

    same(scenario, x)
