"""Decides which nodes of an FX graph run together, and in which order.

The graph runs in stages. In each, first come cwise's groups, and then PyTorch's own ops, which keep
their order among each other, since they may draw random numbers.
"""

import collections
import enum
import math
import operator
from collections.abc import Iterator

import torch
from torch import fx

from . import shaping, translation
from .partition import is_write
from .rules import find_name

# Compiling takes longer than in proportion to a program's size.
_MAX_MEMBERS = 400
# A longer chain of views is cut, since the functions that follow it recurse.
_MAX_CHAIN = 64
# Two ops are joined for an input that they share only if it has more elements.
_MIN_SHARED_ELEMENTS = 1024


class Kind(enum.Enum):
    # An argument or a constant.
    GIVEN = enum.auto()
    # A view, a fill or arithmetic on sizes. It costs nothing, and is repeated wherever it is used.
    FREE = enum.auto()
    # Work that cwise takes.
    OURS = enum.auto()
    THEIRS = enum.auto()


def _count_elements(node: fx.Node) -> int:
    shapes = (x.shape for x in translation.list_tensors(node))
    return sum(math.prod(translation.get_hint(size) or 1 for size in shape) for shape in shapes)


def _shrinks(node: fx.Node) -> bool:
    return any(_count_elements(x) > _count_elements(node) for x in node.all_input_nodes)


def _joins_axes(node: fx.Node) -> bool:
    def count_axes(x: fx.Node) -> int:
        return sum(translation.get_hint(size) != 1 for size in x.meta["val"].shape)

    is_reshape = find_name(node.target) in ("view.default", "_unsafe_view")
    return is_reshape and count_axes(node) < count_axes(node.args[0])


def _mutates(node: fx.Node) -> bool:
    return isinstance(node.target, torch._ops.OpOverload) and node.target._schema.is_mutable


