"""NumPy's functions that join, split, pad, roll and repeat arrays."""

import functools
import itertools
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._trace import context, extents, graph, movement, views
from .._trace.context import unsupported
from .._trace.extents import Extent
from .._trace.graph import Node
from . import dispatch
from .creation import read_length
from .number import read_axes, read_axis, read_constant, read_count
from .tracer import Tracer, as_tracer, get_node

# Each part is compiled by itself.
_MAX_PARTS = 16


def _list(value: Any) -> list[Any]:
    return list(value) if type(value) in (tuple, list) else [value]


def _flatten(array: Any) -> Node:
    return as_tracer(array).reshape(-1).read()  # type: ignore[no-any-return]


def _read_parts(arrays: Any) -> list[Tracer]:
    parts = list(map(as_tracer, arrays))
    if len(parts) > _MAX_PARTS:
        context.prefer_library("a join of so many arrays")
    if not parts:
        raise ValueError("need at least one array to join")
    return parts


def _join(nodes: Sequence[Node], axis: Any) -> Tracer:
    dtype = np.result_type(*(node.dtype for node in nodes))
    place = read_axis(axis, len(nodes[0].shape))
    return Tracer(movement.concat([node.to(dtype) for node in nodes], place))


def concatenate(arrays: Any, /, axis: Any = 0) -> Tracer:
    if axis is not None:
        return _join([part.read() for part in _read_parts(arrays)], axis)
    # Only here does NumPy promote Python's numbers weakly.
    if any(x.__class__ in graph.NUMBERS for x in arrays):
        raise unsupported("a concatenation of Python's numbers")
    return _join(list(map(_flatten, _read_parts(arrays))), 0)


def stack(arrays: Any, axis: Any = 0) -> Tracer:
    parts = _read_parts(arrays)
    unit = views.Unsqueeze(read_axes([axis], parts[0].ndim + 1))
    if any(part.ndim != parts[0].ndim for part in parts):
        raise ValueError("all input arrays must have the same shape")
    return _join([unit.read(part.read()) for part in parts], axis)


def _stack_along(axis: int, new_axes: Sequence[tuple[int, ...]], tup: Any) -> Tracer:
    """`new_axes` has those that an array of each low rank is given."""
    nodes = [
        views.Unsqueeze(new_axes[x.ndim] if x.ndim < len(new_axes) else ()).read(x.read())
        for x in _read_parts(tup)
    ]
    return _join(nodes, min(axis, len(nodes[0].shape) - 1))


def append(arr: Any, values: Any, axis: Any = None) -> Tracer:
    return concatenate([as_tracer(arr), as_tracer(values)], axis)


def _get_cut(size: int, sections: int, index: int, must_be_even: bool) -> int:
    each, extra = divmod(size, sections)
    if extra and must_be_even:
        raise ValueError("array split does not result in an equal division")
    return index * each + min(index, extra)


def _split(must_be_even: bool, ary: Any, indices_or_sections: Any, axis: Any = 0) -> list[Tracer]:
    array = as_tracer(ary)
    place = read_axis(axis, array.ndim)
    if type(indices_or_sections) in (tuple, list):
        cuts = [0, *map(read_count, indices_or_sections), None]
    else:
        sections = operator.index(read_constant(indices_or_sections))
        if not 0 < sections <= _MAX_PARTS:
            raise unsupported(f"a split into {sections} sections")
        size = array.extents[place].get()
        cuts = [
            context.check(_get_cut, size, sections, at, must_be_even) for at in range(sections + 1)
        ]
    lead = [slice(None, None, 1)] * place
    return [
        array.look(*views.index(array.extents, [*lead, slice(*pair, 1)]))
        for pair in itertools.pairwise(cuts)
    ]


def _wrap_shift(shift: int, size: int) -> int:
    return shift % (size or 1)


def roll(a: Any, shift: Any, axis: Any = None) -> Any:
    array: Any = as_tracer(a)
    if axis is None:
        flat = roll(Tracer(_flatten(array)), shift, 0)
        return Tracer(flat.look(*views.reshape(flat.extents, array.extents)).read()).as_view()
    shifts, axes = _list(shift), _list(0 if axis is None else axis)
    amounts: dict[int, Any] = {}
    pairs: Any = np.broadcast(range(len(shifts)), range(len(axes)))
    for first, second in pairs:
        place = read_axis(axes[second], array.ndim)
        amounts[place] = context.compute(
            operator.add, amounts.get(place, 0), read_count(shifts[first])
        )
    node = array.read()
    for place, amount in amounts.items():
        if not isinstance(amount, int) or amount.bit_length() > 62:
            amount = context.compute(_wrap_shift, amount, node.shape[place].get())
        node = movement.roll(node, place, amount)
    return Tracer(graph.alias(node))


