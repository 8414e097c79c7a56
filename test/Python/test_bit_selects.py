"""Choices between a bitwise blend and its own operand, which AVX-512 does in one instruction."""

import numpy as np
import pytest

import cwise

MASK = 0xF0F


def blend(x, y):
    return (x & MASK) | (y & ~MASK)


INTEGER_CHOICES = {
    "first": lambda x, y: np.where(x > y, blend(x, y), x),
    "second": lambda x, y: np.where(x > y, blend(x, y), y),
    "by_xor": lambda x, y: np.where(x > y, ((x ^ y) & MASK) ^ y, x),
    "by_sum": lambda x, y: np.where(x > y, (x & MASK) + (y & ~MASK), x),
}
FLOAT_CHOICES = {
    "magnitude": lambda x, y: np.where(x > y, np.copysign(x, y), x),
    "sign": lambda x, y: np.where(x > y, np.copysign(x, y), y),
    "maximum": lambda x, y: np.maximum(np.copysign(x, y), x),
}


def check(choose, dtype):
    x, y = np.random.default_rng(0).integers(-30000, 30000, (2, 256)).astype(dtype)
    # A costly second result narrows the step to one register, where the mask stays in memory.
    chosen, _ = cwise.jit(lambda x, y: (choose(x, y), np.sin(x.astype(f"f{x.dtype.itemsize}"))))(
        x, y
    )
    np.testing.assert_array_equal(chosen, choose(x, y))


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
@pytest.mark.parametrize("name", INTEGER_CHOICES)
def test_integers(name, dtype):
    check(INTEGER_CHOICES[name], dtype)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", FLOAT_CHOICES)
def test_floats(name, dtype):
    check(FLOAT_CHOICES[name], dtype)
