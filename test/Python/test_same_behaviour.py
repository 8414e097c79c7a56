"""The decorator changes nothing: state, identity, writes, errors and reflection.

Each case runs on tiny arrays, where a call is one program or else NumPy's, and on large ones, where
cwise fuses while the Python runs.
"""

import collections.abc
import concurrent.futures
import dataclasses
import gc
import math
import sys
import traceback
import warnings
import weakref

import numpy as np
import pytest

import cwise
from differential.judge import poisoning, same

LARGE = 120_000


@pytest.fixture(params=[6, LARGE], ids=["tiny", "large"])
def x(request):
    with poisoning():
        yield np.arange(1.0, request.param + 1)


def outcome(function, *args):
    try:
        return function(*args)
    except Exception as error:
        return type(error), str(error)


def a_method_that_updates_its_instance(jit, x):
    class Simulation:
        u, steps = x, 0

        @jit
        def step(self):
            self.u *= 2
            self.v = self.u + self.steps
            self.steps += 1

    simulation = Simulation()
    for _ in range(5):
        simulation.step()
    return vars(simulation)


def a_random_walk(jit, x):
    rng = np.random.default_rng(0)
    walk = jit(lambda w: w + rng.normal(size=w.shape))
    return [walk(walk(x)) for _ in range(3)]


def captured_values_that_change(jit, x):
    c, gain, pair = x.copy(), 2.0, (1, 2)
    functions = [jit(lambda x: (x * c).max()), jit(lambda x: x * gain), jit(lambda x: x + pair[1])]
    seen = [f(x) for f in functions]
    c *= 2
    for gain, pair in [(3.0, (1, 5)), (3, (0, 0.5)), (np.float32(2), [7, 8]), (x, (1, x))]:  # noqa: B007
        seen += [f(x) for f in functions]
    return seen


def a_helper_that_is_redefined(jit, x):
    scope = {"np": np}
    exec("def helper(x, k=1): return x + k\ndef f(x): return abs(helper(x)) * 2", scope)
    f = jit(scope["f"])
    seen = [f(x)]
    for change in [
        "def helper(x, k=1): return x - k",
        "helper.__defaults__ = (5,)",
        "helper.__code__ = (lambda x, k: x * k).__code__",
        "abs = np.negative",
        "f.__code__ = (lambda x: x * 9).__code__",
    ]:
        exec(change, scope)
        seen.append(f(x))
    return seen


def a_flag_on_self(jit, x):
    @dataclasses.dataclass
    class Dropout:
        training: bool = True

        @jit
        def __call__(self, x):
            return x * 0.5 if self.training else x + 0

    layer = Dropout()
    first = layer(x)
    layer.training = False
    return first, layer(x)


def a_handler_around_what_cwise_lacks(jit, x):
    def centre(x):
        try:
            return x - np.median(x)
        except Exception:
            return x

    return jit(centre)(x)


def an_errstate_that_raises_or_calls(jit, x):
    def inside(x):
        with np.errstate(all="raise"):
            return np.log(-x)

    outside, calls = jit(lambda x: np.sqrt(-x)), []
    outside(x)
    with np.errstate(invalid="raise"):
        raised = outcome(outside, x)
    with np.errstate(invalid="call", call=lambda *args: calls.append(args)):
        outside(x)
    return outcome(jit(inside), x), raised, calls


def negative_powers_of_integers(jit, x):
    integers, power = x.astype(int), jit(lambda a, b: a**b)
    exponents = [2, -1, np.int64(2), np.int64(-1), integers % 3, integers % 3 - 1]
    return [outcome(power, integers, b) for b in exponents], outcome(jit(lambda a: a**-1), integers)


def an_argument_that_is_also_captured(jit, x):
    def f(a):
        a += 1
        return x + a

    return jit(f)(x)


def arguments_that_overlap(jit, x):
    def f(a, b):
        a *= 3
        return a + b

    f = jit(f)
    return f(x[:-1].copy(), x[1:]), f(x[:-1], x[1:]), f(x, x), x


def views_and_orders(jit, x):
    fortran = np.asfortranarray(x.reshape(3, -1))
    functions = [
        *(lambda a: a[1:], lambda a: a.copy(), lambda a: a * 2, lambda a: a.T + 1, np.asarray),
        *(lambda a: (a + 1).T, lambda a: a.reshape(-1), lambda a: a.astype("f"), np.zeros_like),
        lambda a: (lambda y: (y, y[0], y))(a - 1),
    ]
    return fortran, x, [jit(f)(a) for f in functions for a in (fortran, x.reshape(3, -1))]


