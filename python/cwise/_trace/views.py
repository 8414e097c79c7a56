"""Views of an array. Writing to one makes a new version of the array that it views."""

import dataclasses
import itertools
import math
import operator
from collections.abc import Sequence
from typing import Any, Protocol

from . import context, extents, graph, movement
from .extents import UNIT, Extent, Shape, sizes
from .graph import Node, Op, stretch


class View(Protocol):
    def read(self, base: Node) -> Node: ...

    def write(self, base: Node, value: Node) -> Node: ...


def read_through(steps: Sequence[View], base: Node) -> Node:
    for step in steps:
        base = step.read(base)
    return base


@dataclasses.dataclass(frozen=True)
class Squeeze:
    """Drops axes of extent 1."""

    axes: tuple[int, ...]

    def read(self, base: Node) -> Node:
        if not self.axes:
            return base
        for axis in self.axes:
            if base.shape[axis].size != 1:
                raise ValueError(f"cannot squeeze axis {axis} out of shape {sizes(base.shape)}")
            base.shape[axis].assume_static()
        shape = tuple(extent for axis, extent in enumerate(base.shape) if axis not in self.axes)
        return Node(Op.SQUEEZE, (base,), shape, base.dtype, self.axes)

    def write(self, base: Node, value: Node) -> Node:
        return Unsqueeze(self.axes).read(value)


@dataclasses.dataclass(frozen=True)
class Unsqueeze:
    """Adds axes of extent 1, which `axes` numbers as in the result."""

    axes: tuple[int, ...]

    def read(self, base: Node) -> Node:
        if not self.axes:
            return base
        old = iter(base.shape)
        rank = len(base.shape) + len(self.axes)
        shape = tuple(UNIT if axis in self.axes else next(old) for axis in range(rank))
        return Node(Op.UNSQUEEZE, (base,), shape, base.dtype, self.axes)

    def write(self, base: Node, value: Node) -> Node:
        return Squeeze(self.axes).read(value)


@dataclasses.dataclass(frozen=True)
class Transpose:
    order: tuple[int, ...]

    def read(self, base: Node) -> Node:
        if self.order == tuple(sorted(self.order)):
            return base
        context.current().reorders_axes = True
        shape = tuple(base.shape[axis] for axis in self.order)
        return Node(Op.TRANSPOSE, (base,), shape, base.dtype, self.order)

    def write(self, base: Node, value: Node) -> Node:
        return Transpose(tuple(map(self.order.index, range(len(self.order))))).read(value)


@dataclasses.dataclass(frozen=True)
class Slice:
    offsets: tuple[context.Value | int, ...]
    shape: Shape
    steps: tuple[int, ...]

    def is_whole(self, base: Node) -> bool:
        return self.shape == base.shape and not any(self.offsets) and set(self.steps) <= {1}

    def read(self, base: Node) -> Node:
        if self.is_whole(base):
            return base
        return Node(Op.SLICE, (base,), self.shape, base.dtype, self)

    def write(self, base: Node, value: Node) -> Node:
        if self.is_whole(base):
            return value
        return Node(Op.INSERT, (value, base), base.shape, base.dtype, self)


@dataclasses.dataclass(frozen=True)
class Stretch:
    """A view that cannot be written to."""

    shape: Shape
    maker: str

    def read(self, base: Node) -> Node:
        context.current().reorders_axes = True
        return stretch(base, self.shape)

    def write(self, base: Node, value: Node) -> Node:
        raise context.unsupported(f"a write to the result of {self.maker}", "write to a .copy()")


@dataclasses.dataclass(frozen=True)
class Part:
    """The `real` or the `imag` part of a complex array."""

    name: str

    def read(self, base: Node) -> Node:
        return graph.apply(self.name, base)

    def write(self, base: Node, value: Node) -> Node:
        return graph.make_complex(
            *(value if name == self.name else graph.apply(name, base) for name in ("real", "imag"))
        )


def _is_of_whole_arguments(nodes: Sequence[Node], shape: Shape) -> bool:
    return all(
        not x.shape
        or (x.op in (Op.ALIAS, Op.ELEMENTWISE, Op.INPUT) and extents.are_equal(x.shape, shape))
        for x in nodes
    )


@dataclasses.dataclass(frozen=True)
class Regroup:
    """Joins groups of axes, and then splits the axes of that."""

    joined: tuple[tuple[int, ...], ...]
    between: Shape
    split: tuple[tuple[int, ...], ...]
    shape: Shape

    def _join(self, base: Node) -> Node:
        """Arguments are mostly dense, so joining their axes is free, and the work still fuses."""
        nodes = graph.collect([base])
        moved: dict[Node, Node] = {}
        for node in nodes if _is_of_whole_arguments(nodes, base.shape) else []:
            if node.op is Op.INPUT and node.shape:
                moved[node] = Node(Op.JOIN, (node,), self.between, node.dtype, self.joined)
            elif node.shape:
                operands = tuple(moved.get(x, x) for x in node.operands)
                moved[node] = Node(node.op, operands, self.between, node.dtype, node.attribute)
        # A derivative must pass through the nodes that it is taken by.
        if base in moved and not context.current().variables:
            return moved[base]
        return Node(Op.JOIN, (base,), self.between, base.dtype, self.joined)

    def read(self, base: Node) -> Node:
        if len(self.between) < len(base.shape):
            base = self._join(base)
        if len(self.between) < len(self.shape):
            base = Node(Op.SPLIT, (base,), self.shape, base.dtype, self.split)
        return base

    def write(self, base: Node, value: Node) -> Node:
        return Regroup(self.split, self.between, self.joined, base.shape).read(value)


