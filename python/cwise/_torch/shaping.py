"""ATen's views, and the ops that make, join and pad tensors."""

import functools
import itertools
import math
import operator
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._trace import context, extents, graph, movement, views
from .._trace.extents import UNIT, Shape
from .._trace.graph import Node, Op, Operand
from .._trace.movement import Count
from .rules import RULES, Call, cast, read_axis, read_extent, read_shape, require_fit, rule

# The ops that compute their result from numbers alone.
SOURCES = ("arange", "full", "ones", "prims.iota", "scalar_tensor", "zeros")

# Views


@rule("alias detach")
def _alias(call: Call, x: Node) -> Node:
    return x


def _reshape(x: Node, shape: Sequence[extents.Extent | None]) -> Node:
    return views.read_through(views.reshape(x.shape, shape), x)


@rule("view.default _unsafe_view")
def _view(call: Call, x: Node, sizes: Sequence[Count]) -> Node:
    return _reshape(x, [None if size == -1 else read_extent(size) for size in sizes])


@rule("permute")
def _permute(call: Call, x: Node, dims: Sequence[int]) -> Node:
    return views.Transpose(tuple(read_axis(axis, x) for axis in dims)).read(x)


@rule("transpose.int t")
def _transpose(call: Call, x: Node, first: int = 0, second: int = -1) -> Node:
    first, second = read_axis(first, x), read_axis(second, x)
    swapped = {first: second, second: first}
    return _permute(call, x, [swapped.get(axis, axis) for axis in range(len(x.shape))])


@rule("unsqueeze")
def _unsqueeze(call: Call, x: Node, dim: int) -> Node:
    return views.Unsqueeze((read_axis(dim, x, more=1),)).read(x)


@rule("squeeze")
def _squeeze(call: Call, x: Node, dim: Sequence[int] | int | None = None) -> Node:
    listed = range(len(x.shape)) if dim is None else [dim] if isinstance(dim, int) else dim
    axes = {read_axis(axis, x) for axis in listed}
    units = (axis for axis, extent in enumerate(x.shape) if axis in axes and extent.size == 1)
    return views.Squeeze(tuple(units)).read(x)


@rule("expand")
def _expand(call: Call, x: Node, sizes: Sequence[Count], implicit: bool = False) -> Node:
    own = (UNIT,) * (len(sizes) - len(x.shape)) + x.shape
    pairs = zip(own, sizes, strict=True)
    return graph.stretch(x, tuple(old if new == -1 else read_extent(new) for old, new in pairs))


def _along(x: Node, dim: int, item: Any) -> list[views.View]:
    return views.index(x.shape, [*[slice(None, None, 1)] * read_axis(dim, x), item])


def _make_slice(start: Count | None, end: Count | None, step: Count) -> slice:
    is_open = isinstance(end, int) and end >= sys.maxsize
    return slice(start, None if is_open else end, context.fix(step))


@rule("slice.Tensor")
def cut(
    call: Call, x: Node, dim: int = 0, start: Any = None, end: Any = None, step: Count = 1
) -> Node:
    return views.read_through(_along(x, dim, _make_slice(start, end, step)), x)


@rule("select.int")
def _select(call: Call, x: Node, dim: int, index: Count) -> Node:
    return views.read_through(_along(x, dim, index), x)


@rule("unbind.int")
def _unbind(call: Call, x: Node, dim: int = 0) -> list[Node]:
    return [_select(call, x, dim, at) for at in range(context.fix(x.shape[dim].get()))]


@rule("split_with_sizes")
def _split_unevenly(call: Call, x: Node, sizes: Sequence[Count], dim: int = 0) -> list[Node]:
    ends = itertools.accumulate(sizes, functools.partial(context.compute, operator.add), initial=0)
    return [cut(call, x, dim, *bounds) for bounds in itertools.pairwise(ends)]


def _count_steps(start: Any, end: Any, step: Any) -> int:
    if all(isinstance(x, int) for x in (start, end, step)):
        return len(range(start, end, step))
    return int(math.ceil((end - start) / step))


@rule("split.Tensor")
def _split(call: Call, x: Node, size: Count, dim: int = 0) -> list[Node]:
    count = context.fix(context.compute(_count_steps, 0, x.shape[dim].get(), size))
    return _split_unevenly(call, x, [size] * count, dim)


# Writes to views, as functions


def _write(steps: Sequence[views.View], whole: Node, part: Node) -> Node:
    if not steps:
        return graph.stretch(cast(part, whole.dtype), whole.shape)
    return steps[0].write(whole, _write(steps[1:], steps[0].read(whole), part))


@rule("copy")
def _copy(call: Call, whole: Node, part: Node, non_blocking: bool = False) -> Node:
    return _write([], whole, part)


@rule("slice_scatter")
def _slice_scatter(
    call: Call,
    whole: Node,
    part: Node,
    dim: int = 0,
    start: Any = None,
    end: Any = None,
    step: Count = 1,
) -> Node:
    return _write(_along(whole, dim, _make_slice(start, end, step)), whole, part)