def a_write_before_an_exception(jit, x):
    def f(a, n):
        a += 1
        a[0] = 1 / n

    f = jit(f)
    return outcome(f, x, 1), outcome(f, x, 0), x


def a_second_write_that_fails(jit, x):
    def f(a, b):
        a += 1
        b += 1

    f, frozen = jit(f), x.copy()
    f(x, frozen)
    frozen.flags.writeable = False
    return outcome(f, x, frozen), x


def effects_on_each_call(jit, x):
    log = []

    def f(a, state):
        log.append(f"{a * 2}")
        state["a"] = state["a"] + a
        return state

    f, state = jit(f), {"a": x}
    return [f(x, state) is state for _ in range(3)], state, log


def reflection(jit, x):
    def f(a, s):
        y = a + 1
        return (
            *(isinstance(np.float64(s), collections.abc.Iterable), type(y), type(s), y is a),
            *(
                hasattr(y, "storage"),
                y.base,
                y.flags.owndata,
                repr(s),
                eval("y[0]"),
                sorted(locals()),
            ),
        )

    return jit(f)(x, 2.0)


def numbers_that_python_uses(jit, x):
    def f(a, h, n):
        out = np.zeros(a.shape)
        out[...] = a * np.float32(h) + math.sqrt(h)
        for _ in range(n):
            out += 1
        return out[::n], (a > 2).sum(where=a > 3), h if h > 1 else n

    f = jit(f)
    return [f(x, *numbers) for numbers in [(4.0, 1), (0.25, 3)]]


def other_kinds_of_array(jit, x):
    f = jit(lambda a: a * 2 + 1)
    unaligned = np.ndarray(x.shape, x.dtype, bytearray(x.nbytes + 1), 1)
    masked = f(np.ma.masked_less(x, 3))
    kinds = [x.astype(">f8"), unaligned, x + 1j, x[:2].tolist(), 1j]
    return (
        type(masked),
        masked.filled(0),
        [outcome(f, a) for a in kinds],
        f(x.astype(object)).tolist(),
    )


def finalizers(jit, x):
    seen = []

    class Guard:
        def __del__(self):
            seen.append(x.copy())

    def f(a):
        guard = Guard()
        a += 1
        del guard
        guard = Guard()  # noqa: F841
        a += 1

    jit(f)(x)
    return seen


def generators_and_callbacks(jit, x):
    def rows(a):
        yield a + 1
        a *= 2
        raise KeyError

    def consume(items, a):
        try:
            list(items)
        except KeyError:
            return a.copy()

    def f(a):
        keys = sorted([1, 2], key=lambda k: (a * -k).max())
        return sum(a * k for k in keys), consume(rows(a), a), list(map(lambda y: y + 1, [a * 2]))

    return jit(f)(x)


def recursion(jit, x):
    @jit
    def f(a, n):
        return a if n == 0 else f(a + n, n - 1)

    return f(x, 30)


def a_ravel_that_is_then_written(jit, x):
    def f(a):
        old = a.ravel()
        a += 1
        return a - old

    return jit(f)(x[::2]), jit(f)(x)


def scalars_and_conjugates(jit, x):
    def f(a):
        total = other = a.max().copy()
        other += 1
        a.conj()[...] = 0
        return total, np.where(total > 1, 1, 2), a[None][:0:-1]

    return jit(f)(x), x


def a_result_can_be_resized(jit, x):
    y = jit(lambda a: a + 1)(x)
    y.resize(2 * x.size, refcheck=False)
    return y


def a_loop_over_elements_between_large_steps(jit, x):
    def f(a):
        for _ in range(9):
            a *= 0.5
            for i in range(20):
                try:
                    a[i] += a[i + 1]
                except IndexError:
                    break
        return a + 1

    return jit(f)(x)


