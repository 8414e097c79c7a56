"""Extents that stay dynamic, and what a trace has assumed about them.

Two extents that meet in an op are assumed equal, unless one stretches, which is assumed to be
1. So a program serves every size that broadcasts as the traced one did.
"""

import itertools
import math
import operator
import sys
from collections.abc import Callable, Sequence
from typing import Any

from . import context


class Extent:
    __slots__ = ("high", "is_argument", "low", "parent", "size", "value")

    def __init__(self, value: context.Value | int, is_argument: bool = False) -> None:
        self.value: Any = value
        self.size: int = context.example(value)
        # The extension checks the arguments' extents, and the prologue the others.
        self.is_argument = is_argument
        self.low, self.high = (value, value) if isinstance(value, int) else (0, sys.maxsize)
        self.parent: Extent | None = None

    @property
    def root(self) -> "Extent":
        """The oldest of the extents that are assumed equal to this one. It holds their bounds."""
        extent = self
        while extent.parent:
            extent = extent.parent
        return extent

    @property
    def is_static(self) -> bool:
        return self.root.low == self.root.high

    @property
    def is_unit(self) -> bool:
        return self.size == 1 and self.is_static

    def get(self) -> Any:
        """As an operand of the prologue."""
        return self.size if self.is_static else self.root.value

    def equals(self, other: "Extent") -> bool:
        return self.root is other.root or (
            self.is_static and other.is_static and self.size == other.size
        )

    def assume_at_least(self, low: int) -> None:
        root = self.root
        if low > root.low and not root.is_argument:
            context.fix(context.compute(operator.ge, root.value, low))
        root.low = max(root.low, low)

    def assume_static(self) -> None:
        root = self.root
        if not root.is_static and not root.is_argument:
            context.fix(root.value)
        root.low = root.high = root.size

    def assume_equal(self, other: "Extent") -> None:
        if self.is_static or other.is_static:
            self.assume_static()
            other.assume_static()
        elif self.root is not other.root:
            older, newer = sorted((self.root, other.root), key=lambda root: root.value.serial)
            if not newer.is_argument:
                context.fix(context.compute(operator.eq, older.value, newer.value))
            older.low = max(older.low, newer.low)
            newer.parent = older


class MaskCount(Extent):
    """The number of elements that a mask picks. No program knows it."""

    __slots__ = ()

    def __init__(self) -> None:
        self.low, self.high, self.parent = 0, sys.maxsize, None

    def __getattr__(self, name: str) -> Any:
        raise refuse_mask()

    @property
    def is_unit(self) -> bool:
        return False


def refuse_mask() -> context.TraceError:
    return context.unsupported(
        "indexing by a mask, other than to store through the same mask", "use np.where"
    )


Shape = tuple[Extent, ...]
UNIT = Extent(1)


def sizes(shape: Sequence[Extent]) -> tuple[int, ...]:
    return tuple(extent.size for extent in shape)


def combine(function: Callable[..., int], *operands: Any) -> Extent:
    """The extent that `function` makes of extents and numbers."""
    return Extent(
        context.compute(function, *(x.get() if isinstance(x, Extent) else x for x in operands))
    )


def _multiply(*factors: int) -> int:
    return math.prod(factors)


def multiply(factors: Sequence[Extent]) -> Extent:
    return factors[0] if len(factors) == 1 else combine(_multiply, *factors)


def are_equal(first: Shape, second: Shape) -> bool:
    return len(first) == len(second) and all(map(Extent.equals, first, second))


def require_equal(first: Extent, second: Extent) -> None:
    if first.size != second.size:
        raise ValueError(f"the sizes {first.size} and {second.size} must be equal")
    first.assume_equal(second)


def _stretches(extent: Extent, other: Extent) -> bool:
    """Whether `extent` is 1 and gives way to `other`."""
    if extent.size == 1 and other.size != 1:
        extent.assume_static()
    return extent.is_unit


def broadcast(*shapes: Shape) -> Shape:
    result: list[Extent] = []
    for extents in itertools.zip_longest(*map(reversed, shapes), fillvalue=UNIT):
        counts = {extent for extent in extents if not extent.is_unit}
        if len(counts) == 1 and type(count := counts.pop()) is MaskCount:
            result.append(count)
            continue
        if len({extent.size for extent in extents} - {1}) > 1:
            listed = " ".join(str(sizes(shape)) for shape in shapes)
            raise ValueError(f"operands could not be broadcast together with shapes {listed}")
        widest = max(extents, key=lambda extent: (extent.size != 1, not extent.is_unit))
        for extent in extents:
            if not _stretches(extent, widest):
                extent.assume_equal(widest)
        result.append(widest)
    return tuple(reversed(result))


def assume_stretches_to(shape: Shape, target: Shape) -> None:
    pairs = [x for x in zip(reversed(shape), reversed(target), strict=False) if x[0] is not x[1]]
    if len(shape) > len(target) or any(own.size not in (1, other.size) for own, other in pairs):
        raise ValueError(f"could not broadcast shape {sizes(shape)} into shape {sizes(target)}")
    for own, other in pairs:
        if not _stretches(own, other):
            own.assume_equal(other)
