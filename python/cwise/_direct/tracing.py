"""Runs a function on stand-ins, and turns what it did into a specialization."""

import dataclasses
import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .. import _cache, _core, _targets, _tree
from .._function import Pack, Specialization, gains_from_contiguity
from .._numpy.number import Number, is_stand_in
from .._numpy.tracer import Tracer, as_tracer, is_plain_array
from .._trace import context, extents, graph, mlir
from .._trace.extents import Extent
from .._trace.graph import Node, Op

# Takes a call's positional arguments and its keywords.
Invoke = Callable[[Sequence[Any], dict[str, Any]], Any]


@dataclasses.dataclass
class Traced:
    trace: context.Trace
    # The stand-in of each argument that is an array.
    arrays: dict[context.Value, Tracer]
    results: list[Node]
    # For each result, the argument that it is written to, if any.
    outputs: list[int | None]
    structure: _tree.Structure
    # The leaves of the return value, and for each a Python value or the index of a result.
    leaves: list[Any]
    returned: list[context.Value | int]

    def print(self, is_contiguous: bool = False) -> mlir.Module:
        return mlir.print_module(self.results, self.trace.arguments, is_contiguous)


def _get_extent(array: Any, axis: int) -> int:
    return int(array.shape[axis])


def make_stand_in(value: context.Value) -> Any:
    leaf = value.example
    if type(leaf) in graph.NUMBERS:
        return Number(value)
    dtype = graph.supported(leaf.dtype)
    if isinstance(leaf, np.generic):
        return Tracer(Node(Op.SCALAR, (), (), dtype, value), is_scalar=True)
    sizes = [context.compute(_get_extent, value, axis) for axis in range(leaf.ndim)]
    shape = tuple(Extent(size, is_argument=True) for size in sizes)
    return Tracer(Node(Op.INPUT, (), shape, dtype, value))


def is_result(value: Any) -> bool:
    if is_stand_in(value) or is_plain_array(value):
        return True
    if value is not None and not isinstance(value, (*graph.NUMBERS, str, bytes, np.dtype)):
        raise context.unsupported(
            f"a result of type {type(value).__name__}",
            "return arrays and numbers, or tuples, lists and dicts of them",
        )
    return False


def _snapshot(call: Any) -> tuple[_tree.Structure, list[int]]:
    leaves: list[Any] = []
    return _tree.flatten(call, leaves, lambda value: True), list(map(id, leaves))


def trace(
    invoke: Invoke,
    structure: _tree.Structure,
    leaves: Sequence[Any],
    record: context.Trace | None = None,
) -> Traced:
    """`structure` is that of the positional arguments and the keywords."""
    record = record or context.Trace()
    values = [record.add(leaf, varies=not isinstance(leaf, np.ndarray)) for leaf in leaves]
    with record.activate():
        stand_ins = list(map(make_stand_in, values))
        arrays = {v: x for v, x in zip(values, stand_ins, strict=True) if not v.varies}
        record.arguments = [array.storage.node for array in arrays.values()]
        call = _tree.unflatten(structure, stand_ins)
        before = _snapshot(call)
        result = invoke(*call)
        if record.failure:
            raise record.failure
        returned: list[Any] = []
        shape = _tree.flatten(result, returned, is_result)
        if _snapshot(call) != before:
            raise context.unsupported("a change to a list or dict argument", "return a new one")
        record.supervisor.check_containers(call, result)

        results: list[Node] = []
        places: dict[int, context.Value | int] = {id(x): v for v, x in arrays.items()}
        for leaf in returned:
            if type(leaf) is Number:
                leaf.check_trace()
                places[id(leaf)] = leaf.value
            elif id(leaf) not in places:
                places[id(leaf)] = len(results)
                results.append(as_tracer(leaf).read())
    outputs: list[int | None] = [None] * len(results)
    for (value, array), entry in zip(arrays.items(), record.arguments, strict=True):
        if array.storage.node is not entry:
            results.append(array.storage.node)
            outputs.append(value.serial)
    if record.mask_counts and any(x.op is Op.COMPRESS for x in graph.collect(results)):
        with record.activate():
            raise extents.refuse_mask()
    found = [places[id(x)] for x in returned]
    return Traced(record, arrays, results, outputs, shape, returned, found)


def _unflatten_places(structure: _tree.Structure, places: list[int], values: Sequence[Any]) -> Any:
    return _tree.unflatten(structure, [values[place] for place in places])


def _make_pack(structure: _tree.Structure, places: list[int]) -> Pack | None:
    if structure is None:
        return None if places == [-1] else operator.itemgetter(places[0])
    if isinstance(structure, _tree.Static):
        return lambda _: structure.value
    if len(places) > 1 and structure == (tuple, (), (None,) * len(places)):
        return operator.itemgetter(*places)
    return functools.partial(_unflatten_places, structure, places)


def _pack_views(pack: Pack | None, places: set[int], values: Sequence[Any]) -> Any:
    """Gives views of the results at `places`. NumPy's operators reuse an owner, but no view."""
    values = list(values)
    for place in places:
        if type(values[place]) is np.ndarray:
            values[place] = values[place].view()
    return pack(values) if pack else values[-1]


def get_bounds(record: context.Trace) -> list[tuple[int, int, int]] | None:
    """What the trace has assumed of each axis of each argument, if it came that far."""
    roots = [extent.root for node in record.arguments for extent in node.shape]
    return [(roots.index(root), root.low, root.high) for root in roots] or None


def specialize(
    traced: Traced,
    leaves: Sequence[Any],
    target: str,
    guards: Sequence[_core.Guard] = (),
    needs_c_order: bool = False,
    needs_quiet_errstate: bool = False,
) -> Specialization:
    is_contiguous = gains_from_contiguity(leaves)
    text, inputs, locations = traced.print(is_contiguous)
    wanted = [*inputs, *(x for x in traced.returned if isinstance(x, context.Value))]
    extras = list(dict.fromkeys(value for value in wanted if value.serial >= len(leaves)))
    order = [*traced.trace.values[: len(leaves)], *extras]
    places = {value: place for place, value in enumerate(order)}
    returned = [
        places[x] if isinstance(x, context.Value) else x - len(traced.results)
        for x in traced.returned
    ]
    pack = _make_pack(traced.structure, returned)
    pairs = zip(traced.leaves, returned, strict=True)
    if viewed := {place for x, place in pairs if type(x) is Tracer and x.views}:
        pack = functools.partial(_pack_views, pack, viewed)
    specialization = Specialization(
        _cache.get_program(text.encode(), target),
        leaves,
        get_bounds(traced.trace),
        traced.trace.make_prologue(len(leaves), extras),
        [places[value] for value in inputs],
        traced.outputs,
        pack,
        may_keep_gil=not _targets.offloads(target),
        guards=guards,
        needs_c_order=needs_c_order,
        needs_contiguous=is_contiguous,
        needs_quiet_errstate=needs_quiet_errstate,
    )
    specialization.locations = locations
    traced.trace.release()
    return specialization
