"""Layouts, writes and memory."""

import tracemalloc

import numpy as np
import pytest

import cwise
from support import assert_matches, check, uniform

axpy = cwise.jit(lambda a, b: a + 2 * b)


def test_views_are_read_in_place():
    base = uniform(600, 600)
    total = cwise.jit(lambda x: x.sum())
    for view in (base.T, base[::-1, ::2], base[1:, 1:], np.broadcast_to(base[0], (600, 600))):
        total(view)
        tracemalloc.start()
        result = total(view)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert peak < base.nbytes / 100
        assert result == pytest.approx(view.sum(), rel=1e-13)


@pytest.mark.parametrize("size", [4, 70])
@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0)])
def test_a_result_follows_the_layout_of_its_input(size, order):
    axpy = cwise.jit(lambda a, b: a + 2 * b, strict=True)
    x = uniform(size, 5, size).transpose(order)
    column = uniform(*x.shape[:1], 1, 1)
    result = axpy(column, x)
    assert_matches(result, column + 2 * x)
    assert result.strides == x.strides
    assert result.flags.writeable


def unaligned(x):
    copy = np.ndarray(x.shape, x.dtype, bytearray(x.nbytes + 1), offset=1)
    copy[...] = x
    return copy


def field(x):
    records = np.zeros(x.shape, [("value", x.dtype), ("tag", "u1")])
    records["value"] = x
    return records["value"]


@pytest.mark.parametrize("make", [unaligned, field, lambda x: x.astype(x.dtype.newbyteorder())])
def test_unaligned_and_swapped_arrays(make):
    x = uniform(3, 7)
    assert_matches(axpy(x, x), x * 3)
    assert_matches(axpy(make(x), x), x * 3)
    out = make(x)
    assert axpy(x, out, out=out) is out
    np.testing.assert_array_equal(out, x * 3)


def test_memory_maps(tmp_path):
    mapped = np.memmap(tmp_path / "data", "f", "w+", shape=5)
    axpy(mapped, 2.0, out=mapped)
    assert mapped.tolist() == [4] * 5


@pytest.mark.parametrize("size", [9, 100_001])
def test_out_may_overlap_an_input(target, size):
    jitted = cwise.jit(axpy, target=target.name)
    for pick in (lambda a: (a, a, a), lambda a: (a, a[::-1], a), lambda a: (a[:-1], a[:-1], a[1:])):
        ours = np.arange(size if target.name == "cpu" else size % 1000, dtype="f")
        theirs = ours.copy()
        a, b, out = pick(ours)
        assert jitted(a, b, out=out) is out
        a, b, out = pick(theirs)
        np.add(a, 2 * b, out=out)
        assert_matches(ours, theirs)


def test_out_casts_and_stretches_as_in_numpy():
    out = np.zeros((2, 3), "f")
    assert axpy(np.arange(3), 1, out=out).tolist() == [[2, 3, 4]] * 2
    with pytest.raises(TypeError, match="same_kind"):
        axpy(out, 1, out=np.zeros((2, 3), int))
    with pytest.raises(ValueError, match="could not broadcast"):
        axpy(out, 1, out=np.zeros(3, "f"))
    with pytest.raises(ValueError, match="1 result"):
        axpy(out, 1, out=(out, out))
    out.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        axpy(np.arange(3), 1, out=out)


def test_out_takes_a_tuple():
    a, b = np.zeros(3), np.ones(3)
    swap = cwise.jit(lambda a, b: (b, a, a + b))
    first, second, third = swap(a, b, out=(a, b, None))
    assert (first is a, second is b) == (True, True)
    assert (a.tolist(), b.tolist(), third.tolist()) == ([1] * 3, [0] * 3, [1] * 3)


def test_a_parameter_named_out_is_the_functions_own():
    check(lambda x, out: np.negative(x, out=out), uniform(3), out=np.zeros(3))


def aliases(x, y):
    same, row, flipped, copied = x, x[0], x.T, x.copy()
    row += y
    same *= 2
    copied -= 1
    flipped[-1, 1:] = 7
    return x + 0, row + 0, copied


def scalars_are_values(x, y):
    first = element = x[0, 0]
    element += 1
    x[...] = y
    return first, element


def swaps_rows(x, y):
    x[0], x[1] = x[1], x[0]
    y[::-1] = y


def returns_its_argument(x, y):
    y.fill(2)
    np.clip(x, 1, 1.5, out=x)
    return x


@pytest.mark.parametrize(
    "function", [aliases, scalars_are_values, swaps_rows, returns_its_argument]
)
def test_writes_reach_every_view(target, function):
    check(function, uniform(3, 4), uniform(4), target=target.name)


def test_an_in_place_operator_keeps_numpys_casting_rule():
    def grow(x):
        x *= 1.5

    with pytest.raises(TypeError, match="same_kind"):
        cwise.jit(grow)(np.arange(3))


def test_arguments_that_share_written_memory():
    @cwise.jit
    def accumulate(total, x):
        total += x

    @cwise.jit
    def accumulate_and_read(total, x):
        total += x
        return x * 1

    x = np.arange(4.0)
    accumulate(x, x[::-1])
    assert x.tolist() == [3] * 4
    assert accumulate_and_read(x[::2], x[1::2]).tolist() == [3, 3]
    assert accumulate_and_read(x, x).tolist() == [12, 6, 12, 6]


def test_running_out_of_memory():
    for size in (2**24, 2**31):
        column = np.broadcast_to(0.0, (size, 1))
        with pytest.raises((MemoryError, ValueError), match="memory|too big"):
            axpy(column, column.T)
    with pytest.raises(MemoryError):
        cwise.jit(lambda a: (a + a.T).cumsum(0).sum())(np.broadcast_to(0.0, (2**24, 1)))
    cwise.release_memory()
    assert axpy(1, 2) == 5


def test_a_large_result_outlives_its_function_and_the_pool():
    view = cwise.jit(lambda x: x + 1)(np.zeros(100_000))[5:]
    cwise.release_memory()
    axpy(np.ones(100_000), 1)
    assert (view == 1).all()


@pytest.mark.parametrize("dtype", [np.uint8, np.float32, np.float64])
def test_update_by_a_transposed_array(dtype):
    def update(x, y):
        x += y.T[::-1]
        x -= y.T[:, ::-1]

    check(update, *(uniform(*shape, high=99, dtype=dtype) for shape in [(67, 1031), (1031, 67)]))


@pytest.mark.parametrize("offset", [0, 16, 3600, 4080])
def test_large_result_starts_clear_of_its_argument(offset):
    memory = np.ones(1 << 20, np.uint8)
    x = memory[(offset - memory.ctypes.data) % 4096 :]
    result = cwise.jit(lambda x: x + x)(x)
    assert result.ctypes.data % 64 == 0
    assert (result == 2).all()
    assert not 0 < (result.ctypes.data - x.ctypes.data) % 4096 <= 512
