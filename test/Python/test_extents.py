"""Every small extent, on arrays that end where memory does, so that no stray access can pass."""

import ctypes
import itertools
import mmap

import numpy as np
import pytest

import cwise

DTYPES = [np.uint8, np.int16, np.float32, np.float64]
PAGES = 128


class Cliff:
    """Memory with an inaccessible page behind it."""

    def __init__(self):
        self.bytes = np.frombuffer(mmap.mmap(-1, (PAGES + 1) * mmap.PAGESIZE), np.uint8)
        self.end = PAGES * mmap.PAGESIZE
        guard = ctypes.c_void_p(self.bytes.ctypes.data + self.end)
        assert ctypes.CDLL(None).mprotect(guard, mmap.PAGESIZE, 0) == 0

    def hold(self, array):
        held = self.bytes[self.end - array.nbytes : self.end].view(array.dtype).reshape(array.shape)
        held[...] = array
        return held


@pytest.fixture(params=DTYPES)
def check(request):
    jitted, random = cwise.jit(lambda x, y: x - y), np.random.default_rng(0)
    cliffs = [Cliff() for _ in range(3)]

    def check(lhs, rhs):
        x, y = (random.integers(0, 256, shape).astype(request.param) for shape in (lhs, rhs))
        expected = x - y
        x, y, out = map(Cliff.hold, cliffs, (x, y, np.zeros_like(expected)))
        np.testing.assert_array_equal(jitted(x, y, out=out), expected, f"{lhs} and {rhs}")
        np.testing.assert_array_equal(jitted(x, y, out=x), expected, f"{lhs} and {rhs} in place")

    return check


def test_one_run(check):
    for length in range(300):
        check((length,), (length,))
        check((length,), ())


def test_rows_and_columns(check):
    for rows, length in itertools.product((2, 70), range(2, 280)):
        check((rows, length), (length,))
        check((rows, length), (rows, 1))


def test_stretched_middle_axis(check):
    for outer, middle, inner in itertools.product((2, 37), (2, 3, 50), range(2, 20)):
        check((outer, middle, inner), (outer, 1, inner))


def test_small_planes(check):
    for middle, inner in itertools.product((2, 3, 9), (32, 33, 40, 64, 100, 129, 200)):
        for outer in (2, 60_000 // (middle * inner)):
            check((outer, middle, inner), (outer, 1, inner))
            check((outer, middle, inner), (middle, 1))


def test_short_axes_that_are_many_enough_to_shuffle(check):
    for inner, spare in itertools.product(range(2, 12), (0, 1, 77)):
        rows = 60_000 // inner // 256 * 256 + spare
        check((rows, inner), (rows, 1))
        check((rows // 4, 4, inner), (rows // 4, 1, inner))
