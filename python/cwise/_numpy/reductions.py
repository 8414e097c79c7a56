"""NumPy's reductions, with its dtypes and its order of operations."""

import builtins
import functools
import math
import operator
from typing import Any

import numpy as np

from .._trace import context, extents, graph, movement
from .._trace.graph import DType, Node, Op, apply, is_inexact
from .._trace.views import Squeeze, Unsqueeze
from . import dispatch
from .number import read_axes
from .tracer import Tracer, deliver, get_mask, get_node, get_operand, get_stored

Axes = tuple[int, ...]


def _read(a: Any, axis: Any) -> tuple[Node, Axes]:
    node = get_node(a)
    rank = len(node.shape)
    if type(axis) in (bool, list):
        raise TypeError(f"a {type(axis).__name__} is no axis of a reduction")
    return node, tuple(sorted(range(rank) if axis is None else read_axes(axis, rank)))


def _reduce(combiner: str, node: Node, axes: Axes, keepdims: bool) -> Node:
    if keepdims is None:
        raise TypeError("keepdims must be a bool")
    if node.dtype == bool:
        return _reduce(combiner.replace("sum", "max"), node.to(np.uint8), axes, keepdims).to(bool)
    result = graph.reduce(combiner, node, axes)
    return Unsqueeze(axes).read(result) if keepdims else result


def _count(node: Node, axes: Axes) -> Node:
    factors = [Node(Op.EXTENT, (), (), np.dtype(np.int64), node.shape[axis]) for axis in axes]
    return functools.reduce(operator.mul, factors or [graph.constant(1)])


def _divide(total: Node, count: Node) -> Node:
    # A narrow float cannot hold the count.
    is_wide = is_inexact(total.dtype) and total.dtype.itemsize >= 4
    wide = total if is_wide else total.to(np.float64)
    return graph.scale("div", wide, count.to(graph.get_part_dtype(wide.dtype))).to(total.dtype)


def _expect_more_than(least: int, node: Node, axes: Axes) -> None:
    """Of too few elements, NumPy's statistics warn."""
    shape = [node.shape[axis] for axis in axes]
    is_enough = math.prod(extent.size for extent in shape) > least
    context.current().numpy_warns |= not is_enough
    for extent in shape:
        if is_enough:
            extent.assume_at_least(builtins.min(extent.size, least + 1))
        else:
            extent.assume_static()


def _get_mean_dtype(node: Node, dtype: Any) -> DType:
    if dtype and not is_inexact(np.dtype(dtype)):
        raise context.unsupported("a statistic in integers")
    return np.dtype(dtype or (node.dtype if is_inexact(node.dtype) else np.float64))


def _mask(node: Node, where: Any, identity: Any) -> Node:
    """`node`, with `identity` where it is not to count."""
    if where is True:
        return node
    mask = get_mask(where)
    extents.assume_stretches_to(mask.shape, node.shape)
    return graph.select(mask, node, identity)


def _combine(
    ufunc: np.ufunc,
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = ...,
    where: Any = True,
) -> Any:
    node, axes = _read(a, axis)
    wanted = None if out is None else out.dtype
    signature = (np.dtype(dtype) if dtype else None, None, None)
    loop = ufunc.resolve_dtypes(
        (wanted, node.dtype, None), signature=signature, casting="unsafe", reduction=True
    )
    terms = _mask(node.to(loop[0]), where, ufunc.identity)
    total = _reduce("sum" if ufunc is np.add else "prod", terms, axes, keepdims)
    if initial is not ...:
        total = ufunc(_read_initial(initial, total.dtype), Tracer(total)).read()
    if out is not None and extents.sizes(get_node(out).shape) != extents.sizes(total.shape):
        raise ValueError("out= must have the shape of the result")
    return deliver(total, out)


def _read_initial(initial: Any, dtype: DType) -> Tracer:
    if initial is None or np.ndim(initial):
        raise context.unsupported("an initial value that is no number")
    return Tracer(graph.convert(get_stored(initial, dtype), dtype))


sum = functools.partial(_combine, np.add)
prod = functools.partial(_combine, np.multiply)


def _count_where(node: Node, where: Any, axes: Axes, keepdims: bool, least: Any = 0) -> Node:
    """NumPy warns unless there are more than `least`."""
    count = _reduce(
        "sum", _mask(graph.stretch(graph.constant(1), node.shape), where, 0), axes, keepdims
    )
    return movement.unless(count.to(np.float64) <= least, count)


