"""NumPy's functions that make views, or arrays in another's shape."""

import dataclasses
import functools
import operator
from typing import Any

import numpy as np

from .._trace import context, graph, views
from .._trace.context import unsupported
from .._trace.extents import Extent
from . import dispatch
from .creation import read_length
from .number import Number, read_axes, read_count
from .tracer import Storage, Tracer, as_tracer, get_operand

_COPY = "work on a .copy()"


def _read_extent(size: Any) -> Extent | None:
    """None stands for a negative size."""
    if type(size) is Number and size.extent:
        return size.extent
    is_negative = context.decide(context.compute(operator.lt, read_count(size), 0))
    return None if is_negative else read_length(size)


def _read_shape(shape: Any) -> list[Extent | None]:
    return list(map(_read_extent, shape if np.iterable(shape) else [shape]))


@dataclasses.dataclass(frozen=True)
class MaybeCopied:
    """Whether NumPy makes a view or a copy depends on the layout, so it must not matter."""

    storage: Storage
    version: graph.Node

    def read(self, base: graph.Node) -> graph.Node:
        if self.storage.node is not self.version:
            raise unsupported("a ravel or reshape whose array has since been written to", _COPY)
        return base

    def write(self, base: graph.Node, value: graph.Node) -> graph.Node:
        raise unsupported("a write to the result of ravel or reshape", _COPY)


def _may_be_copy(view: Tracer) -> Tracer:
    return view.look(MaybeCopied(view.storage, view.storage.node))


def reshape(a: Any, /, shape: Any, order: Any = "C", *, copy: Any = None) -> Tracer:
    if order not in ("C", "F") or copy not in (None, True):
        raise unsupported("a reshape that depends on the array's layout")
    array, target = as_tracer(a), _read_shape(shape)
    if order == "F":
        array, target = transpose(array), target[::-1]
    chain = views.reshape(array.extents, target)
    view = array.look(*chain)
    view = transpose(view) if order == "F" else view
    if copy:
        return view.__copy__()
    # Adding or dropping 1s, or splitting axes, never copies.
    joins = any(type(x) is views.Regroup and max(map(len, x.joined)) > 1 for x in chain)
    return _may_be_copy(view) if joins else view


def ravel(a: Any, order: Any = "C") -> Tracer:
    return _may_be_copy(reshape(a, -1, order))


def broadcast_to(array: Any, shape: Any) -> Tracer:
    target = _read_shape(shape)
    if None in target:
        raise ValueError("all elements of broadcast shape must be non-negative")
    return as_tracer(array).look(views.Stretch(tuple(filter(None, target)), "np.broadcast_to"))


def transpose(a: Any, axes: Any = None) -> Tracer:
    array = as_tracer(a)
    order = read_axes(range(array.ndim)[::-1] if axes is None else axes, array.ndim)
    if len(order) != array.ndim:
        raise ValueError("axes don't match array")
    return array.look(views.Transpose(order))


def swapaxes(a: Tracer, axis1: int, axis2: int) -> Tracer:
    order = list(range(a.ndim))
    first, second = read_axes(axis1, a.ndim) + read_axes(axis2, a.ndim)
    order[first], order[second] = second, first
    return transpose(a, order)


def moveaxis(a: Tracer, source: Any, destination: Any) -> Tracer:
    moves = read_axes(source, a.ndim), read_axes(destination, a.ndim)
    # The extents of an empty array show where NumPy puts each axis.
    return transpose(a, np.moveaxis(np.empty(range(a.ndim)), *moves).shape)


def squeeze(a: Tracer, axis: Any = None) -> Tracer:
    if axis is None:
        axis = [place for place, size in enumerate(a.shape) if size == 1]
    return a.look(views.Squeeze(read_axes(axis, a.ndim)))


def expand_dims(a: Any, axis: Any = 0) -> Tracer:
    array = as_tracer(a)
    rank = array.ndim + (len(axis) if isinstance(axis, tuple | list) else 1)
    return array.look(views.Unsqueeze(read_axes(axis, rank)))


def flip(m: Tracer, axis: Any = None) -> Tracer:
    axes = range(m.ndim) if axis is None else read_axes(axis, m.ndim)
    return m[tuple(slice(None, None, -1 if place in axes else 1) for place in range(m.ndim))]


def full_like(a: Any, fill_value: Any, dtype: Any = None, *, device: Any = None) -> Tracer:
    model = as_tracer(a)
    value = graph.convert(get_operand(fill_value), dtype or model.dtype)
    return Tracer(graph.alias(graph.stretch(value, model.extents)))


def _filled_like(value: int, a: Any, dtype: Any = None, *, device: Any = None) -> Tracer:
    return full_like(a, value, dtype)


dispatch.FUNCTIONS |= {
    np.broadcast_to: broadcast_to,
    np.empty_like: functools.partial(_filled_like, 0),
    np.expand_dims: expand_dims,
    np.flip: flip,
    np.full_like: full_like,
    np.matrix_transpose: lambda x: swapaxes(x, -1, -2),
    np.moveaxis: moveaxis,
    np.ndim: lambda a: as_tracer(a).ndim,
    np.ones_like: functools.partial(_filled_like, 1),
    np.ravel: ravel,
    np.reshape: reshape,
    np.shape: lambda a: as_tracer(a).shape,
    np.size: lambda a, axis=None: (
        as_tracer(a).size if axis is None else a.shape[read_axes(axis, a.ndim)[0]]
    ),
    np.squeeze: squeeze,
    np.swapaxes: swapaxes,
    np.transpose: transpose,
    np.zeros_like: functools.partial(_filled_like, 0),
}
