"""NumPy's functions that make an array from numbers.

No array reaches them, so no protocol does either: an observer calls these rules in their place.
"""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._trace import context, extents, graph, movement
from .._trace.context import unsupported
from .._trace.extents import UNIT, Extent
from .._trace.graph import Node
from . import dispatch, ufuncs
from .number import Number, read_count
from .tracer import Tracer, as_tracer, get_node, get_operand


def _require_natural(count: int) -> int:
    if count < 0:
        raise ValueError("negative dimensions are not allowed")
    return count


def read_length(size: Any) -> Extent:
    if type(size) is Number and size.extent:
        return size.extent
    if type(size) is bool:
        raise unsupported("a bool as a length")
    return Extent(context.check(_require_natural, read_count(size)))


def _read_numbers(*numbers: Any) -> list[Any]:
    if not all(type(x) in (int, float, Number) and x.__class__ is not complex for x in numbers):
        raise unsupported("a range whose bounds are not Python's real numbers")
    return [x.value if type(x) is Number else x for x in numbers]


def full(shape: Any, fill_value: Any, dtype: Any = None) -> Tracer:
    operand = get_operand(fill_value)
    value = graph.convert(operand, ufuncs.promote(operand) if dtype is None else dtype)
    lengths = tuple(map(read_length, shape if np.iterable(shape) else [shape]))
    return Tracer(graph.alias(graph.stretch(value, lengths)))


def _count_range(start: float, stop: float, step: float) -> int:
    return max(math.ceil((stop - start) / step), 0)


def _get_increment(start: float, step: float) -> float:
    """NumPy takes it from its first two elements."""
    return (start + step) - start


def arange(start: Any, stop: Any = None, step: Any = 1, dtype: Any = None) -> Tracer:
    if stop is None:
        start, stop = 0, start
    bounds = first, _, by = _read_numbers(start, stop, step)
    natural = ufuncs.promote(*bounds)
    is_plain = (first, by) == (0, 1) and natural.kind == "i" and type(by) is type(first) is int
    wanted = natural if dtype is None else np.dtype(dtype)
    if wanted != natural and not (is_plain and wanted in (np.int32, np.float32, np.float64)):
        raise unsupported("np.arange in this dtype")
    is_extent = is_plain and type(stop) is Number and stop.extent
    counts = movement.iota(stop.extent if is_extent else extents.combine(_count_range, *bounds))
    if is_plain:
        return Tracer(counts.to(wanted))
    increment = graph.convert(context.compute(_get_increment, first, by), wanted)
    origin = graph.convert(first, wanted)
    return Tracer(graph.select(counts.equals(0), origin, counts.to(wanted) * increment + origin))


def _get_spacing(start: float, stop: float, gaps: int) -> float:
    return (float(stop) - float(start)) / gaps if gaps > 0 else math.nan


def _is_ordinary(spacing: float) -> bool:
    return spacing != 0 and math.isfinite(spacing)


def linspace(
    start: Any, stop: Any, num: Any = 50, endpoint: bool = True, *, dtype: Any = None
) -> Tracer:
    first, last = _read_numbers(start, stop)
    length = read_length(num)
    gaps = context.compute(operator.sub, length.get(), int(bool(endpoint)))
    spacing = context.compute(_get_spacing, first, last, gaps)
    if not context.decide(context.compute(_is_ordinary, spacing)) or not graph.is_numpy_float(
        np.dtype(dtype)
    ):
        raise unsupported("np.linspace of integers, or with no finite spacing")
    counts = movement.iota(length)
    values = counts.to(np.float64) * spacing + first
    values = graph.select(counts.equals(gaps), last, values) if endpoint else values
    return Tracer(values.to(np.dtype(dtype)))


def _is_far(k: int) -> bool:
    return abs(k) > 2**62


