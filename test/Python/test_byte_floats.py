"""8-bit floats under the decorator, against ml_dtypes."""

import ml_dtypes
import numpy as np
import pytest

import cwise
from support import assert_matches, check, uniform
from test_ufuncs import INEXACT, UFUNCS, has_loop

pytestmark = pytest.mark.parametrize("name", ["float8_e4m3fn", "float8_e5m2"])


def list_all(name):
    return np.arange(256, dtype=np.uint8).view(getattr(ml_dtypes, name))


def test_arithmetic_on_all_pairs(name):
    def function(a, b):
        return a + b, a - b, a * b, a / b, a * b + a, a < b, a == b, -a, abs(a), np.sqrt(a), a * 0.3

    check(function, list_all(name)[:, None], list_all(name))


def test_ufuncs(name):
    """ml_dtypes has rules of its own for zeros and what is not finite."""
    x = list_all(name)
    x = x[np.isfinite(x) & (x != 0)]
    operands = x[:, None], x[::5]
    ufuncs = [f for f in UFUNCS if has_loop(f, operands[: f.nin])]
    assert len(ufuncs) > 60

    def apply_all(*operands):
        return [f(*operands[: f.nin]) for f in ufuncs]

    pairs = zip(cwise.jit(apply_all, strict=True)(*operands), apply_all(*operands), strict=True)
    for ufunc, (got, expected) in zip(ufuncs, pairs, strict=True):
        for a, b in zip(got, expected, strict=True) if ufunc.nout > 1 else [(got, expected)]:
            assert a.dtype == b.dtype, ufunc
            rtol = float(ml_dtypes.finfo(x.dtype).eps) * (ufunc in INEXACT)
            np.testing.assert_allclose(a.astype("d"), b.astype("d"), rtol, err_msg=str(ufunc))


def test_quantizing(name):
    dtype = getattr(ml_dtypes, name)

    def quantize(x):
        wide = x.astype(np.float32)
        scale = abs(wide).max(axis=-1, keepdims=True) / float(ml_dtypes.finfo(dtype).max)
        small = (wide / scale).astype(dtype)
        return small, scale, small.astype(np.float32) * scale

    check(quantize, uniform(33, 1001, low=-9, dtype=ml_dtypes.bfloat16))


@pytest.mark.parametrize("library", ["torch", "jax.numpy"])
def test_other_libraries_arrays(name, library):
    xp = pytest.importorskip(library)
    x = list_all(name)
    given = xp.asarray(x.view(np.uint8)).view(getattr(xp, name))
    got = cwise.negative(given)
    assert (type(got), got.dtype) == (type(given), given.dtype)
    assert_matches(np.asarray(got.view(xp.uint8)).view(x.dtype), -x)
