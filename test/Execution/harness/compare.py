"""Comparisons of results. The sign and payload of a NaN are free in all of them."""

import numpy as np

from oracle import Truth, nearest
from oracle.elements import COMPLEX, FLOATS, bits, element_of, widen


def _same_bits(got, expected):
    if element_of(got) in COMPLEX:
        return _same_bits(got.real, expected.real) & _same_bits(got.imag, expected.imag)
    same = bits(got) == bits(expected)
    if element_of(got) in FLOATS:
        return same | (np.isnan(widen(got)) & np.isnan(widen(expected)))
    return same


def _close(got, expected, rtol, atol):
    with np.errstate(all="ignore"):
        return np.isclose(widen(got), widen(expected), rtol, atol, equal_nan=True)


def _show(array, index):
    value = array[index]
    return repr(float(value)) if element_of(array) in FLOATS else str(value.item())


def difference(got, expected, *, target="cpu", rtol=None, atol=0.0, operands=()):
    """Says how a result is wrong, or returns None.

    An array must be matched bit for bit, a `Truth` within the target's bound, and either within
    `rtol` and `atol` if `rtol` is given.
    """
    wanted = np.asarray(nearest(expected))
    if (got.dtype, got.shape) != (wanted.dtype, wanted.shape):
        return f"got {got.dtype}{list(got.shape)}, expected {wanted.dtype}{list(wanted.shape)}"
    if rtol is not None:
        right = _close(got, wanted, rtol, atol)
    elif isinstance(expected, Truth):
        right = expected.accepts(got, target=target)
    else:
        right = _same_bits(got, wanted)
    wrong = np.flatnonzero(np.logical_not(right).ravel())
    if not len(wrong):
        return None
    lines = [f"{len(wrong)} of {got.size} elements are wrong"]
    for flat in wrong[:5]:
        index = tuple(map(int, np.unravel_index(flat, got.shape)))
        line = f"  at {list(index)}: got {_show(got, index)}, expected {_show(wanted, index)}"
        if isinstance(expected, Truth) and not expected.prescribed[index]:
            line += f" ({expected.ulp_error(got)[index]:.3g} ULP)"
        if operands:
            line += " for " + ", ".join(
                _show(np.broadcast_to(x, got.shape), index) for x in operands
            )
        lines.append(line)
    return "\n".join(lines)


def report(differences):
    """Fails with all of the (label, difference) pairs, since one run checks many results."""
    __tracebackhide__ = True
    failures = [f"{label}: {text}" for label, text in differences if text]
    if failures:
        raise AssertionError("\n".join(failures))


def assert_same(got, expected, label="result"):
    __tracebackhide__ = True
    report([(label, difference(got, expected))])


def assert_close(got, expected, *, rtol, atol=0.0, label="result"):
    """`expected` may be a list, or wider than the result. Zeros of either sign are equal."""
    __tracebackhide__ = True
    report(
        [
            (
                label,
                difference(
                    widen(got), np.asarray(expected, widen(got).dtype), rtol=rtol, atol=atol
                ),
            )
        ]
    )
