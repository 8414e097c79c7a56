"""Indexing by integers, slices, integer arrays and masks, and the functions that do the same."""

import operator
from typing import Any

import numpy as np

from .._trace import context, extents, graph, movement, views
from .._trace.context import unsupported
from .._trace.graph import Node
from . import dispatch
from .creation import read_length
from .number import Number, read_axis, read_constant
from .tracer import Tracer, as_tracer, deliver, get_destination, get_node, get_operand, get_stored

_WHOLE = slice(None, None, 1)
# NumPy copies a row of more elements faster than a kernel loads them one by one.
_MAX_GATHERED_ROW = 8
# A scatter copies its whole array, which pays only beside this share of updates.
_MIN_UPDATED_SHARE = 1 / 4


def _read_bound(item: Any) -> Any:
    if type(item) is Number and type(item.value.example) is int:
        return item.value
    return None if item is None else operator.index(item)


def _read_item(item: Any) -> Any:
    """An array becomes a node."""
    if isinstance(item, slice):
        step = 1 if item.step is None else operator.index(item.step)
        return slice(_read_bound(item.start), _read_bound(item.stop), step)
    if type(item) is Tracer or isinstance(item, bool | np.bool_ | np.ndarray | list | tuple):
        node = get_node(item)
        if node.dtype.kind not in "biu" or (node.dtype == bool and not node.shape):
            raise unsupported(f"an index of {node.dtype} and rank {len(node.shape)}")
        return node
    return item if item is ... else _read_bound(item)


def _match_mask(mask: Node, shape: extents.Shape) -> None:
    for own, other in zip(mask.shape, shape, strict=False):
        if own.size != other.size:
            raise IndexError("boolean index did not match indexed array")
        own.assume_equal(other)


class _Key:
    def __init__(self, key: Any) -> None:
        given = key if isinstance(key, tuple) else (key,)
        self.items = list(map(_read_item, given))
        self.arrays = [item for item in self.items if isinstance(item, Node)]
        # NumPy's scalars are integers, and give views.
        self.copies = any(
            isinstance(item, Node) and not getattr(x, "is_scalar", False)
            for x, item in zip(given, self.items, strict=True)
        )

    def get_mask(self, array: Tracer) -> Node | None:
        """The mask that the key is, if it is one."""
        if all(node.dtype != bool for node in self.arrays):
            return None
        mask, *rest = self.items
        if (
            not isinstance(mask, Node)
            or any(x is not ... and x != _WHOLE for x in rest)
            or sum(x is not ... for x in rest) + len(mask.shape) > array.ndim
            or rest.count(...) > 1
        ):
            raise unsupported("a mask beside other indices", "use np.where")
        _match_mask(mask, array.extents)
        return mask

    def get_last_mask(self, array: Tracer) -> Node | None:
        """The mask of a key such as `[:, mask]` or `[..., mask]`, if it ends with the array."""
        *lead, mask = self.items or [None]
        if not lead or not isinstance(mask, Node) or mask.dtype != bool:
            return None
        skipped = array.ndim - len(mask.shape)
        if skipped < 0 or len(self.arrays) > 1 or lead not in ([...], [_WHOLE] * skipped):
            return None
        _match_mask(mask, array.extents[skipped:])
        return mask

    def _find_indexed_axes(self, rank: int) -> list[int]:
        """The axis of each array, once the other items have been applied."""
        spanned = rank - sum(item is not None and item is not ... for item in self.items)
        axes, axis = [], 0
        for item in self.items:
            axes += [axis] * isinstance(item, Node)
            axis += spanned if item is ... else item is None or isinstance(item, Node | slice)
        return axes

    def make_views(self, array: Tracer) -> list[views.View]:
        basic = [_WHOLE if isinstance(item, Node) else item for item in self.items]
        chain = views.index(array.extents, basic)
        if not self.arrays:
            return chain
        axes = self._find_indexed_axes(array.ndim)
        rank = array.look(*chain).ndim
        # Beside an array, an integer counts as one. Those that are apart put their axes first.
        places = [
            at
            for at, x in enumerate(self.items)
            if not (x is None or x is ... or isinstance(x, slice))
        ]
        if places[-1] - places[0] >= len(places):
            chain.append(views.Transpose((*axes, *(x for x in range(rank) if x not in axes))))
            axes = [0]
        # In memory, NumPy puts the axes of the indices first.
        context.current().reorders_axes |= axes[0] > 0
        return [*chain, views.Indexed(tuple(self.arrays), axes[0])]


