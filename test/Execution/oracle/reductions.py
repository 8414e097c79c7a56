"""Reductions and `sum_to`. Float sums and products are taken in f64."""

import numpy as np

from .elements import COMPLEX, FLOATS, element_of, limits, widen


def _minimum(x, axes, keepdims, highest):
    least = np.min(x, axes, keepdims=keepdims, initial=highest)
    negative_zero = np.any((x == 0) & np.signbit(x), axes, keepdims=keepdims)
    return np.where(least == 0, np.where(negative_zero, -0.0, 0.0), least)


def reduce(name, x, axes, keepdims=False):
    element, axes = element_of(x), tuple(axes)
    with np.errstate(all="ignore"):
        if name in ("reduce_any", "reduce_all"):
            result = (np.any if name == "reduce_any" else np.all)(x, axes, keepdims=keepdims)
        elif name in ("reduce_sum", "reduce_prod"):
            wide = widen(x) if element in FLOATS + COMPLEX else x.astype(np.uint64)
            result = (np.sum if name == "reduce_sum" else np.prod)(wide, axes, keepdims=keepdims)
        elif element in FLOATS:
            sign = 1 if name == "reduce_min" else -1
            highest = float(limits(element).max) if element == "f8E4M3FN" else np.inf
            result = sign * _minimum(sign * widen(x), axes, keepdims, highest)
        elif name == "reduce_min":
            result = np.min(x, axes, keepdims=keepdims, initial=limits(element).max)
        else:
            result = np.max(x, axes, keepdims=keepdims, initial=limits(element).min)
        return np.asarray(result).astype(x.dtype)


def sum_to(g, like):
    padded = (1,) * (g.ndim - like.ndim) + like.shape
    axes = [axis for axis, extent in enumerate(padded) if extent != g.shape[axis]]
    return reduce("reduce_sum", g, axes).reshape(like.shape)
