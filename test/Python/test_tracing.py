"""Calls that are one program, and when they are traced again."""

import collections
import dataclasses
import gc
import math
import pickle
import weakref

import numpy as np
import pytest

import cwise
from support import assert_matches, check, counting, run_python, uniform

Pair = collections.namedtuple("Pair", ["low", "high"])


@cwise.jit
def double(x):
    """Twice x."""
    return 2 * x


@dataclasses.dataclass
class Layer:
    gain: np.ndarray

    @cwise.jit(static_argnames="times")
    def apply(self, x, times=1):
        for _ in range(times):
            x = double(x) * self.gain
        return x


def test_sizes_and_numbers_are_run_time_values():
    def function(x, b, scale):
        return (x[:, 1:] + b[:-1]).sum(-1) * scale / x.shape[-1] + x.max(1) / math.prod(x.shape)

    jitted, traces = counting(function)
    for rows, columns, scale in [
        (4, 4, 2.0),
        (9, 3, 0.5),
        (1, 7, -1.0),
        (0, 2, 3.0),
        (300, 5, 0.0),
    ]:
        x, b = np.arange(rows * columns, dtype=float).reshape(rows, columns), np.ones(columns)
        assert_matches(jitted(x, b, scale), function(x, b, scale))
    assert len(traces) == 1


def test_a_new_pattern_is_traced_once():
    jitted, traces = counting(np.subtract)
    patterns = [((1, 3), (1, 3)), ((5, 4), (1, 4)), ((5, 1), (1, 4)), ((4,), (2, 4))]
    for shapes in [*patterns, ((7, 2), (7, 2)), ((2, 9), (1, 9)), *patterns]:
        x, y = uniform(*shapes[0]), uniform(*shapes[1], seed=1)
        assert_matches(jitted(x, y), x - y)
    assert len(traces) == len(patterns)
    with pytest.raises(ValueError, match=r"broadcast together with shapes \(5,4\) \(5,3\)"):
        jitted(np.ones((5, 4)), np.ones((5, 3)))


@pytest.mark.parametrize(("first", "programs"), [("whole", 2), ("view", 1)])
def test_the_code_for_views_is_compiled_once_a_call_needs_it(first, programs):
    jitted, traces = counting(np.subtract)
    x = uniform(40, 40)
    arrays = {"whole": x, "view": x[:, :3], "reversed": x[::-1], "shorter": x[:7]}
    for name in (first, *arrays):
        array = arrays[name]
        assert_matches(jitted(array, array * 3), array - array * 3)
    assert len(traces) == programs