def _get_diagonal(rows: Extent, columns: Extent, k: Any) -> Node:
    """Each element's distance above diagonal `k`."""
    if context.decide(context.compute(_is_far, read_count(k))):
        raise unsupported("a diagonal so far out")
    shift = graph.convert(read_count(k), movement.INDEX)
    return movement.iota(columns, 1, 2) - (movement.iota(rows, 0, 2) + shift)


def eye(N: Any, M: Any = None, k: Any = 0, dtype: Any = float) -> Tracer:
    rows = read_length(N)
    return Tracer(_get_diagonal(rows, rows if M is None else read_length(M), k).equals(0).to(dtype))


def _take_triangle(test: str, m: Any, k: Any) -> Tracer:
    node = get_node(m)
    if len(node.shape) < 2:
        raise unsupported("a triangle of fewer than two axes")
    distance = _get_diagonal(node.shape[-2], node.shape[-1], k)
    return Tracer(graph.select(graph.test(test, distance, 0), node, 0))


def _spread(vectors: Sequence[Any], axes: Sequence[int], is_sparse: bool) -> tuple[Tracer, ...]:
    """Lays each vector along its axis of a grid."""
    laid: list[Any] = [
        as_tracer(vector).reshape([-1 if own == axis else 1 for own in range(len(axes))])
        for vector, axis in zip(vectors, axes, strict=True)
    ]
    shape = [UNIT] * len(axes)
    for vector, axis in zip(laid, axes, strict=True):
        shape[axis] = vector.extents[axis]
    return tuple(
        Tracer(graph.alias(x.read() if is_sparse else graph.stretch(x.read(), tuple(shape))))
        for x in laid
    )


def meshgrid(*xi: Any, sparse: bool = False, indexing: str = "xy") -> tuple[Tracer, ...]:
    if indexing not in ("xy", "ij"):
        raise ValueError("Valid values for `indexing` are 'xy' and 'ij'.")
    axes = list(range(len(xi)))
    if indexing == "xy":
        axes[:2] = axes[:2][::-1]
    return _spread(xi, axes, sparse)


def index_grid(grid: Any, key: Any) -> Any:
    """`np.ogrid[key]` or `np.mgrid[key]`, for slices of integers."""
    slices = key if type(key) is tuple else (key,)
    if not all(type(x) is slice for x in slices):
        raise unsupported("a grid that is not made of slices")
    bounds = [
        (0 if x.start is None else x.start, x.stop, 1 if x.step is None else x.step) for x in slices
    ]
    if any(x.__class__ is not int for bound in bounds for x in bound):
        raise unsupported("a grid of other numbers than integers")
    ranges = [arange(*bound) for bound in bounds]
    if type(key) is not tuple:
        return ranges[0]
    # With a stop before its start, NumPy's grids raise.
    for vector in ranges:
        if vector.extents[0].size == 0:
            raise unsupported("an empty grid")
        vector.extents[0].assume_at_least(1)
    grids: Any = _spread(ranges, range(len(ranges)), grid.sparse)
    return grids if grid.sparse else np.stack(grids)


GRIDS = (np.mgrid, np.ogrid)
# An array of these is made to be written to, and so must take stand-ins.
FILLED: dict[Any, Callable[..., Tracer]] = {
    np.empty: lambda shape, dtype=None: full(shape, 0, np.dtype(dtype)),
    np.full: full,
    np.ones: lambda shape, dtype=None: full(shape, 1, np.dtype(dtype)),
    np.zeros: lambda shape, dtype=None: full(shape, 0, np.dtype(dtype)),
}
COMPUTED: dict[Any, Callable[..., Tracer]] = {
    np.arange: arange,
    np.eye: eye,
    np.identity: lambda n, dtype=None: eye(n, dtype=np.dtype(dtype)),
    np.linspace: linspace,
}
dispatch.FUNCTIONS |= {
    np.meshgrid: meshgrid,
    np.tril: lambda m, k=0: _take_triangle("less_equal", m, k),
    np.triu: lambda m, k=0: _take_triangle("greater_equal", m, k),
}