def _read_widths(pad_width: Any, rank: int) -> list[tuple[Any, Any]]:
    rows = [_list(row) for row in _list(pad_width)]
    if not any(type(row) in (tuple, list) for row in _list(pad_width)):
        rows = [_list(pad_width)]
    if len(rows) not in (1, rank) or {len(row) for row in rows} not in ({1}, {2}):
        raise unsupported("np.pad with such widths")
    return [(read_length(row[0]).get(), read_length(row[-1]).get()) for row in rows] * (
        rank // len(rows)
    )


def pad(array: Any, pad_width: Any, mode: Any = "constant", **options: Any) -> Tracer:
    node = get_node(array)
    if not node.shape or options.keys() - ({"constant_values"} if mode == "constant" else set()):
        raise unsupported("np.pad of a scalar, or with these options")
    widths = _read_widths(pad_width, len(node.shape))
    if mode == "constant":
        value = get_node(options.get("constant_values", 0))
        value = value.to(node.dtype) if value.is_complex else value
        # NumPy raises for a value that does not fit.
        fits = value.op is graph.Op.CONSTANT and np.all(
            value.attribute.astype(node.dtype) == value.attribute
        )
        if value.shape or (
            node.dtype.kind in "iu" and not fits and not np.can_cast(value.dtype, node.dtype)
        ):
            raise unsupported("np.pad with several values, or one that may not fit")
        return Tracer(movement.fill_around(node, value.to(node.dtype), widths))
    if mode not in ("edge", "reflect", "symmetric", "wrap"):
        raise unsupported(f"np.pad in the mode {mode!r}")
    for axis, pair in enumerate(widths):
        if pair != (0, 0):
            if node.shape[axis].size == 0:
                raise ValueError(f"can't extend empty axis {axis}")
            node.shape[axis].assume_at_least(1)
            node = movement.pad(node, axis, mode, *pair)
    return Tracer(graph.alias(node))


def _repeat_axis(node: Node, axis: int, count: Extent, is_outer: bool) -> Node:
    """Repeats the whole axis if `is_outer`, and otherwise each element."""
    if count.is_unit:
        return node
    place = axis + (not is_outer)
    shape = (*node.shape[:place], count, *node.shape[place:])
    stretched = Tracer(graph.stretch(views.Unsqueeze((place,)).read(node), shape))
    joined = (*shape[:axis], extents.multiply(shape[axis : axis + 2]), *shape[axis + 2 :])
    return stretched.look(*views.reshape(shape, joined)).read()


def tile(A: Any, reps: Any) -> Tracer:
    node, counts = get_node(A), list(map(read_length, _list(reps)))
    node = views.Unsqueeze(tuple(range(len(counts) - len(node.shape)))).read(node)
    for axis, count in enumerate(counts, len(node.shape) - len(counts)):
        node = _repeat_axis(node, axis, count, is_outer=True)
    result = Tracer(graph.alias(node))
    is_copy = all(context.decide(context.compute(operator.eq, x.get(), 1)) for x in counts)
    return result if is_copy else result.as_view()


def repeat(a: Any, repeats: Any, axis: Any = None) -> Tracer:
    if repeats.__class__ is not int and not issubclass(type(repeats), np.integer):
        raise unsupported("np.repeat by an array, or by one's element")
    node = _flatten(a) if axis is None else get_node(a)
    place = read_axis(0 if axis is None else axis, len(node.shape))
    return Tracer(graph.alias(_repeat_axis(node, place, read_length(repeats), is_outer=False)))


RULES: dict[Any, dispatch.Rule] = {
    np.append: append,
    np.column_stack: functools.partial(_stack_along, 1, [(0, 1), (1,)]),
    np.concatenate: concatenate,
    np.dstack: functools.partial(_stack_along, 2, [(0, 1, 2), (0, 2), (2,)]),
    np.hstack: functools.partial(_stack_along, 1, [(0,)]),
    np.pad: pad,
    np.repeat: repeat,
    np.roll: roll,
    np.stack: stack,
    np.tile: tile,
    np.vstack: functools.partial(_stack_along, 0, [(0, 1), (0,)]),
}
dispatch.FUNCTIONS |= RULES | {
    np.array_split: functools.partial(_split, False),
    np.split: functools.partial(_split, True),
}