def test_a_branch_on_a_shape_is_traced_for_each_outcome():
    jitted, traces = counting(lambda x: x + 1 if x.shape[0] > 3 else x[: x.shape[0] // 2] - 1)
    for size in (5, 2, 9, 3, 4):
        assert jitted(np.ones(size)).tolist() == ([2] * size if size > 3 else [0] * (size // 2))
    assert len(traces) == 2


def test_a_shape_as_a_plain_int():
    jitted = cwise.jit(lambda x: sum(x) / math.sqrt(x.shape[1]) + np.arange(x.shape[1]))
    for shape in [(2, 4), (3, 4), (2, 9)]:
        assert_matches(jitted(np.ones(shape)), jitted.__wrapped__(np.ones(shape)))


def test_checks_of_a_trace_hold_for_later_calls():
    column, largest = cwise.jit(lambda x, i: x[2] + x[i]), cwise.jit(lambda x: x.max())
    assert [column(np.arange(4), i) for i in (0, -1)] == [2, 5]
    assert largest(np.arange(4)) == 3
    for size, i in [(2, 0), (4, 4)]:
        with pytest.raises(IndexError, match="out of bounds"):
            column(np.arange(size), i)
    with pytest.raises(ValueError, match="zero-size"):
        largest(np.arange(0))


def test_an_axis_may_be_an_argument():
    jitted, traces = counting(lambda x, axis: x.max(axis))
    x = uniform(3, 4)
    for axis in (0, 1, 0, 1):
        assert_matches(jitted(x, axis), x.max(axis))
    assert len(traces) == 2


def test_numbers_keep_pythons_arithmetic():
    def function(x, a, b):
        return x * (a / b) + a**b, a * 10**30, divmod(a, b), round(a / 3, 2), x + (a > b)

    jitted = cwise.jit(function)
    x = uniform(5, dtype="f")
    for numbers in [(7, 2), (7, -2), (0.1, 3)]:
        assert_matches(jitted(x, *numbers), function(x, *numbers))
    with pytest.raises(ZeroDivisionError):
        jitted(x, 7, 0)
    assert double(np.uint8(3)) == 6
    add = cwise.jit(lambda x, n: x + n)
    assert add(np.ones(1, "u1"), 5) == 6
    with pytest.raises(OverflowError):
        add(np.ones(1, "u1"), 300)


def test_static_arguments():
    def function(x, mode, xp, flip=False, dtype=None, *, n=1):
        x = getattr(xp, mode)(-x if flip else x) * n
        return x.astype(dtype) if dtype else x

    jitted, traces = counting(function, static_argnames=["n"])
    x = np.arange(-2, 3)
    calls = [
        (("abs", np), {}),
        (("sign", cwise, True), {}),
        (("abs", np), {"dtype": np.float32}),
        *((("abs", np), {"n": n}) for n in (1, 1.0, 0.0, -0.0)),
    ]
    for args, kwargs in calls * 2:
        assert_matches(jitted(x, *args, **kwargs), function(x, *args, **kwargs))
    assert len(traces) == len(calls)
    assert_matches(jitted(x, "abs", np, n=x), abs(x) * x)
    with pytest.raises(ValueError, match="no parameters"):
        cwise.jit(function, static_argnames="m")


def test_containers():
    def function(pair, options):
        return {"sum": pair.low + pair.high, "rest": [Pair(options["k"] * 2, None), "text", 3]}

    check(function, Pair(uniform(3), 2.0), options={"k": uniform(2, 2)})
    x = uniform(3)
    assert cwise.jit(lambda x: x)(x) is x


def test_isinstance_sees_what_it_would():
    def kinds(x, a):
        return isinstance(x, np.ndarray), isinstance(a, float), np.isscalar(x.sum()), np.ndim(a)

    check(kinds, uniform(3), 2.0)


VIEWS = {
    "transposes": lambda x: (
        x.T * 1,
        x.mT + 0,
        np.moveaxis(x, 0, -1) - 0,
        x.transpose(1, 0, 2) * 1,
    ),
    "units": lambda x: (
        x.squeeze() + x[:, 0],
        np.expand_dims(x, (0, -1)) * 1,
        x.reshape(3, -1) * 1,
    ),
    "by shape": lambda x: x.reshape(x.shape[0], x.shape[2], 1) + x[:, 0, 0].reshape(-1, 1, 1),
    "flat": lambda x: x[0].ravel() + x[1].flatten(),
    "broadcast": lambda x: np.broadcast_to(x[0], (2, *x.shape)) * 1,
    "stencil": lambda x: (np.diff(x, 2), np.flip(x, 0)[::2] * 1, x[..., 2:] - x[..., :-2]),
    "rolled": lambda x: (np.roll(x, 2, -1), np.roll(x, (1, -3, 1), (0, 2, 0)), np.roll(x[0, 0], 5)),
    "square": lambda x: x[:, 0, :3] + x[:, 0, :3].T,
}


@pytest.mark.parametrize("name", VIEWS)
def test_views(target, name):
    check(VIEWS[name], uniform(3, 1, 5), target=target.name)


def test_slices_of_an_axis_that_is_known_to_be_empty():
    def function(x):
        nothing = x.max(1, keepdims=True)[:, 2:3] * 2
        nothing[1:] = 5
        return nothing[:-1] + 1, np.roll(nothing, -1, 0), x + nothing[1:].sum()

    x = uniform(4, 6)
    assert_matches(cwise.jit(function, strict=True)(x), function(x))
    assert_matches(cwise.grad(lambda x: function(x)[2].sum())(x), np.ones_like(x))


def test_a_roll_is_right_for_every_length():
    jitted = cwise.jit(lambda x: np.roll(x, (3, -2), (0, 1)) + 1)
    for shape in [(5, 7), (3, 2), (2, 7), (5, 1), (0, 4), (6, 6)]:
        x = uniform(*shape)
        assert_matches(jitted(x), jitted.__wrapped__(x))
    assert jitted.explain(x).python_reason is None


@pytest.mark.parametrize("dtype", ["?", "i1", "f2", "f4", "f8"])
def test_statistics(dtype):
    def function(x):
        spreads = x.var(0), np.std(x, axis=1, ddof=1), np.var(x, dtype="d", keepdims=True)
        counts = np.count_nonzero(x, 1), np.add.reduce(x), x.max(initial=5), x.sum(dtype="f")
        return x.mean(), np.mean(x, (0,), keepdims=True), spreads, counts

    check(function, uniform(4, 9, low=0, high=3).astype(int).astype(dtype), ulps=4)


def test_methods():
    first, second = Layer(np.array([1.0, 2])), Layer(np.array([3.0, 4]))
    assert first.apply(np.ones(2)).tolist() == [2, 4]
    assert second.apply(np.ones(2), 2).tolist() == [36, 64]
    assert pickle.loads(pickle.dumps(second.apply))(np.ones(2)).tolist() == [6, 8]
    watcher = weakref.ref(first)
    del first
    gc.collect()
    assert watcher() is None


def test_nested_functions_fuse():
    outer = cwise.jit(lambda x: cwise.jit(lambda y: y + x)(np.ones(3)) + double(x))
    assert outer(np.arange(3.0)).tolist() == [1, 4, 7]
    assert "call" not in outer.mlir(np.ones(3))


def test_a_long_chain():
    def chain(x):
        for step in range(1500):
            x = x + step
        return x

    check(chain, np.arange(3))


def test_mlir_text_compiles_on_its_own():
    jitted = cwise.jit(lambda x, b: (x - x.mean(-1, keepdims=True)) * b)
    x, b = uniform(4, 3), uniform(3)
    text = jitted.mlir(x, b)
    assert "(%arg0: tensor<?x?xf64>, %arg1: tensor<?xf64>)" in text
    assert_matches(cwise.compile(text)(x, b), jitted(x, b))


def test_pickling():
    assert (double.__name__, double.__doc__) == ("double", "Twice x.")
    assert pickle.loads(pickle.dumps(double)) is double
    assert pickle.loads(pickle.dumps(cwise.erf)) is cwise.erf
    assert pickle.loads(pickle.dumps(cwise.jit(np.negative)))(2.0) == -2
    assert pickle.loads(pickle.dumps(cwise.grad(double)))(5.0) == 2
    script = """
        import pickle, cwise
        @cwise.jit
        def halve(x):
            return x / 2
        print([pickle.loads(pickle.dumps(halve))(3.0) for _ in range(2)])
    """
    assert run_python(script) == "[1.5, 1.5]"