def get_item(array: Tracer, key: Any) -> Tracer:
    read = _Key(key)
    supervisor = context.current().supervisor
    if (mask := read.get_mask(array)) is not None:
        if supervisor.can_evaluate(array):
            raise extents.refuse_mask()
        return Tracer(movement.compress(array.read(), mask))
    array.read()
    chain = read.make_views(array)
    view = array.look(*chain)
    if read.copies:
        _check_rows(view.read())
    is_scalar = not view.ndim and ... not in read.items
    return Tracer(view.read(), is_scalar) if is_scalar or read.copies else view


def _check_rows(gathered: Node) -> None:
    row = gathered.operands[0].shape[gathered.attribute + len(gathered.operands) - 1 :]
    is_long = context.compute(operator.gt, extents.multiply(row).get(), _MAX_GATHERED_ROW)
    context.prefer_library("a gather of long rows", is_long)


def _is_sparse(updated: int, whole: int) -> bool:
    return updated < _MIN_UPDATED_SHARE * whole


def _check_share(array: Tracer, updated: extents.Shape) -> None:
    counts = (extents.multiply(shape).get() for shape in (updated, array.extents))
    context.prefer_library("an update of few elements", context.compute(_is_sparse, *counts))


def _store_through_mask(array: Tracer, mask: Node, value: Node) -> None:
    rank = array.ndim - len(mask.shape) + 1
    if len(value.shape) > rank:
        raise extents.refuse_mask()
    new = movement.expand(value, mask, rank)
    aligned = views.Unsqueeze(tuple(range(len(mask.shape), array.ndim))).read(mask)
    array.write(graph.select(aligned, graph.stretch(new, array.extents), array.read()))


def set_item(array: Tracer, key: Any, value: Any) -> None:
    read = _Key(key)
    operand = get_stored(value, array.dtype)
    if (last := read.get_last_mask(array)) is not None and not np.ndim(value):
        return array.write(graph.select(last, graph.convert(operand, array.dtype), array.read()))
    if (mask := read.get_mask(array)) is not None:
        return _store_through_mask(array, mask, graph.convert(operand, array.dtype))
    target = array if array.is_scalar else _look_to_write(array, read)
    if isinstance(operand, Node) and operand.shape and not target.ndim and ... not in read.items:
        raise unsupported("a store of an array in one element")
    if type(value) is Tracer and not read.arrays and _may_overtake(target, value):
        raise unsupported("a copy within one array by another step", "copy the source first")
    return target.write(operand)


def _find_step(vector: Tracer) -> tuple[int, int] | None:
    """The axis of its storage that a view's last axis runs along and by what step, if known."""
    steps = [(axis, 1) for axis in range(len(vector.storage.node.shape))]
    for view in vector.views:
        if type(view) is views.Slice:
            steps = [(axis, step * by) for (axis, step), by in zip(steps, view.steps, strict=True)]
        elif type(view) is views.Squeeze:
            steps = [pair for at, pair in enumerate(steps) if at not in view.axes]
        elif type(view) is views.Transpose:
            steps = [steps[at] for at in view.order]
        elif type(view) is not views.Unsqueeze or view.axes:
            return None
    return steps[-1]


def _may_overtake(target: Tracer, source: Tracer) -> bool:
    """NumPy copies into a vector with no buffer, so it may read what it has just written."""
    if target.storage is not source.storage or target.ndim != 1 or not source.ndim:
        return False
    own, other = _find_step(target), _find_step(source)
    return not own or not other or (own != other and own[1] * other[1] > 0)


def _look_to_write(array: Tracer, key: _Key) -> Tracer:
    """Nothing need read the indexed elements, and the store checks the same indices."""
    trace = context.current()
    count = len(trace.fallible)
    target = array.look(*key.make_views(array))
    del trace.fallible[count:]
    if key.arrays:
        _check_share(array, target.extents)
    return target


def _fits_float32(number: float) -> bool:
    return abs(number) < 2**63 and float(np.float32(number)) == number


