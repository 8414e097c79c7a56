"""Which calls are one program, what is fused in the others, and how a user is told."""

import dataclasses
import math
import sys
import traceback
from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt
import pytest
from scipy import special

import cwise
from cwise import _cache
from support import assert_matches, run_python, uniform

LARGE = 120_000
GAIN = 2.0
TABLE = np.ones(LARGE)


def helper(x, k=3):
    return np.asarray(x) * k + GAIN


def in_containers(pair, options):
    return {"sum": pair[0] + pair[1] * options["k"]}


def branching(x, h):
    return x * math.sqrt(h) / len(x) if h > 0 else x * np.float32(h)


def with_annotated_helper(x):
    def first(arrays: Sequence[Any], other: npt.NDArray[np.float64] | None = None) -> np.ndarray:
        return arrays[0] * 2

    return first([x]) + 1


ONE_PROGRAM = {
    "annotations": (with_annotated_helper, lambda x, k: ((x,), {})),
    "helpers and globals": (lambda x: helper(x) - 1, lambda x, k: ((x,), {})),
    "a number that changes": (branching, lambda x, k: ((x, k - 1.5), {})),
    "containers": (in_containers, lambda x, k: (([x, x],), {"options": {"k": k}})),
    "out": (lambda x: x + 1, lambda x, k: ((x,), {"out": np.empty_like(x)})),
    "generators": (lambda x: sum(x * k for k in range(3)), lambda x, k: ((x,), {})),
}


@pytest.mark.parametrize("name", ONE_PROGRAM)
def test_later_calls_reach_none_of_our_python(name, monkeypatch):
    function, make = ONE_PROGRAM[name]
    jitted = cwise.jit(function)
    for k in (1, 2):
        args, kwargs = make(uniform(4), k)
        jitted(*args, **kwargs)
        assert jitted.explain(*args, **kwargs).python_reason is None
    monkeypatch.setattr(jitted, "_call", None)
    monkeypatch.setitem(globals(), "GAIN", 7.0)
    for k in (0, 5):
        args, kwargs = make(uniform(9), k)
        got = jitted(*args, **kwargs)
        kwargs.pop("out", None)
        assert_matches(got, function(*args, **kwargs))


def test_a_class_that_is_subscripted_is_asked_on_every_call():
    asked = []

    class Table:
        def __class_getitem__(cls, key):
            asked.append(key)
            return len(asked)

    jitted = cwise.jit(lambda x: x * Table["gain"])
    assert [jitted(np.ones(3))[0] for _ in range(3)] == [1, 2, 3]


@dataclasses.dataclass
class Rod:
    u: np.ndarray
    rate: float = 0.1

    @cwise.jit
    def heat(self, steps):
        u = self.u
        for step in range(steps):
            u[1:-1] += self.rate / (step + 1) * (u[2:] - 2 * u[1:-1] + u[:-2])


def test_a_time_loop_compiles_once():
    rod, plain = Rod(uniform(LARGE)), Rod(uniform(LARGE))
    rod.heat(2)
    compiled = _cache.get_program.cache_info().misses
    report = rod.heat.explain(37)
    assert _cache.get_program.cache_info().misses == compiled
    assert {kernel.runs for kernel in report.kernels} == {37}
    assert not report.steps
    for steps in (2, 37):
        Rod.heat.__wrapped__(plain, steps)
    assert_matches(rod.u, plain.u)


def around_a_sort(x):
    y = np.zeros(x.shape)
    y[...] = np.asarray(x) * TABLE + 1
    z = np.sort(y)
    return (z - 1).sum() + (z * z).max()


