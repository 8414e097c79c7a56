"""The reductions that are made of others: those that skip NaNs, averages and norms."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from .._trace import extents, graph, movement
from .._trace.context import unsupported
from . import dispatch
from .number import read_axes, read_constant
from .reductions import square_magnitude
from .tracer import as_tracer, deliver, get_node, raise_if


def _skip_nan(
    reduce: Callable[..., Any],
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    *,
    where: Any = True,
    **options: Any,
) -> Any:
    array: Any = as_tracer(a)
    if "out" in options or graph.is_extension_float(array.dtype):
        raise unsupported("a reduction that skips NaNs with out=, or in a dtype of ml_dtypes")
    if array.dtype.kind in "fc":
        where = ~np.isnan(array) if where is True else ~np.isnan(array) & where
    return reduce(array, axis, dtype, where=where, **options)


def _find_extreme_number(
    reduce: Callable[..., Any], worst: float, a: Any, axis: Any = None, *, keepdims: bool = False
) -> Any:
    array: Any = as_tracer(a)
    if array.dtype.kind in "biu":
        return reduce(array, axis, keepdims=keepdims)
    is_nan = np.isnan(array)
    result = reduce(np.where(is_nan, array.dtype.type(worst), array), axis, keepdims=keepdims)
    has_none = is_nan.all(axis, keepdims=keepdims)
    result = np.where(has_none, array.dtype.type(np.nan), result)
    return deliver(movement.unless(get_node(has_none), get_node(result)))


def average(a: Any, axis: Any = None, weights: Any = None, *, keepdims: bool = False) -> Any:
    array: Any = as_tracer(a)
    if weights is None:
        return np.mean(array, axis, keepdims=keepdims)
    factors: Any = as_tracer(weights)
    axes = read_axes(range(array.ndim) if axis is None else axis, array.ndim)
    places = range(array.ndim) if factors.ndim == array.ndim else axes
    # A weight for each element is ambiguous beside axes that are out of order.
    if factors.ndim != len(places) or list(axes) != sorted(axes) or not array.ndim:
        raise unsupported("np.average with such weights")
    for place, extent in zip(places, factors.extents, strict=True):
        extents.require_equal(array.extents[place], extent)
    factors = np.expand_dims(factors, [x for x in range(array.ndim) if x not in places])
    dtype = np.result_type(array.dtype, factors.dtype, *["f8"] * (array.dtype.kind in "biu"))
    scale = factors.sum(axes, dtype, keepdims=keepdims)
    total = np.multiply(array, factors, dtype=dtype).sum(axes, keepdims=keepdims)
    error = ZeroDivisionError("Weights sum to zero, can't be normalized")
    return total / deliver(raise_if(scale == 0, error, scale.read()))


def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    array: Any = as_tracer(x)
    array = array if np.issubdtype(array.dtype, np.inexact) else array.astype(np.float64)
    if type(axis) is list:
        raise TypeError("'axis' must be None, an integer or a tuple of integers")
    axes = read_axes(range(array.ndim) if axis is None else axis, array.ndim)
    order = read_constant(ord)
    is_euclidean = {1: (None, 2), 2: (None, "fro")}.get(len(axes), [None] * (axis is None))
    if order in is_euclidean:
        return np.sqrt(np.sum(deliver(square_magnitude(array.read())), axes, keepdims=keepdims))
    array = abs(array)
    extreme = np.max if type(order) is not str and (order or 0) > 0 else np.min
    if len(axes) == 2 and order in (1, -1, np.inf, -np.inf):
        summed = axes[0] if abs(order) == 1 else axes[1]
        return extreme(array.sum(summed, keepdims=True), axes, keepdims=keepdims)
    if len(axes) != 1 or type(order) not in (int, float):
        raise unsupported(f"np.linalg.norm of the order {order!r} over {len(axes)} axes")
    if order in (np.inf, -np.inf):
        return extreme(array, axes, keepdims=keepdims)
    if order == 0:
        return (array != 0).astype(array.dtype).sum(axes, keepdims=keepdims)
    if order == 1:
        return array.sum(axes, keepdims=keepdims)
    total = (array**order).sum(axes, keepdims=keepdims)
    return total ** np.reciprocal(order, dtype=array.dtype)


dispatch.FUNCTIONS |= {
    np.average: average,
    np.linalg.norm: norm,
    np.nanmax: functools.partial(_find_extreme_number, np.max, -np.inf),
    np.nanmean: functools.partial(_skip_nan, np.mean),
    np.nanmin: functools.partial(_find_extreme_number, np.min, np.inf),
    np.nanprod: functools.partial(_skip_nan, np.prod),
    np.nanstd: functools.partial(_skip_nan, np.std),
    np.nansum: functools.partial(_skip_nan, np.sum),
    np.nanvar: functools.partial(_skip_nan, np.var),
}