@dataclasses.dataclass(frozen=True)
class Indexed:
    """Integer arrays, as the indices of the axes from `axis` on."""

    indices: tuple[Node, ...]
    axis: int

    def read(self, base: Node) -> Node:
        return movement.gather(base, self.indices, self.axis)

    def write(self, base: Node, value: Node) -> Node:
        return movement.scatter("scatter", base, self.indices, value, self.axis)


def _first(size: int, start: int | None, stop: int | None, step: int) -> int:
    taken = range(size)[start:stop:step]
    return taken[0] if taken else 0


def _count(size: int, start: int | None, stop: int | None, step: int) -> int:
    return len(range(size)[start:stop:step])


def _position(size: int, index: int) -> int:
    if not -size <= operator.index(index) < size:
        raise IndexError(f"index {index} is out of bounds for an axis of size {size}")
    return index % size


def _window(extent: Extent, item: Any) -> tuple[context.Value | int, Extent, int]:
    if isinstance(item, slice):
        bounds = (extent.get(), item.start, item.stop, item.step)
        from_zero = item.step > 0 and item.start in (None, 0)
        offset = 0 if from_zero else context.compute(_first, *bounds)
        if item.stop is None and (item.step, item.start) in ((1, None), (1, 0), (-1, None)):
            return offset, extent, item.step
        count = Extent(context.compute(_count, *bounds))
        # MLIR checks the last index even of an empty slice.
        return offset, count, 1 if count.is_static and count.size == 0 else item.step
    if isinstance(item, int):
        _position(extent.size, item)
        extent.assume_at_least(item + 1 if item >= 0 else -item)
        if item >= 0:
            return item, UNIT, 1
    return context.compute(_position, extent.get(), item), UNIT, 1


def index(shape: Shape, key: Sequence[Any]) -> list[View]:
    """Basic indexing. Each slice in `key` has an int as its step."""
    used = sum(item is not None and item is not ... for item in key)
    if used > len(shape):
        raise IndexError(f"too many indices: the array has {len(shape)} axes, but {used} are given")
    if key.count(...) > 1:
        raise IndexError("an index can only have a single ellipsis ('...')")
    gap = key.index(...) if ... in key else len(key)
    items = [*key[:gap], *[slice(None, None, 1)] * (len(shape) - used), *key[gap + 1 :]]
    on_old = [item for item in items if item is not None]
    on_new = [item for item in items if item is None or isinstance(item, slice)]
    windows = list(map(_window, shape, on_old))
    fields: list[Any] = [tuple(window[field] for window in windows) for field in range(3)]
    return [
        Slice(*fields),
        Squeeze(tuple(axis for axis, item in enumerate(on_old) if not isinstance(item, slice))),
        Unsqueeze(tuple(axis for axis, item in enumerate(on_new) if item is None)),
    ]


def _fill_gap(total: int, known: int) -> int:
    if not known or total % known:
        raise ValueError(f"cannot reshape an array of size {total} by a factor of {known}")
    return total // known


def _pair_groups(old: Sequence[int], new: Sequence[int]) -> list[tuple[range, range]]:
    """The finest runs of the old and of the new axes that have equal products."""
    ends = [
        (first, second)
        for first in range(1, len(old))
        for second in range(1, len(new))
        if math.prod(old[:first]) == math.prod(new[:second]) and 0 not in old
    ]
    cuts = itertools.pairwise([(0, 0), *ends, (len(old), len(new))])
    return [(range(start[0], end[0]), range(start[1], end[1])) for start, end in cuts]


def reshape(shape: Shape, target: Sequence[Extent | None]) -> list[View]:
    """None in `target` stands for -1."""
    known = [extent for extent in target if extent]
    total, product = math.prod(sizes(shape)), math.prod(sizes(known))
    gaps = len(target) - len(known)
    if gaps > 1 or (total != product if not gaps else not product or total % product):
        wanted = tuple(extent.size if extent else -1 for extent in target)
        raise ValueError(f"cannot reshape shape {sizes(shape)} into {wanted}")
    gap = extents.combine(_fill_gap, *map(extents.multiply, (shape, known))) if gaps else UNIT
    filled = [extent or gap for extent in target]

    # An axis that only happens to be 1 stays, if the shapes then pair off.
    is_kept = sizes([x for x in shape if not x.is_unit]) == sizes(
        [x for x in filled if not x.is_unit]
    )
    for extent in () if is_kept else (*shape, *filled):
        if extent.size == 1:
            extent.assume_static()
    old, new = (tuple(x for x in side if not x.is_unit) for side in (shape, filled))
    squeeze = Squeeze(tuple(axis for axis, extent in enumerate(shape) if extent.is_unit))
    unsqueeze = Unsqueeze(tuple(axis for axis, extent in enumerate(filled) if extent.is_unit))
    if sizes(old) == sizes(new):
        for pair in zip(old, new, strict=True):
            Extent.assume_equal(*pair)
        return [squeeze, unsqueeze]

    joined, split = zip(*_pair_groups(sizes(old), sizes(new)), strict=True)
    between = tuple(extents.multiply(old[group.start : group.stop]) for group in joined)
    for extent, group in zip(between, split, strict=True):
        extent.assume_equal(extents.multiply(new[group.start : group.stop]))
    regroup = Regroup(tuple(map(tuple, joined)), between, tuple(map(tuple, split)), new)
    return [squeeze, regroup, unsqueeze]
