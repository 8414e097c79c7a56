"""ATen's ops that index by tensors."""

import functools
import math
from collections.abc import Sequence
from typing import Any

from .._trace import context, extents, graph, movement, views
from .._trace.graph import BOOL, Node, Op, Operand, select
from .._trace.movement import INDEX
from .rules import (
    RULES,
    Call,
    cast,
    fail_where,
    is_narrow,
    read_axis,
    require_cpu,
    require_fit,
    rule,
)

# PyTorch copies longer rows faster than a kernel picks their elements.
_MAX_PICKED_ROW = 8


def _refuse_negative(index: Node) -> Node:
    """A negative index counts from the end in cwise, but is an error in most of ATen."""
    wide = index.to(INDEX)
    return select(wide < 0, 2**62, wide)


def _pick(call: Call, x: Node, indices: Sequence[Node], axis: int) -> Node:
    require_cpu(call)
    if not x.shape:
        raise context.unsupported("indexing a tensor of rank 0")
    row = math.prod(extents.sizes(x.shape[axis + len(indices) :]))
    context.prefer_library("picking long rows", row > _MAX_PICKED_ROW)
    return movement.gather(x, indices, axis)


@rule("embedding")
def _embed(call: Call, table: Node, index: Node, *_: Any) -> Node:
    return _pick(call, table, [_refuse_negative(index)], 0)


@rule("index_select")
def _index_select(call: Call, x: Node, dim: int, index: Node) -> Node:
    listed = index if index.shape else views.Unsqueeze((0,)).read(index)
    return _pick(call, x, [_refuse_negative(listed)], read_axis(dim, x))


def _read_key(key: Sequence[Node | None]) -> tuple[list[Node], int]:
    """The indices, and the first of the axes that they index."""
    axes = [axis for axis, index in enumerate(key) if index is not None]
    indices = [index for index in key if index is not None]
    if axes[-1] - axes[0] >= len(axes) or any(index.dtype.kind != "i" for index in indices):
        raise context.unsupported("a mask, or indices of axes that are no neighbours")
    return indices, axes[0]


@rule("index.Tensor")
def _index(call: Call, x: Node, key: Sequence[Node | None]) -> Node:
    return _pick(call, x, *_read_key(key))


def _list_positions(index: Node, x: Node, axis: int) -> list[Node]:
    """For each axis, where each element of `index` points."""
    rank = len(index.shape)
    if not (rank and x.shape):
        raise context.unsupported("a tensor or an index of rank 0")
    return [
        _refuse_negative(index) if other == axis else movement.iota(extent, other, rank)
        for other, extent in enumerate(index.shape)
    ]


def _has_one_per_line(index: Node, x: Node, axis: int) -> bool:
    """Whether there is one index for each line of `x` along the axis."""
    lines = list(zip(index.shape, x.shape, strict=True))
    del lines[axis]
    if index.shape[axis].size != 1 or any(own.size != other.size for own, other in lines):
        return False
    index.shape[axis].assume_static()
    for own, other in lines:
        own.assume_equal(other)
    return True


@rule("gather")
def _gather(call: Call, x: Node, dim: int, index: Node, sparse_grad: bool = False) -> Node:
    require_cpu(call)
    axis = read_axis(dim, x)
    positions = _list_positions(index, x, axis)
    if not _has_one_per_line(index, x, axis) or x.shape[axis].size == 1:
        return movement.gather(x, positions)

    first = graph.constant(0)

    # Only the picked elements need be computed, as of the logarithms in a cross entropy.
    @functools.cache
    def pick(node: Node) -> Node:
        lead = len(x.shape) - len(node.shape)
        if axis < lead or node.shape[axis - lead].is_unit:
            return node
        if node.op is not Op.ELEMENTWISE or node.attribute == "copy":
            pairs = zip(node.shape, positions[lead:], strict=True)
            return movement.gather(node, [first if own.is_unit else at for own, at in pairs])
        operands = tuple(map(pick, node.operands))
        return Node(node.op, operands, index.shape, node.dtype, node.attribute)

    return pick(x)


def _store(op: str, call: Call, x: Node, indices: Sequence[Node], values: Node, axis: int) -> Node:
    context.prefer_library("a scatter, which runs on one thread")
    require_cpu(call)
    if op == "scatter_add" and (x.dtype == BOOL or is_narrow(x.dtype)):
        raise context.unsupported("a scattered sum of bools or narrow floats")
    return movement.scatter(op, x, indices, values, axis)


def _scatter(op: str, call: Call, x: Node, dim: int, index: Node, source: Operand) -> Node:
    axis = read_axis(dim, x)
    positions = _list_positions(index, x, axis)
    values = cast(require_fit(source, x.dtype), x.dtype)
    if values.shape:
        corner = [slice(None, extent.get(), 1) for extent in index.shape]
        values = views.read_through(views.index(values.shape, corner), values)
    if not _has_one_per_line(index, x, axis) or x.dtype == BOOL:
        return _store(op, call, x, positions, values, 0)

    # With one index for each line it is elementwise, as in the gradient of a cross entropy.
    extent = x.shape[axis]
    length = Node(Op.EXTENT, (), (), INDEX, extent)
    wanted = fail_where(call, positions[axis] >= length, positions[axis])
    is_met = movement.iota(extent, axis, len(x.shape)).equals(wanted)
    return select(is_met, x + values if op == "scatter_add" else values, x)


RULES |= dict.fromkeys(("scatter.src", "scatter.value"), functools.partial(_scatter, "scatter"))
RULES["scatter_add"] = functools.partial(_scatter, "scatter_add")


@rule("index_put")
def _index_put(
    call: Call, x: Node, key: Sequence[Node | None], values: Node, accumulate: bool = False
) -> Node:
    mask = key[0]
    if len(key) > 1 or mask is None or mask.dtype != BOOL or values.shape:
        indices, axis = _read_key(key)
        return _store("scatter_add" if accumulate else "scatter", call, x, indices, values, axis)
    mask = views.Unsqueeze(tuple(range(len(mask.shape), len(x.shape)))).read(mask)
    return select(mask, RULES["add"](call, x, values) if accumulate else values, x)