def test_work_before_and_after_a_foreign_step_is_fused():
    report = cwise.jit(around_a_sort).explain(uniform(LARGE))
    first = around_a_sort.__code__.co_firstlineno
    assert [[at.line - first for at in x.locations] for x in report.kernels] == [[2], [4]]
    # Two inputs and y; then z and two sums. Nothing between them is stored.
    assert [x.bytes // (8 * LARGE) for x in report.kernels] == [3, 1]
    assert [(x.location.line - first, x.reason) for x in report.steps] == [
        (3, "cwise cannot compile numpy.sort")
    ]
    assert report.result == pytest.approx(around_a_sort(uniform(LARGE)))
    assert "z = np.sort(y)" in str(report)


def test_tiny_work_is_left_to_numpy_unless_strict():
    def f(x):
        return x * TABLE[:3] if x.sum() > 0 else x

    assert {x.reason for x in cwise.jit(f).explain(uniform(3)).steps} == {"the arrays are tiny"}
    report = cwise.jit(f, strict=True).explain(uniform(3))
    assert (len(report.kernels), report.steps) == (2, [])


def test_a_device_target_computes_all_that_it_can(target):
    def f(x):
        return np.cumsum(x * 2) + TABLE[:3]

    report = cwise.jit(f, target=target.name, strict=False).explain(uniform(3))
    assert len(report.kernels) == (0 if target.name == "cpu" else 2)
    assert_matches(report.result, f(uniform(3)))


def swallowing(x):
    try:
        return np.median(x)
    except Exception:
        return x


REFUSED = {
    "numpy.kron": lambda x: np.kron(x, x),
    "matmul": lambda x: np.tile(x, 3) @ np.tile(x, 3).T,
    "ufunc j0": lambda x: special.j0(x),
    "subtract.accumulate": lambda x: np.subtract.accumulate(x),
    "trace": lambda x: x.trace(),
    "mask": lambda x: x[x > 0],
    "this form of numpy.cumsum.*out": lambda x: np.cumsum(x, 0, out=x),
    "complex": lambda x: np.maximum(x * 1j, 0),
    "MaskedArray": lambda x: x + np.ma.ones(2),
    "numpy.median": swallowing,
    "numpy.sort": lambda x: sum(np.sort(x) for _ in range(2)),
}


@pytest.mark.parametrize("construct", REFUSED)
def test_strict_names_the_line_and_the_construct(construct):
    function = REFUSED[construct]
    with pytest.raises(cwise.TraceError, match=rf"^{__file__}:\d+: .*{construct}") as error:
        cwise.jit(function, strict=True)(np.ones((2, 2)))
    assert all("/cwise/_" not in frame.filename for frame in traceback.extract_tb(error.tb)[:-1])
    cwise.jit(function)(np.ones((2, 2)))


def test_mlir_is_of_one_program():
    assert "cwise.broadcast_mul" in cwise.jit(lambda x: x * TABLE[:3] * 2).mlir(np.ones(3))
    with pytest.raises(cwise.TraceError, match="branch on an array as one program"):
        cwise.jit(lambda x: x if x.sum() > 0 else -x).mlir(np.ones(3))


def test_it_can_be_disabled():
    script = f"""
        import cwise, numpy as np
        cwise._core.Module = cwise._core.Program = None
        double, x = cwise.jit(lambda x: x * 2, strict=True), np.ones({LARGE})
        print(double(x)[0], double(x[:2], out=x[:2]))
    """
    assert run_python(script, CWISE_DISABLE="1") == "2.0 [2. 2.]"


def test_options():
    with pytest.raises(ValueError, match="unknown target 'tpu'"):
        cwise.jit(np.add, target="tpu")
    with pytest.raises(ValueError, match="from 1 to 4096"):
        cwise.set_threads(0)


def test_each_kernel_has_its_own_lines_bytes_and_time():
    def centre(x):
        squares = x * x
        total = squares.sum()
        return x - total

    jitted, x = cwise.jit(centre), uniform(50)
    assert "for its first call" in str(jitted.explain(x))
    # The later calls are replays.
    for _ in range(3):
        report = jitted.explain(x)
        first = centre.__code__.co_firstlineno
        assert [[at.line - first for at in k.locations] for k in report.kernels] == [[1, 2], [3]]
        assert [kernel.bytes for kernel in report.kernels] == [8 * 51, 8 * 101]
        assert all(kernel.seconds > 0 for kernel in report.kernels)
        assert "Compiled" not in str(report)


def test_filling_small_rows_of_a_large_array_asks_no_python():
    def smooth(x):
        y = np.empty_like(x)
        y[0] = x[0]
        for t in range(1, len(x)):
            y[t, :] = 0.5 * (x[t] + y[t - 1])
        return y

    x, jitted, called = uniform(2000, 100), cwise.jit(smooth), set()
    jitted(x)
    sys.setprofile(lambda frame, event, _: called.add(frame.f_code.co_name))
    try:
        got = jitted(x)
    finally:
        sys.setprofile(None)
    assert "smooth" in called
    assert "on_set_item" not in called
    assert_matches(got, smooth(x))
