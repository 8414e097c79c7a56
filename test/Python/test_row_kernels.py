"""Reducing rows and using the results is one row kernel, unless rows meet."""

import os

import numpy as np
import pytest

import cwise
from cwise import _cache, _core
from support import assert_matches, check, explain_launches, uniform


def whole_numbers(*shape):
    """Their sums are exact, in any order."""
    return np.floor(uniform(*shape, low=1, high=9, dtype=np.float32))


def row_sums(x):
    return x.sum(axis=-1, keepdims=True)


def shares(x):
    excess = x.max(axis=-1, keepdims=True) + 1 - x
    return excess / row_sums(excess)


def update(x):
    x -= row_sums(x)


def update_by_other_rows(x):
    x[:] = x[::-1] - row_sums(x)


def shift_rows(x):
    x[1:] = x[:-1] - row_sums(x[:-1])


FUNCTIONS = {
    "shares": shares,
    "scaled totals": lambda x: (x - row_sums(x) / x.shape[1]) * x[0],
    "totals of other rows": lambda x: x - row_sums(x)[::-1],
    "totals of the next rows": lambda x: x[:-1] - row_sums(x)[1:],
    "total of the last row": lambda x: x - row_sums(x)[-1],
    "totals along the columns": lambda x: x - x.sum(axis=1),
    "transposed": lambda x: shares(x).T - row_sums(x),
    "sums down the columns": lambda x: (x - x.max(axis=1, keepdims=True)).sum(axis=0),
    "update": update,
    "update by other rows": update_by_other_rows,
    "shifted rows": shift_rows,
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_rows_that_meet_or_not(name):
    check(FUNCTIONS[name], whole_numbers(1901, 1901))


@pytest.mark.parametrize(
    ("name", "is_fused"),
    [("shares", True), ("update", True), ("totals of other rows", False)],
)
def test_launches_are_fused_unless_rows_meet(name, is_fused):
    x = whole_numbers(1901, 1901)
    assert ("row kernel" in explain_launches(cwise.jit(FUNCTIONS[name]), x)) == is_fused


@pytest.mark.parametrize("shape", [(4097, 1024), (70_001, 65), (33, 41, 3001), (67, 60_001)])
def test_shapes(shape):
    check(shares, whole_numbers(*shape))
    assert "stages on each tile" in explain_launches(cwise.jit(shares), whole_numbers(*shape))
    x = whole_numbers(*shape)[::-1, ..., 1:]
    assert_matches(cwise.jit(shares)(x), shares(x))


def test_more_reductions_than_a_row_kernel_holds():
    def centre(x, step):
        for _ in range(20):
            x = x - x.max(axis=1, keepdims=True) + step
        return x

    check(centre, whole_numbers(4099, 1000), 3.0)


def test_sums_keep_their_bits():
    spread = cwise.jit(lambda x: row_sums((x - row_sums(x)) ** 2))
    x = uniform(67, 60_001, dtype=np.float32)
    first = spread(x)
    try:
        for threads in (1, 5):
            cwise.set_threads(threads)
            assert_matches(spread(x), first)
    finally:
        cwise.set_threads(None)


def test_the_last_few_rows_are_summed_as_the_others():
    def shares_and_sums(x):
        sums = x.sum(axis=1, keepdims=True)
        return x / sums, sums

    x = np.tile(uniform(32, 3, dtype=np.float32), (40_325, 1, 1))
    _, sums = cwise.jit(shares_and_sums)(x)
    assert (sums == sums[0]).all()


@pytest.mark.parametrize("length", [3, 64, 100, 5000])
def test_in_place(target, length):
    check(update, whole_numbers(37, length), target=target.name)


def test_causal_mask(target):
    def masked_shares(x):
        return shares(np.tril(x))

    check(masked_shares, whole_numbers(3, 70, 70), target=target.name)


def test_bands_of_short_rows_and_of_a_middle_axis():
    for function, shape in [
        (shares, (1_000_003, 3)),
        (lambda x: x - x.max(axis=1, keepdims=True), (401, 10, 1000)),
    ]:
        check(function, whole_numbers(*shape))
        assert " bands of " in explain_launches(cwise.jit(function), whole_numbers(*shape))


def test_results_that_bypass_the_caches():
    for length in (1024, 1001, 40_003):
        check(shares, whole_numbers(10_000_000 // length, length))


def test_a_long_row_sums_without_drift(target):
    x = np.full((2, 300_000 if target.name == "cpu" else 8192), 0.1, np.float32)
    got = cwise.jit(lambda x: x / row_sums(x), target=target.name, strict=True)(x)
    assert_matches(got, np.full_like(x, 1 / x.shape[1]), ulps=8)


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one core compiles one object")
def test_stages_that_are_compiled_side_by_side_load_again():
    source = cwise.jit(shares).mlir(whole_numbers(4, 64)).encode()
    code = _cache.parse(source, "", (), vjp=False).compile("cpu").get_object()
    assert code.startswith(b"!<arch>")
    assert _core.Program(code).get_object() == code
