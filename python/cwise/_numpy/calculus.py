"""Differences and interpolation, in NumPy's order of operations."""

import operator
from typing import Any

import numpy as np

from .._trace import context, extents, graph, movement
from .._trace.context import unsupported
from .._trace.graph import Node, select
from . import dispatch
from .number import read_axes, read_axis
from .tracer import Tracer, as_tracer, deliver, get_node

# A longer table is searched by halves, with a gather for each step.
_MAX_SELECTED_KNOTS = 12


def diff(a: Any, n: int = 1, axis: int = -1, prepend: Any = ..., append: Any = ...) -> Any:
    if n <= 0:
        raise unsupported("np.diff of an order below 1")
    a = as_tracer(a)
    place = read_axis(axis, a.ndim)
    if prepend is not ... or append is not ...:
        edge = (*a.extents[:place], extents.UNIT, *a.extents[place + 1 :])
        nodes = [get_node(x) for x in (prepend, a, append) if x is not ...]
        a = np.concatenate([Tracer(x if x.shape else graph.stretch(x, edge)) for x in nodes], place)
    lead = (slice(None),) * place
    subtract = np.not_equal if a.dtype == bool else np.subtract
    for _ in range(n):
        a = subtract(a[*lead, 1:], a[*lead, :-1])
    return a


def gradient(f: Any, *varargs: Any, axis: Any = None, edge_order: int = 1) -> Any:
    array: Any = as_tracer(f)
    axes = read_axes(range(array.ndim) if axis is None else axis, array.ndim)
    spacings = list(varargs or [1.0]) * (len(axes) if len(varargs) < 2 else 1)
    if (
        edge_order != 1
        or not axes
        or len(spacings) != len(axes)
        or any(map(np.ndim, spacings))
        or not np.issubdtype(array.dtype, np.number)
    ):
        raise unsupported("np.gradient with these spacings, edges or elements")
    array = array.astype(array.dtype if array.dtype.kind in "fc" else np.float64)
    results = []
    for place, spacing in zip(axes, spacings, strict=True):
        if array.extents[place].size < 2:
            raise ValueError("Shape of array too small to calculate a numerical gradient")
        array.extents[place].assume_at_least(2)
        lead = (slice(None),) * place
        first, last = ((array[*lead, at + 1] - array[*lead, at]) / spacing for at in (0, -2))
        middle = (array[*lead, 2:] - array[*lead, :-2]) / (2.0 * spacing)
        parts = np.expand_dims(first, place), middle, np.expand_dims(last, place)
        results.append(np.concatenate([part.astype(array.dtype) for part in parts], place))
    return results[0] if len(results) == 1 else tuple(results)


def _get_knot(table: Node, index: int) -> Node:
    if table.op is graph.Op.CONSTANT:
        return graph.constant(table.attribute[index])
    return get_node(Tracer(table)[index])


def _select_segment(x: Node, xp: Node, fp: Node) -> list[Node]:
    """The ends of the segment that x lies in, or of the nearest."""
    xp.shape[0].assume_static()
    ends: list[Node] = []
    for index in range(xp.shape[0].size - 1):
        own = [_get_knot(table, index + side) for table in (xp, fp) for side in (0, 1)]
        is_reached = x >= own[0]
        ends = [select(is_reached, *pair) for pair in zip(own, ends, strict=True)] if ends else own
    return ends


def _search_segment(x: Node, xp: Node, fp: Node) -> list[Node]:
    last = context.compute(operator.sub, xp.shape[0].get(), 2)
    index = graph.constant(0)
    for power in reversed(range(context.decide(context.compute(int.bit_length, last)))):
        probe = graph.apply("minimum", index + (1 << power), last)
        index = select(x >= movement.gather(xp, [probe], may_fail=False), probe, index)
    return [
        movement.gather(table, [index + side], may_fail=False)
        for table in (xp, fp)
        for side in (0, 1)
    ]


def _read_table(values: Any) -> Node:
    node = get_node(values)
    graph.require_real("np.interp", node)
    is_constant = node.op is graph.Op.CONSTANT
    return graph.constant(node.attribute.astype(np.float64)) if is_constant else node.to(np.float64)


def interp(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None) -> Tracer:
    point, knots, values = get_node(x).to(np.float64), _read_table(xp), _read_table(fp)
    if len(knots.shape) != 1 or len(values.shape) != 1 or knots.shape[0].size < 2:
        raise unsupported("np.interp on such a table")
    extents.require_equal(knots.shape[0], values.shape[0])
    knots.shape[0].assume_at_least(min(knots.shape[0].size, _MAX_SELECTED_KNOTS + 1))
    if knots.shape[0].size > _MAX_SELECTED_KNOTS:
        # NumPy starts each search where the last one ended.
        context.prefer_library("np.interp on a long table")
        x0, x1, y0, y1 = _search_segment(point, knots, values)
    else:
        x0, x1, y0, y1 = _select_segment(point, knots, values)

    slope = (y1 - y0) / (x1 - x0)
    result = slope * (point - x0) + y0
    # Beside an infinity NumPy tries the other end too.
    other = slope * (point - x1) + y1
    other = select(graph.test("is_nan", other) & y0.equals(y1), y0, other)
    result = select(graph.test("is_nan", result), other, result)
    result = select(point.equals(x1), y1, select(point.equals(x0), y0, result))
    for end, given, is_past in ((0, left, operator.lt), (-1, right, operator.gt)):
        outside = _get_knot(values, end) if given is None else get_node(given).to(np.float64)
        if outside.shape:
            raise TypeError("left and right must be numbers")
        result = select(is_past(point, _get_knot(knots, end)), outside, result)
    result = select(graph.test("is_nan", point), point, result)

    # On knots that do not increase, NumPy's result depends on the order of its searches.
    if knots.op is not graph.Op.CONSTANT:
        table: Any = Tracer(knots)
        result = movement.unless(get_node(~np.all(table[1:] >= table[:-1])), result)
    elif not np.all(np.diff(knots.attribute) >= 0):
        raise unsupported("np.interp on knots that do not increase")
    return deliver(result)


dispatch.FUNCTIONS |= {np.diff: diff, np.gradient: gradient, np.interp: interp}