@rule("select_scatter")
def _select_scatter(call: Call, whole: Node, part: Node, dim: int, index: Count) -> Node:
    is_fill = (
        whole.op is Op.ELEMENTWISE and whole.attribute == "copy" and not whole.operands[1].shape
    )
    if not is_fill:
        return _write(_along(whole, dim, index), whole, part)
    # As a choice, the gradient of a `select` fuses with those of its neighbours.
    axis = read_axis(dim, whole)
    place = context.compute(operator.mod, index, whole.shape[axis].get())
    is_met = movement.iota(whole.shape[axis], axis, len(whole.shape)).equals(place)
    return graph.select(is_met, _unsqueeze(call, cast(part, whole.dtype), axis), whole)


# New tensors


def _fill(call: Call, shape: Shape, value: Operand, pin_memory: Any = None, **_: Any) -> Node:
    if pin_memory:
        raise context.unsupported("pinned memory")
    return graph.stretch(cast(require_fit(value, call.dtype), call.dtype), shape)


@rule("full")
def _full(call: Call, sizes: Sequence[Count], value: Operand, **options: Any) -> Node:
    return _fill(call, read_shape(sizes), value, **options)


@rule("full_like fill")
def _full_like(call: Call, x: Node, value: Operand, **options: Any) -> Node:
    return _fill(call, x.shape, value, **options)


@rule("scalar_tensor")
def _scalar(call: Call, value: Operand, **options: Any) -> Node:
    return _fill(call, (), value, **options)


for _name, _value in (("zeros", 0), ("ones", 1)):
    RULES[_name] = functools.partial(_full, value=_value)
    RULES[f"{_name}_like"] = functools.partial(_full_like, value=_value)


@rule("prims.iota")
def _iota(call: Call, length: Count, start: Operand, step: Operand, **_: Any) -> Node:
    wide = np.dtype(np.float64 if graph.is_inexact(call.dtype) else np.int64)
    counts = movement.iota(read_extent(length)).to(wide)
    return cast(counts * cast(step, wide) + cast(start, wide), call.dtype)


@rule("arange")
def _arange(call: Call, *bounds: Any, **_: Any) -> Node:
    start, end, step = (0, *bounds, 1) if len(bounds) == 1 else (*bounds, 1)[:3]
    are_whole = all(type(context.example(x)) is int for x in (start, end, step))
    if not (are_whole or graph.is_inexact(call.dtype)):
        raise context.unsupported("a range of integers between floats")
    return _iota(call, context.compute(_count_steps, start, end, step), start, step)


# Moves


@rule("cat")
def _concatenate(call: Call, parts: Sequence[Node], dim: int = 0) -> Node:
    return movement.concat([cast(x, call.dtype) for x in parts], read_axis(dim, parts[0]))


@rule("stack")
def _stack(call: Call, parts: Sequence[Node], dim: int = 0) -> Node:
    return _concatenate(call, [_unsqueeze(call, x, dim) for x in parts], dim)


@rule("flip")
def _flip(call: Call, x: Node, dims: Sequence[int]) -> Node:
    axes = {read_axis(axis, x) for axis in dims}
    key = [slice(None, None, -1 if axis in axes else 1) for axis in range(len(x.shape))]
    return views.read_through(views.index(x.shape, key), x)


@rule("roll")
def _roll(call: Call, x: Node, shifts: Sequence[Count], dims: Sequence[int] = ()) -> Node:
    if not dims:
        return _reshape(_roll(call, _reshape(x, [None]), shifts, [0]), x.shape)
    for shift, axis in zip(shifts, dims, strict=True):
        x = movement.roll(x, read_axis(axis, x), shift)
    return x


@rule("repeat")
def _repeat(call: Call, x: Node, repeats: Sequence[Count]) -> Node:
    own = (UNIT,) * (len(repeats) - len(x.shape)) + x.shape
    pairs = list(zip(read_shape(repeats), own, strict=True))
    spread = _reshape(x, [part for extent in own for part in (UNIT, extent)])
    tiles = graph.stretch(spread, tuple(itertools.chain(*pairs)))
    return _reshape(tiles, [extents.multiply(pair) for pair in pairs])


def _read_padding(x: Node, counts: Sequence[Count]) -> list[tuple[Count, Count]]:
    """For each axis. PyTorch lists the counts from the last one on."""
    if any(context.fix(context.compute(operator.lt, count, 0)) for count in counts):
        raise context.unsupported("negative padding")
    pairs = list(zip(counts[::2], counts[1::2], strict=True))
    return [*[(0, 0)] * (len(x.shape) - len(pairs)), *reversed(pairs)]


@rule("constant_pad_nd")
def _pad_with(call: Call, x: Node, counts: Sequence[Count], value: Operand = 0) -> Node:
    filler = cast(require_fit(value, x.dtype), x.dtype)
    return movement.fill_around(x, filler, _read_padding(x, counts)) if counts else x


def _extend(boundary: str, call: Call, x: Node, counts: Sequence[Count]) -> Node:
    for axis, pair in enumerate(_read_padding(x, counts)):
        x = x if pair == (0, 0) else movement.pad(x, axis, boundary, *pair)
    return x


for _rank in (1, 2, 3):
    RULES[f"reflection_pad{_rank}d"] = functools.partial(_extend, "reflect")
    RULES[f"replication_pad{_rank}d"] = functools.partial(_extend, "edge")