def what_numpy_refuses_or_warns_of(jit, x):
    def store(a, value):
        a[:] = value

    grid, integers = x.reshape(3, -1), x.astype("i1")
    functions = [
        *(lambda a: np.add(a, 1, out=a, where=a), lambda a: np.select([a], [a])),
        *(lambda a: a.sum([0, 1]), lambda a: a.sum(True), lambda a: np.clip(a, 1)),
        *(lambda a: np.round(a, 1.5), lambda a: np.std(a, 0, dtype=int), lambda a: np.imag(a)),
        *(lambda a: np.array(a, copy=None), lambda a: np.round(a.T[::2], 1)),
    ]
    seen = [outcome(jit(f), grid) for f in functions]
    seen += [outcome(jit(store), integers, v) for v in (np.float64("nan"), np.int64(300))]
    mean = jit(lambda a: a.mean())
    with warnings.catch_warnings(action="error"):
        return seen, [outcome(mean, a) for a in (x[:2], x[:0], x[:2])], grid, integers


def subclasses_with_code_of_their_own(jit, x):
    class Doubling(np.float64):
        def __mul__(self, other):
            return other * 2

    class Counting(collections.namedtuple("Pair", "first second")):
        def __getitem__(self, key):
            return next(counter)

    counter, f = iter(range(9)), jit(lambda a, s, pair: (s * a, a + pair[0]))
    return [f(x, s, Counting(1, 2)) for s in (Doubling(5), 5.0, 5.0)]


def rare_ways_to_read_an_element(jit, x):
    class Peek:
        def __class_getitem__(cls, key):
            return x[key]

    def f(a):
        record = a.view([("value", "f8")])[0]
        a += 1
        first = record["value"]
        a += 1
        return first, Peek[0], np.flip((a * 2)[0, ...])

    return jit(f)(x)


def arguments_are_let_go(jit, x):
    gc.disable()
    try:
        count = sys.getrefcount(x)
        for f in (lambda a: a * 7.5, lambda a: np.sort(a * 6.5), lambda a: a[9**9]):
            outcome(jit(f), x)
        return sys.getrefcount(x) - count
    finally:
        gc.enable()


def static_and_class_methods(jit, x):
    class Scale:
        gain = 3

        @jit
        @staticmethod
        def double(a):
            return a * 2

        @jit
        @classmethod
        def apply(cls, a):
            return a * cls.gain

    return Scale().double(x), Scale().apply(x)


SCENARIOS = [
    x
    for x in list(globals().values())
    if getattr(x, "__code__", None) and x.__code__.co_varnames[:2] == ("jit", "x")
]


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda f: f.__name__)
def test_scenario(scenario, x):
    same(scenario, x)


def test_frames_are_the_users_own(x):
    def helper(a):
        warnings.warn("careful", stacklevel=2)
        return a + a[:2]

    def f(a):
        return helper(a * 2)

    jitted = cwise.jit(f)
    for _ in range(2):
        with (
            pytest.warns(UserWarning, match="careful") as caught,
            pytest.raises(ValueError, match="broadcast") as error,
        ):
            jitted(x)
        assert caught[0].lineno == f.__code__.co_firstlineno + 1
        names = [frame.name for frame in traceback.extract_tb(error.tb)]
        assert names == [sys._getframe().f_code.co_name, "f", "helper"]


@pytest.mark.parametrize("size", [3, LARGE])
def test_threads_may_update_different_rows(size):
    @cwise.jit
    def bump(a, row):
        a[row] += 1

    a = np.zeros((2, size))
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda row: [bump(a, row) for _ in range(300)], range(2)))
    assert (a == 300).all()


def test_bits_do_not_depend_on_earlier_calls():
    def f(a, wanted):
        return np.tanh(a) if a[0] == wanted else None

    x = np.linspace(0, 3, LARGE)
    warm = cwise.jit(f)
    for _ in range(20):
        warm(x, 1.0), warm(x[:3], 0.0)
    assert warm(x, 0.0).tobytes() == cwise.jit(f)(x, 0.0).tobytes() == cwise.tanh(x).tobytes()


def test_an_object_that_holds_its_own_jitted_functions_is_freed(x):
    class Model:
        def __init__(self):
            def double(a, n=1):
                return jitted(a, 0) * 2 if n else a

            self.u, self.step = x.copy(), cwise.jit(self.advance)
            self.double = jitted = cwise.jit(double)

        def advance(self):
            self.u += 1

    model = Model()
    for _ in range(2):
        model.step(), model.double(x)
    watchers = weakref.ref(model), weakref.ref(model.double)
    del model
    gc.collect()
    assert [watcher() for watcher in watchers] == [None, None]