def add_at(ufunc: np.ufunc, a: Any, indices: Any, b: Any = None) -> None:
    array, key = get_destination(a), _Key(indices)
    updates = get_node(b) if ufunc in (np.add, np.subtract) else None
    if updates is None or not key.arrays or key.get_mask(array) is not None:
        raise unsupported(f"this form of {ufunc.__name__}.at")
    common = np.result_type(array.dtype, updates.dtype)
    is_exact = common == array.dtype or (array.dtype.kind in "iu" and common.kind in "iu")
    # NumPy adds a number in float64. If float32 holds it, rounding twice changes nothing.
    if array.dtype == np.float32 and type(b) in (int, float, Number) and not updates.is_complex:
        is_exact = context.decide(context.compute(_fits_float32, get_operand(b)))
    if array.dtype == bool or not is_exact:
        raise unsupported(f"{ufunc.__name__}.at with these dtypes")
    *chain, last = key.make_views(array)
    assert isinstance(last, views.Indexed)
    target = array.look(*chain)
    _check_share(array, movement.get_indexed_shape(target.extents, last.indices, last.axis))
    updates = updates.to(array.dtype)
    updates = -updates if ufunc is np.subtract else updates
    target.write(movement.scatter("scatter_add", target.read(), last.indices, updates, last.axis))


def _read_indices(indices: Any) -> Node:
    node = get_node(indices)
    if not np.can_cast(node.dtype, np.intp) or node.dtype == bool:
        raise unsupported(f"indices of {node.dtype}")
    return node


def take(a: Any, indices: Any, axis: Any = None, *, mode: str = "raise") -> Tracer:
    array: Any = as_tracer(a)
    node = (array.reshape(-1) if axis is None else array).read()
    place = read_axis(0 if axis is None else axis, len(node.shape))
    at = _read_indices(indices)
    size = graph.convert(node.shape[place].get(), movement.INDEX)
    if mode == "wrap":
        at = graph.apply("floor_mod", at.to(size.dtype), size)
    elif mode == "clip":
        at = graph.apply("minimum", graph.apply("maximum", at.to(size.dtype), 0), size - 1)
    elif mode != "raise":
        raise unsupported(f"np.take in the mode {mode!r}")
    result = movement.gather(node, [at], place)
    _check_rows(result)
    return deliver(result)


def take_along_axis(arr: Any, indices: Any, axis: Any = -1) -> Tracer:
    array: Any = as_tracer(arr)
    node, at = (array.reshape(-1) if axis is None else array).read(), _read_indices(indices)
    rank = len(node.shape)
    if len(at.shape) != rank:
        raise ValueError("`indices` and `arr` must have the same number of dimensions")
    place = read_axis(0 if axis is None else axis, rank)
    every = [
        at if own == place else movement.iota(x, own, rank) for own, x in enumerate(node.shape)
    ]
    return Tracer(movement.gather(node, every))


def bincount(x: Any, /, weights: Any = None, minlength: Any = 0) -> Tracer:
    """Assumes that `minlength` is the length. If it is not, NumPy takes over."""
    at = _read_indices(x)
    if context.current().supervisor.can_evaluate(Tracer(at)):
        minlength = len(np.bincount(np.asarray(Tracer(at)), minlength=read_constant(minlength)))
    length = read_length(minlength)
    terms = graph.constant(1) if weights is None else get_node(weights).to(np.float64)
    if length.size == 0 or len(at.shape) != 1 or len(terms.shape) != (weights is not None):
        raise unsupported("np.bincount without a minlength, or on such shapes")
    length.assume_at_least(1)
    for extent in terms.shape:
        extents.require_equal(extent, at.shape[0])
    at = at.to(movement.INDEX)
    bins = graph.stretch(graph.convert(0, terms.dtype), (length,))
    never_negative = graph.select(at < 0, length.get(), at)
    return Tracer(movement.scatter("scatter_add", bins, [never_negative], terms))


dispatch.FUNCTIONS |= {
    np.bincount: bincount,
    np.take: take,
    np.take_along_axis: take_along_axis,
    operator.getitem: get_item,
    operator.setitem: set_item,
}
dispatch.UFUNC_METHODS["at"] = add_at
