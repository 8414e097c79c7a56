"""ATen's reductions and scans."""

import functools
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._trace import context, graph, movement, views
from .._trace.graph import BOOL, DType, Node, Op, Operand, apply
from .rules import RULES, Call, cast, read_axis, rule, widen

Axes = tuple[int, ...]
Dims = Sequence[int] | int | None


def _read_axes(dim: Dims, node: Node) -> Axes:
    """No axes stand for all."""
    listed = [dim] if isinstance(dim, int) else dim or range(len(node.shape))
    return tuple(sorted(read_axis(axis, node) for axis in listed)) if node.shape else ()


def _keep(node: Node, axes: Axes, keepdim: bool) -> Node:
    return views.Unsqueeze(axes).read(node) if keepdim else node


def _count(node: Node, axes: Axes, dtype: DType) -> Node:
    factors = [Node(Op.EXTENT, (), (), movement.INDEX, node.shape[axis]) for axis in axes]
    return functools.reduce(operator.mul, factors or [graph.constant(1)]).to(dtype)


def _combine(
    combiner: str, call: Call, x: Node, dim: Dims = None, keepdim: bool = False, dtype: Any = None
) -> Node:
    axes = _read_axes(dim, x)
    terms = cast(x, call.dtype)
    if call.dtype == BOOL:
        combiner = {"sum": "max", "prod": "min"}.get(combiner, combiner)
    total = graph.reduce(combiner, terms.to(widen(call.dtype)), axes)
    return _keep(total.to(call.dtype), axes, keepdim)


_COMBINERS = {"sum": "sum", "prod": "prod", "amax": "max", "amin": "min"}
_COMBINERS |= {"max.default": "max", "min.default": "min"}
RULES |= {name: functools.partial(_combine, combiner) for name, combiner in _COMBINERS.items()}


def _test(combiner: str, call: Call, x: Node, dim: Dims = None, keepdim: bool = False) -> Node:
    axes = () if dim == [] else _read_axes(dim, x)
    return _keep(graph.reduce(combiner, x.to(BOOL), axes).to(call.dtype), axes, keepdim)


RULES |= {name: functools.partial(_test, name) for name in ("all", "any")}


def _average(terms: Node, axes: Axes) -> Node:
    count = _count(terms, axes, graph.get_part_dtype(terms.dtype))
    return graph.scale("div", graph.reduce("sum", terms, axes), count)


@rule("mean")
def _mean(call: Call, x: Node, dim: Dims = None, keepdim: bool = False, dtype: Any = None) -> Node:
    axes = _read_axes(dim, x)
    return _keep(_average(cast(x, widen(call.dtype)), axes).to(call.dtype), axes, keepdim)


@rule("var_mean.correction")
def _variance_and_mean(
    call: Call, x: Node, dim: Dims = None, correction: Operand | None = None, keepdim: bool = False
) -> list[Node]:
    graph.require_real("a variance", x)
    axes = _read_axes(dim, x)
    terms = x.to(widen(x.dtype))
    mean = _average(terms, axes)
    squares = apply("square", terms - _keep(mean, axes, keepdim=True))
    divisor = _count(x, axes, terms.dtype)
    if correction != 0:
        bias = cast(1 if correction is None else correction, terms.dtype)
        divisor = apply("maximum", divisor - bias, 0)
    variance = graph.reduce("sum", squares, axes) / divisor
    return [_keep(result.to(call.dtype), axes, keepdim) for result in (variance, mean)]


@rule("var.correction")
def _variance(call: Call, *args: Any, **kwargs: Any) -> Node:
    return _variance_and_mean(call, *args, **kwargs)[0]


def _locate(
    extremum: str, call: Call, x: Node, dim: int | None = None, keepdim: bool = False
) -> Node:
    axes = _read_axes(dim, x)
    if dim is None or not x.shape:
        x, dim = views.read_through(views.reshape(x.shape, [None]), x), 0
    return _keep(movement.position(extremum, x, read_axis(dim, x)), axes, keepdim)


def _find(extremum: str, call: Call, *args: Any) -> list[Node]:
    return [_combine(extremum, call, *args), _locate(extremum, call, *args)]


def _locate_alone(extremum: str, call: Call, x: Node, *args: Any, **kwargs: Any) -> Node:
    if x.dtype == BOOL:
        raise context.unsupported("what PyTorch refuses for bools")
    return _locate(extremum, call, x, *args, **kwargs)


for _extremum in ("min", "max"):
    RULES[f"arg{_extremum}"] = functools.partial(_locate_alone, _extremum)
    RULES[f"{_extremum}.dim"] = functools.partial(_find, _extremum)


def _scan(combiner: str, call: Call, x: Node, dim: int, dtype: Any = None) -> Node:
    if call.dtype == BOOL:
        raise context.unsupported("a scan of bools")
    terms = cast(x, call.dtype)
    if not x.shape:
        return terms
    # On the CPU, PyTorch keeps the running value of a float32 in a double.
    doubles = call.is_on_cpu and call.dtype in (np.float32, np.complex64)
    wide = np.promote_types(call.dtype, np.float64) if doubles else widen(call.dtype)
    return movement.scan(combiner, terms.to(wide), read_axis(dim, x)).to(call.dtype)


RULES |= {f"cum{combiner}": functools.partial(_scan, combiner) for combiner in ("sum", "prod")}