def mean(
    a: Any, axis: Any = None, dtype: Any = None, *, keepdims: bool = False, where: Any = True
) -> Tracer:
    node, axes = _read(a, axis)
    result = _get_mean_dtype(node, dtype)
    _expect_more_than(0, node, axes)
    wide = np.float32 if not dtype and result.itemsize < 4 else result
    total = _reduce("sum", _mask(node.to(wide), where, 0), axes, keepdims)
    count = _count(node, axes) if where is True else _count_where(node, where, axes, keepdims)
    return deliver(_divide(total, count).to(result))


def square_magnitude(node: Node) -> Node:
    if not node.is_complex:
        return apply("square", node)
    return apply("square", apply("real", node)) + apply("square", apply("imag", node))


def var(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    *,
    ddof: Any = 0,
    keepdims: bool = False,
    correction: Any = None,
    where: Any = True,
) -> Tracer:
    node, axes = _read(a, axis)
    result = _get_mean_dtype(node, dtype)
    if correction is not None and ddof != 0:
        raise ValueError("ddof and correction can't be provided simultaneously.")
    given = ddof if correction is None else correction
    _expect_more_than(math.floor(given) if type(given) in (int, float) else 0, node, axes)
    lost = graph.convert(get_operand(given), np.float64)
    count = (
        _count(node, axes)
        if where is True
        else _count_where(node, where, axes, True, apply("maximum", lost, 0))
    )
    centre = _divide(_reduce("sum", _mask(node.to(result), where, 0), axes, keepdims=True), count)
    wide = np.result_type(node.dtype, result)
    gap = node.to(wide) - centre.to(wide)
    if result.kind == "c" and dtype:
        raise context.unsupported("a variance in a complex dtype")
    squares = _mask(square_magnitude(gap).to(graph.get_part_dtype(result)), where, 0)
    count = Squeeze(axes).read(count) if count.shape and not keepdims else count
    freedom = apply("maximum", count.to(np.float64) - lost, 0)
    return deliver(_divide(_reduce("sum", squares, axes, keepdims), freedom))


def std(a: Any, axis: Any = None, dtype: Any = None, **options: Any) -> Tracer:
    variance = var(a, axis, dtype, **options).read()
    return deliver(apply("sqrt", variance).to(variance.dtype))


def _extremum(
    combiner: str,
    a: Any,
    axis: Any = None,
    *,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Tracer:
    node, axes = _read(a, axis)
    if initial is not None:
        start = _read_initial(initial, node.dtype)
        result = _reduce(combiner, _mask(node, where, start.read()), axes, keepdims)
        return deliver(getattr(np, f"{combiner}imum")(start, Tracer(result)).read())
    if where is not True:
        raise ValueError(f"the reduction {combiner} needs initial= in order to use where=")
    result = _reduce(combiner, node, axes, keepdims)
    for extent in (node.shape[axis] for axis in axes):
        if extent.size == 0:
            raise ValueError(f"zero-size array to the reduction {combiner}, which has no identity")
        extent.assume_at_least(1)
    return deliver(result)


def _truth(
    combiner: str, a: Any, axis: Any = None, *, keepdims: bool = False, where: Any = True
) -> Tracer:
    node, axes = _read(a, axis)
    return deliver(
        _reduce(combiner, _mask(node.to(bool), where, combiner == "min"), axes, keepdims)
    )


max = functools.partial(_extremum, "max")
min = functools.partial(_extremum, "min")
any = functools.partial(_truth, "max")
all = functools.partial(_truth, "min")


def ptp(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return np.subtract(max(a, axis, keepdims=keepdims), min(a, axis, keepdims=keepdims))


def count_nonzero(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return sum(Tracer(get_node(a).to(bool)), axis, keepdims=keepdims)


dispatch.FUNCTIONS |= {
    np.all: all,
    np.amax: max,
    np.amin: min,
    np.any: any,
    np.count_nonzero: count_nonzero,
    np.max: max,
    np.mean: mean,
    np.min: min,
    np.prod: prod,
    np.ptp: ptp,
    np.std: std,
    np.sum: sum,
    np.var: var,
}
# The function that is each ufunc's `reduce`.
OF_UFUNCS: dict[Any, Any] = {
    np.add: sum,
    np.logical_and: all,
    np.logical_or: any,
    np.maximum: max,
    np.minimum: min,
    np.multiply: prod,
}
