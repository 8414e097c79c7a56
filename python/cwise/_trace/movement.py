"""The nodes that join, pad, index and scan, with the dialect's meaning."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from . import context, extents, graph
from .extents import UNIT, Extent, MaskCount, Shape
from .graph import Node, Op

INDEX = np.dtype(np.int64)
# An int, or one that each call computes.
Count = context.Value | int


def _with_extent(shape: Shape, axis: int, *others: Extent) -> Shape:
    return (*shape[:axis], *others, *shape[axis + 1 :])


def _add(*terms: int) -> int:
    return sum(terms)


def iota(extent: Extent, axis: int = 0, rank: int = 1) -> Node:
    """Counts along `axis`. Its other axes have extent 1."""
    return Node(Op.IOTA, (), _with_extent((UNIT,) * rank, axis, extent), INDEX, axis)


def concat(parts: Sequence[Node], axis: int) -> Node:
    first = parts[0]
    for part in parts[1:]:
        if len(part.shape) != len(first.shape):
            raise ValueError("all the input arrays must have the same number of dimensions")
        for own, other in zip(
            _with_extent(first.shape, axis), _with_extent(part.shape, axis), strict=True
        ):
            extents.require_equal(own, other)
    length = extents.combine(_add, *(part.shape[axis] for part in parts))
    return Node(Op.CONCAT, tuple(parts), _with_extent(first.shape, axis, length), first.dtype, axis)


def roll(node: Node, axis: int, shift: Count) -> Node:
    return Node(Op.ROLL, (node,), node.shape, node.dtype, (axis, shift))


def pad(node: Node, axis: int, boundary: str, low: Count, high: Count) -> Node:
    shape = _with_extent(node.shape, axis, extents.combine(_add, node.shape[axis], low, high))
    return Node(Op.PAD, (node,), shape, node.dtype, (axis, boundary, low, high))


def fill_around(node: Node, value: Node, counts: Sequence[tuple[Count, Count]]) -> Node:
    shape = tuple(
        extent if pair == (0, 0) else extents.combine(_add, extent, *pair)
        for extent, pair in zip(node.shape, counts, strict=True)
    )
    return Node(Op.FILL_AROUND, (node, value), shape, node.dtype, counts)


def scan(combiner: str, node: Node, axis: int) -> Node:
    if combiner in ("min", "max"):
        graph.require_real("an extremum", node)
    return Node(Op.SCAN, (node,), node.shape, node.dtype, (combiner, axis))


def position(extremum: str, node: Node, axis: int) -> Node:
    graph.require_real("an extremum", node)
    return Node(Op.POSITION, (node,), _with_extent(node.shape, axis), INDEX, (extremum, axis))


def get_indexed_shape(shape: Shape, indices: Sequence[Node], axis: int) -> Shape:
    try:
        together = extents.broadcast(*(index.shape for index in indices))
    except ValueError as error:
        raise IndexError(f"shape mismatch: {error}") from None
    return (*shape[:axis], *together, *shape[axis + len(indices) :])


def gather(node: Node, indices: Sequence[Node], axis: int = 0, may_fail: bool = True) -> Node:
    shape = get_indexed_shape(node.shape, indices, axis)
    result = Node(Op.GATHER, (node, *indices), shape, node.dtype, axis)
    if may_fail:
        _note_fallible(result, shape)
    return result


def scatter(name: str, node: Node, indices: Sequence[Node], updates: Node, axis: int = 0) -> Node:
    shape = get_indexed_shape(node.shape, indices, axis)
    extents.assume_stretches_to(updates.shape, shape)
    result = Node(Op.SCATTER, (node, *indices, updates), node.shape, node.dtype, (name, axis))
    _note_fallible(result, shape)
    return result


def _note_fallible(node: Node, points: Shape) -> None:
    """A kernel checks only the indices that it uses, and NumPy all of them."""
    trace = context.current()
    trace.fallible.append(node)
    for extent in points if trace.has_fallback else ():
        if extent.size == 0:
            extent.assume_static()
            trace.numpy_warns = True
        else:
            extent.assume_at_least(1)


def unless(is_unusual: Node, node: Node, must_fail: bool = False) -> Node:
    """`node`, but where NumPy would warn or raise, the call falls back on NumPy if it can."""
    if not (must_fail or context.current().has_fallback):
        return node
    # In a table of one element, the index 1 is out of bounds.
    passes = gather(graph.constant([True]), [is_unusual.to(np.uint8)])
    return graph.select(passes, node, 0)


def _identify(node: Node, depth: int = 4) -> Hashable:
    """Equal for a short expression that is written twice."""
    if node.op is Op.ELEMENTWISE and depth:
        return node.attribute, node.dtype, *(_identify(x, depth - 1) for x in node.operands)
    if node.op is Op.CONSTANT:
        return node.dtype, node.attribute.shape, node.attribute.tobytes()
    return node.attribute if node.op is Op.SCALAR else node


def _get_count(mask: Node) -> Any:
    return context.current().mask_counts.setdefault(_identify(mask), MaskCount())


def compress(node: Node, mask: Node) -> Node:
    """`node[mask]`, which can only be computed with and stored through the same mask."""
    shape = (_get_count(mask), *node.shape[len(mask.shape) :])
    return Node(Op.COMPRESS, (node,), shape, node.dtype)


def expand(value: Node, mask: Node, rank: int) -> Node:
    """What `value`, of at most `rank` axes, would be if `mask` picked every element."""
    count = _get_count(mask)
    full: dict[Node, Node] = {}

    def is_picked(node: Node) -> bool:
        return count in node.shape

    def get_full(node: Node) -> Node:
        if not is_picked(node) and len(node.shape) >= rank and not node.shape[0].is_unit:
            raise extents.refuse_mask()
        return full.get(node, node)

    for node in filter(is_picked, graph.collect([value])):
        if node.op is Op.COMPRESS and len(node.shape) == rank:
            full[node] = node.operands[0]
        elif node.op in (Op.ALIAS, Op.ELEMENTWISE) and node.shape[0] is count:
            operands = tuple(map(get_full, node.operands))
            shape = extents.broadcast(*(x.shape for x in operands))
            full[node] = Node(node.op, operands, shape, node.dtype, node.attribute)
        else:
            raise extents.refuse_mask()
    return get_full(value)
