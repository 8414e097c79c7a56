"""NumPy's running sums and extrema, and the positions of extrema."""

import functools
from typing import Any

import numpy as np

from .._trace import graph, movement, views
from .._trace.context import unsupported
from .._trace.graph import Node
from . import dispatch
from .number import read_axis
from .tracer import Tracer, as_tracer, deliver, raise_if

COMBINERS: dict[np.ufunc, str] = {
    np.add: "sum",
    np.logical_and: "min",
    np.logical_or: "max",
    np.maximum: "max",
    np.minimum: "min",
    np.multiply: "prod",
}


def _read(a: Any, axis: Any) -> tuple[Node, int]:
    """With no axis, the array is flattened."""
    array: Any = as_tracer(a)
    if axis is None:
        return array.reshape(-1).read(), 0
    if not array.ndim:
        raise unsupported("an axis of a scalar")
    return array.read(), read_axis(axis, array.ndim)


def accumulate(ufunc: np.ufunc, array: Any, axis: Any = 0, dtype: Any = None) -> Tracer:
    if axis is None:
        raise unsupported("accumulate along no axis")
    node, place = _read(array, axis)
    signature = (np.dtype(dtype) if dtype else None, None, None)
    loop = ufunc.resolve_dtypes(
        (None, node.dtype, None), signature=signature, casting="unsafe", reduction=True
    )
    combiner, terms = COMBINERS[ufunc], node.to(loop[0])
    if terms.dtype == bool:
        combiner, terms = combiner.replace("sum", "max"), terms.to(np.uint8)
    return Tracer(movement.scan(combiner, terms, place).to(loop[0]))


def _cumulate(
    ufunc: np.ufunc, skips_nan: bool, a: Any, axis: Any = None, dtype: Any = None
) -> Tracer:
    node, place = _read(a, axis)
    if skips_nan and np.issubdtype(node.dtype, np.inexact):
        node = graph.select(graph.test("is_nan", node), ufunc.identity, node)
    return accumulate(ufunc, Tracer(node), place, dtype)


def _locate(extremum: str, a: Any, axis: Any = None, *, keepdims: bool = False) -> Tracer:
    node, place = _read(a, axis)
    if node.shape[place].size == 0:
        raise ValueError(f"attempt to get arg{extremum} of an empty sequence")
    node.shape[place].assume_at_least(1)
    result = movement.position(extremum, node, place)
    kept = range(np.ndim(a)) if axis is None else [place]
    return deliver(views.Unsqueeze(tuple(kept)).read(result) if keepdims else result)


def _locate_number(extremum: str, a: Any, axis: Any = None, **options: Any) -> Tracer:
    array: Any = as_tracer(a)
    if not graph.is_numpy_float(array.dtype):
        return _locate(extremum, array, axis, **options)
    worst = np.inf if extremum == "min" else -np.inf
    result = _locate(extremum, np.where(np.isnan(array), worst, array), axis, **options)
    has_none = np.isnan(array).all(axis, **options)
    return deliver(raise_if(has_none, ValueError("All-NaN slice encountered"), result.read()))


dispatch.FUNCTIONS |= {
    np.argmax: functools.partial(_locate, "max"),
    np.argmin: functools.partial(_locate, "min"),
    np.cumprod: functools.partial(_cumulate, np.multiply, False),
    np.cumsum: functools.partial(_cumulate, np.add, False),
    np.nanargmax: functools.partial(_locate_number, "max"),
    np.nanargmin: functools.partial(_locate_number, "min"),
    np.nancumprod: functools.partial(_cumulate, np.multiply, True),
    np.nancumsum: functools.partial(_cumulate, np.add, True),
}
