"""Scans, positions and scatters, one element after another."""

import numpy as np

from .elements import COMPLEX, FLOATS, element_of, widen
from .ops import evaluate

_COMBINERS = {"sum": "add", "prod": "mul", "min": "minimum", "max": "maximum"}


def _at_least_f32(x):
    return x.astype(np.float32) if element_of(x) in FLOATS and x.itemsize < 4 else x


def _multiply_on(total, term):
    """A complex product skips a factor of 1 - 0j."""
    is_skipped = [(z == 1) & np.signbit(z.imag) for z in (total, term)]
    return np.select(is_skipped, [term, total], evaluate("mul", total, term))


def scan(name, x, axis, reverse=False):
    totals = _at_least_f32(x).copy()
    line = np.moveaxis(totals, axis, 0)[:: -1 if reverse else 1]
    with np.errstate(all="ignore"):
        if name == "prod" and element_of(x) in COMPLEX:
            for at in range(1, len(line)):
                line[at] = _multiply_on(line[at - 1, ...], line[at, ...])
        elif name in ("sum", "prod"):
            ufunc = np.add if name == "sum" else np.multiply
            line[...] = ufunc.accumulate(line, dtype=line.dtype)
        else:
            # Doubling the distance gives the same extrema as single steps would.
            for power in range(max(len(line) - 1, 0).bit_length()):
                gap = 1 << power
                line[gap:] = evaluate(_COMBINERS[name], line[:-gap], line[gap:])
        return totals.astype(x.dtype)


def position(name, x, axis, keepdims=False):
    keys = widen(x) if element_of(x) in FLOATS else x
    return np.asarray(getattr(np, f"arg{name}")(keys, axis, keepdims=keepdims), np.int64)


def _key(axis, indices):
    return (*[slice(None)] * axis, *(index.astype(np.int64) for index in indices))


def gather(x, indices, axis):
    return np.array(x[_key(axis, indices)])


def scatter(name, dest, indices, updates, axis):
    places = gather(np.arange(dest.size).reshape(dest.shape), indices, axis)
    adds = name == "scatter_add"
    result = (_at_least_f32(dest) if adds else dest).flatten()
    values = np.broadcast_to(updates, places.shape).astype(result.dtype).ravel()
    with np.errstate(all="ignore"):
        if adds:
            np.add.at(result, places.ravel(), values)
        else:
            for place, value in zip(places.ravel(), values, strict=True):
                result[place] = value
        return result.reshape(dest.shape).astype(dest.dtype)