class Grouping:
    def __init__(self, graph: fx.Graph, take_all: bool) -> None:
        self.kinds: dict[fx.Node, Kind] = {}
        # What each node reads and what reads it, looking through free nodes.
        self.producers: dict[fx.Node, list[fx.Node]] = {}
        self._consumers: dict[fx.Node, list[fx.Node]] = collections.defaultdict(list)
        self._take_all = take_all
        chains: dict[fx.Node, int] = {}
        for node in graph.nodes:
            self.kinds[node] = self._classify(node)
            if self.kinds[node] is Kind.FREE:
                length = 1 + max((chains.get(x, 0) for x in node.all_input_nodes), default=0)
                if length <= _MAX_CHAIN or node.target is operator.getitem:
                    chains[node] = length
                else:
                    self.kinds[node] = Kind.THEIRS
            found = (x for operand in node.all_input_nodes for x in self._look_through(operand))
            self.producers[node] = list(dict.fromkeys(found))
            for producer in self.producers[node] if self.kinds[node] is not Kind.FREE else ():
                self._consumers[producer].append(node)
        self._stages: dict[fx.Node, int] = {}
        self._place_early()
        self._sink()

    def _look_through(self, node: fx.Node) -> list[fx.Node]:
        return self.producers[node] if self.kinds[node] is Kind.FREE else [node]

    def _list(self, kind: Kind) -> list[fx.Node]:
        return [node for node, own in self.kinds.items() if own is kind]

    def _classify(self, node: fx.Node) -> Kind:
        if node.op != "call_function":
            return Kind.THEIRS if node.op == "output" else Kind.GIVEN
        operands = node.all_input_nodes
        if node.target is operator.getitem and self.kinds[operands[0]] is not Kind.GIVEN:
            return self.kinds[operands[0]]
        if isinstance(node.meta.get("val"), translation.SYMBOLS):
            is_pure = node.target is not torch.ops.aten._local_scalar_dense.default
            tensors = filter(translation.list_tensors, operands)
            is_free = is_pure and all(self.kinds[x] is Kind.GIVEN for x in tensors)
            return Kind.FREE if is_free else Kind.THEIRS
        if not translation.can_translate(node, self._take_all):
            return Kind.THEIRS
        if translation.is_view(node) or find_name(node.target) in shaping.SOURCES:
            return Kind.FREE
        is_dense = all(translation.get_order(x) is not None for x in translation.list_tensors(node))
        return Kind.OURS if is_dense else Kind.THEIRS

    def _list_stored_joins(self, node: fx.Node) -> list[fx.Node]:
        """The producers that `node` reads with axes joined, and that PyTorch needs too.

        PyTorch joins the axes of a stored tensor for free, where a program may have to copy it.
        """
        joins = (x for x in node.all_input_nodes if self.kinds[x] is Kind.FREE and _joins_axes(x))
        return [
            producer
            for join in joins
            for producer in self.producers[join]
            if any(self.kinds[x] is Kind.THEIRS for x in self._consumers[producer])
        ]

    def _place_early(self) -> None:
        last_theirs = last = after_write = 0
        for node, kind in self.kinds.items():
            placed = [x for x in self.producers[node] if x in self._stages]
            if kind is Kind.OURS:
                stored = self._list_stored_joins(node)
                after = (
                    self._stages[x] + (self.kinds[x] is Kind.THEIRS or x in stored) for x in placed
                )
                self._stages[node] = max(after_write, *after, 0)
                last = max(last, self._stages[node])
            elif kind is Kind.THEIRS:
                last_theirs = max(last_theirs, *map(self._stages.__getitem__, placed), 0)
                # A write comes after all that was before it, and before all that was after it.
                if _mutates(node) or node.op == "output":
                    last_theirs = max(last_theirs, last)
                    after_write = last_theirs + 1
                self._stages[node] = last_theirs

    def _sink(self) -> None:
        """Moves work on to where its result is needed, which then need not be stored."""
        for node in reversed(self._list(Kind.OURS)):
            consumers = self._consumers[node]
            if not consumers or any(x.op == "output" or is_write(x) for x in consumers):
                continue
            # A reduction stays with its input, and so do its results.
            if _shrinks(node) or node.target is operator.getitem:
                continue
            # In the first stage lies what a backward graph computes again from saved tensors.
            if self._stages[node] == 0 or all(self.kinds[x] is Kind.OURS for x in consumers):
                self._stages[node] = min(map(self._stages.__getitem__, consumers))

    def _connect(self, members: list[fx.Node]) -> list[list[fx.Node]]:
        """The members that read each other, or the same large tensor."""
        leaders: dict[fx.Node, fx.Node] = {}

        def find(node: fx.Node) -> fx.Node:
            while (leader := leaders.setdefault(node, node)) is not node:
                leaders[node] = leaders[leader]
                node = leader
            return node

        inside = set(members)
        for node in members:
            large = max(_MIN_SHARED_ELEMENTS, _count_elements(node))
            for producer in self.producers[node]:
                if producer in inside or _count_elements(producer) >= large:
                    leaders[find(producer)] = find(node)
        groups = collections.defaultdict(list)
        for node in members:
            groups[find(node)].append(node)
        return list(groups.values())

    def _is_worthwhile(self, group: list[fx.Node]) -> bool:
        """PyTorch runs one elementwise op or copy as fast, and has nothing to compile."""
        return self._take_all or len(group) > 1 or _shrinks(group[0])

    def _can_write(self, write: fx.Node, group: list[fx.Node], done: set[fx.Node]) -> bool:
        """Whether the group may store its result straight into an argument."""
        target, source = write.args[:2]
        old, new = target.meta["val"], source.meta["val"]
        readers = [x for x in self._consumers[target] if x is not write]
        return (
            target.op == "placeholder"
            and old.device.type == "cpu"
            and (old.dtype, *map(str, old.shape)) == (new.dtype, *map(str, new.shape))
            and translation.is_supported(old)
            # Nothing may need its old elements, and an op of PyTorch's might keep a view of them.
            and all(x in group or (x in done and self.kinds[x] is Kind.OURS) for x in readers)
        )

    def list_steps(self) -> Iterator[list[fx.Node] | fx.Node]:
        """Each group, and each other node that is not free, in the order in which they run."""
        yield from self._list(Kind.GIVEN)
        ours: dict[int, list[fx.Node]] = collections.defaultdict(list)
        theirs: dict[int, list[fx.Node]] = collections.defaultdict(list)
        for node, stage in self._stages.items():
            (ours if self.kinds[node] is Kind.OURS else theirs)[stage].append(node)
        done: set[fx.Node] = set()
        for stage in sorted({*ours, *theirs}):
            for connected in self._connect(ours[stage]):
                for group in _limit_size(connected):
                    writes = (x for node in group for x in node.users if is_write(x))
                    group += [x for x in writes if self._can_write(x, group, done)]
                    done.update(group)
                    yield from [group] if self._is_worthwhile(group) else group
            yield from (node for node in theirs[stage] if node not in done)


def _limit_size(members: list[fx.Node]) -> list[list[fx.Node]]:
    """Cuts the members into consecutive groups. An op with several results keeps them all."""
    groups: list[list[fx.Node]] = []
    group_of: dict[fx.Node, list[fx.Node]] = {}
    for node in members:
        if node.target is operator.getitem:
            group_of[node.args[0]].append(node)
            continue
        if not groups or len(groups[-1]) >= _MAX_MEMBERS:
            groups.append([])
        group_of[node] = groups[-1]
        groups[-1].append(node)
    return groups
