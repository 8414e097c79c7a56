"""Proves that a call is one program, so that later ones need not run its Python.

The function runs on stand-ins, and is stopped before the first step that could have an effect, read
what may change, or tell a stand-in from an array. So an attempt that fails leaves no trace.
"""

import collections
import functools
import itertools
import math
import operator
import types
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from .. import _core, _tree
from .._function import Refusal, Specialization
from .._hooks import follow
from .._hooks.sites import Site
from .._numpy import catalog, dispatch
from .._numpy.number import Number, is_stand_in
from .._numpy.shaping import MaybeCopied
from .._numpy.tracer import METHODS, Method, Tracer
from .._trace import context, graph, views
from .._trace.graph import Op
from . import tracing
from .meaning import Meaning
from .observer import HASHABLE_CALLEES, Operands, TraceObserver
from .reads import Reads

# Past these, unrolling would take longer to compile than a program that is run for each trip.
_MAX_TRIPS = 16
_MAX_STEPS = 10_000
_MAX_BRANCHES = 8
_MAX_WRITTEN = 16
# An array that the function makes from constants is kept with the program.
_MAX_CONSTANT_ELEMENTS = 4096

_PURE = {
    *(all, any, bool, complex, dict, divmod, enumerate, float, int, iter, len, list),
    *(max, min, next),
    *(reversed, round, slice, tuple, zip, operator.getitem),
    *(itertools.chain, itertools.count, itertools.pairwise, itertools.product),
    *(x for x in vars(math).values() if callable(x)),
    *(np.arange, np.array, np.asarray, np.dtype, np.finfo, np.full, np.iinfo, np.issubdtype),
    *(np.eye, np.identity, np.linspace, np.ones, np.zeros, *np.sctypeDict.values()),
}
_PURE_OPCODES = {
    *("BUILD_MAP", "CONTAINS_OP", "DICT_UPDATE", "MAP_ADD", "RETURN_CONST", "RETURN_VALUE"),
    *("STOPITERATION_ERROR", "YIELD_VALUE"),
}
# Values of these classes are the function's own, since no other could be read.
_LOCAL = (tuple, list, dict, np.ndarray, np.generic, np.dtype, np.finfo, np.iinfo, np.ufunc, slice)
_ATTRIBUTES = {
    *("T", "dtype", "imag", "itemsize", "mT", "ndim", "real", "shape", "size"),
    "__array_namespace__",
    *METHODS,
}
_LOCAL_METHODS = {
    *("append", "astype", "copy", "extend", "get", "items", "keys", "outer", "pop", "reduce"),
    *("accumulate", "at", "reshape", "sum", "values"),
}


def _is_named_tuple(kind: Any) -> bool:
    """With no methods of the user's."""
    return (
        type(kind) is type
        and kind.__bases__ == (tuple,)
        and hasattr(kind, "_fields")
        and not any(
            isinstance(x, property)
            or (type(x) is types.FunctionType and follow.is_followed(x) and name != "__new__")
            for name, x in vars(kind).items()
        )
    )


class _TorchMethod(functools.partial[Any]):
    """A method of a tensor's stand-in."""


class Prover(TraceObserver):
    def __init__(self, meaning: Meaning | None, reads: Reads, takes_torch: bool = False) -> None:
        """`takes_torch` admits PyTorch's elementwise API, for a call that is not differentiated."""
        super().__init__(meaning)
        self._takes_torch = takes_torch
        self.reads = reads
        self._steps = self._branches = 0
        self._trips: collections.Counter[Site] = collections.Counter()

    def enter(self, site: Site) -> None:
        super().enter(site)
        self._steps += 1
        if failure := context.current().failure:
            raise failure
        if self._steps > _MAX_STEPS:
            raise context.unsupported("so many steps as one program")

    # What stand-ins ask

    def allow_fixing(self, construct: str) -> None:
        raise context.unsupported(f"{construct} on a number that may change")

    def allow_branch(self) -> None:
        self._branches += 1
        if self._branches > _MAX_BRANCHES:
            raise context.unsupported("so many branches on numbers")

    def capture(self, value: Any) -> Any:
        if np.size(value) > _MAX_CONSTANT_ELEMENTS:
            raise context.unsupported("a large array that is made inside")
        if isinstance(value, np.ndarray) and not _core.follows_c_order(value):
            context.current().reorders_axes = True
        return super().capture(value)

    def check_containers(self, call: Any, result: Any) -> None:
        mutable = [x for x in _tree.list_containers((*call, result)) if type(x) in (list, dict)]
        if len(set(map(id, mutable))) < len(mutable):
            raise context.unsupported("a list or dict that is returned, and also found elsewhere")

    # Calls

    def _apply(self, callee: Any, /, *args: Any, **kwargs: Any) -> Any:
        return self.redirect(callee, args, kwargs)(*args, **kwargs)

    def _sum(self, items: Any, /, start: Any = 0) -> Any:
        terms = [start, *items]
        if any(type(x) is Tracer for x in terms):
            return functools.reduce(functools.partial(self.operate, operator.add), terms)
        # Python may add floats with more care than `+` does.
        if any(type(x) is Number and x.__class__ is not int for x in terms):
            raise context.unsupported("sum() of numbers")
        return sum(terms[1:], start)

    def _make_range(self, *bounds: Any) -> range:
        if len(made := range(*bounds)) > _MAX_TRIPS:
            raise context.unsupported(f"a loop of {len(made)} trips as one program")
        return made

    def _is_instance(self, value: Any, classes: Any) -> bool:
        listed = getattr(classes, "__args__", classes if type(classes) is tuple else (classes,))
        if is_stand_in(value) and (self.meaning or any(type(x) is not type for x in listed)):
            raise context.unsupported("isinstance() with this class")
        return isinstance(value, classes)

    def _resolve_builtin(self, callee: Any, kwargs: dict[str, Any]) -> Any:
        if callee in _PURE and "key" not in kwargs or callee in dispatch.FUNCTIONS:
            return callee
        if callee is map or callee is functools.reduce:
            return lambda f, *rest: callee(functools.partial(self._apply, f), *rest)
        if catalog.is_library_ufunc(callee) or catalog.is_ours(callee) or _is_named_tuple(callee):
            return callee
        owner = getattr(callee, "__self__", None)
        if isinstance(owner, _LOCAL) and callee.__name__ in _LOCAL_METHODS:
            return (
                callee if type(owner) is not np.ufunc or catalog.is_library_ufunc(owner) else None
            )
        special = {sum: self._sum, range: self._make_range, isinstance: self._is_instance}
        return special.get(callee, self._get_attribute if callee is getattr else None)

    def _find_torch_rule(self, callee: Any) -> Any:
        return self.meaning.find_torch_rule(callee) if self.meaning and self._takes_torch else None

    def resolve(self, callee: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        found = None
        if type(callee) in (Method, _TorchMethod):
            return callee
        if callee is iter and len(args) > 1:
            raise context.unsupported("iter() of a function")
        if follow.is_partial(callee):
            bound = [self.reads.admit(x, "a bound argument") for x in callee.args]
            named = {x: self.reads.read(callee.keywords, x, x) for x in callee.keywords}
            return functools.partial(self._apply, callee.func, *bound, **named)
        if type(callee) is types.FunctionType and follow.is_followed(callee):
            found = self.reads.make_twin(callee)
        elif type(callee) in HASHABLE_CALLEES:
            found = self._resolve_builtin(callee, kwargs) or self._find_torch_rule(callee)
        if found is None:
            raise context.unsupported(catalog.get_name(callee))
        return found

    # Handlers

    def _get_attribute(self, owner: Any, name: str) -> Any:
        kind = type(owner)
        if kind is types.ModuleType or kind is types.SimpleNamespace:
            value = self.reads.read(vars(owner), name, name)
            if value is not _core.ABSENT:
                return value
        elif kind is Tracer:
            if rule := self._find_torch_rule(name):
                return _TorchMethod(rule, owner)
            if self.meaning:
                self.meaning.check_attribute(owner, name)
            if name in _ATTRIBUTES:
                return getattr(owner, name)
        elif (
            kind in (Number, *graph.NUMBERS)
            and name in ("real", "imag")
            or name in getattr(kind, "_fields", ())
            or (
                issubclass(kind, _LOCAL)
                and kind.__module__.partition(".")[0] in ("builtins", "numpy")
                and not name.startswith("_")
            )
        ):
            return getattr(owner, name)
        raise context.unsupported(f"the attribute {name} of a {owner.__class__.__name__}")

    def on_attribute(self, site: Site, owner: Any) -> Operands:
        self.enter(site)
        return (types.SimpleNamespace(**{site.detail: self._get_attribute(owner, site.detail)}),)

    def on_get_item(self, site: Site, owner: Any, key: Any) -> Operands:
        if isinstance(owner, type):
            method = getattr(follow.find_in_class(owner, "__class_getitem__"), "__func__", None)
            if type(method) is types.FunctionType and follow.is_followed(method):
                self.enter(site)
                raise context.unsupported(f"a subscript of the class {owner.__name__}")
        return super().on_get_item(site, owner, key)

    def on_operator(self, site: Site, *operands: Any) -> Operands:
        for x in operands:
            is_sequence = type(x) in (list, tuple) and any(
                type(y) is Tracer and y.is_scalar for y in operands
            )
            if is_sequence or (
                type(x) is not tuple
                and issubclass(type(x), tuple | str | bytes)
                and site.detail not in (operator.eq, operator.ne)
            ):
                self.enter(site)
                raise context.unsupported(f"an operator on a {type(x).__name__}")
        return super().on_operator(site, *operands)

    def on_loop(self, site: Site, *iterator: Any) -> bool:
        self.enter(site)
        # A `for` loop's length shows where its range is made.
        self._trips[site] += not iterator
        if self._trips[site] > _MAX_TRIPS:
            raise context.unsupported("a long loop as one program")
        return False

    def on_identity(self, site: Site, left: Any, right: Any) -> None:
        self.enter(site)
        is_certain = left is right or left is None or right is None
        if not is_certain and (is_stand_in(left) or is_stand_in(right)):
            raise context.unsupported("`is` on an array or a number")

    def on_publish(self, site: Site, *operands: Any) -> None:
        self.enter(site)
        raise context.unsupported(f"an assignment to {getattr(site.detail, 'name', site.detail)}")

    def on_other(self, site: Site) -> None:
        self.enter(site)
        if site.detail not in _PURE_OPCODES:
            raise context.unsupported(f"this statement ({site.detail})")


def _check_writes(traced: tracing.Traced, meaning: Meaning | None, is_on_cpu: bool) -> None:
    written = {v: x.storage for v, x in traced.arrays.items() if v.serial in traced.outputs}
    if len(written) > _MAX_WRITTEN:
        raise context.unsupported("writes to so many arrays as one program")
    for value, storage in written.items():
        # The rest would be written back too, though another thread may be at work on it.
        is_part = storage.is_partly_written and not storage.is_wholly_written
        if is_on_cpu and is_part and (not meaning or meaning.can_write):
            raise context.unsupported("a write to a part of an argument as one program")
        used_later = [
            other
            for other, array in traced.arrays.items()
            if other is not value and array.storage.last_use > storage.first_write
        ]
        # For another library's read-only array, the program itself raises.
        test = _core.may_overlap if meaning else _core.can_write
        if context.decide(context.compute(test, value, *used_later)) is (test is _core.may_overlap):
            raise context.unsupported(
                "a write to an argument that is read-only or overlaps another"
            )


def _check_indices(traced: tracing.Traced) -> None:
    """If an index is bad, the function runs again in Python. The program must leave no trace."""
    fallible = traced.trace.fallible
    if fallible and any(place is not None for place in traced.outputs):
        raise context.unsupported("indexing by an array, beside a write to an argument")
    if fallible and not set(graph.collect(traced.results)).issuperset(fallible):
        raise context.unsupported("indexing whose result is not used")


def _is_whole_temporary(view: Tracer, traced: tracing.Traced) -> bool:
    """Whether it reshapes an array that nothing else shares, and so is as good as a new one."""
    others = [
        x for x in (*traced.leaves, *traced.arrays.values()) if type(x) is Tracer and x is not view
    ]
    return all(x.storage is not view.storage for x in others) and all(
        isinstance(x, views.Regroup | views.Squeeze | views.Unsqueeze | MaybeCopied)
        for x in view.views
    )


def _check_results(traced: tracing.Traced, is_foreign: bool) -> bool:
    """Tells whether the results' order depends on that of the arguments."""
    arguments = set(map(id, traced.arrays.values()))
    new = [x for x in traced.leaves if type(x) is not Number and id(x) not in arguments]
    for x in new:
        if type(x) is not Tracer or (x.views and not _is_whole_temporary(x, traced)):
            raise context.unsupported("a result that is a view or a constant")
        if is_foreign and all(node.op is not Op.INPUT for node in graph.collect([x.read()])):
            raise context.unsupported("a result of NumPy's beside another library's")
        if not (is_foreign or x.ndim or x.is_scalar):
            raise context.unsupported("a result of rank 0 that is no scalar")
    ordered = [x.read() for x in new if x.ndim > 1]
    if ordered and traced.trace.reorders_axes:
        raise context.unsupported("a result that may not be in C order")
    if is_foreign or not ordered:
        return False
    for value in traced.arrays:
        if not _core.follows_c_order(value.example):
            context.decide(context.compute(_core.follows_c_order, value))
            raise context.unsupported("an argument that is not in C order")
    return True


def check_autograd(traced: tracing.Traced, tracked: Collection[int]) -> None:
    """One node of autograd is like the function's own only if it joins all that they would."""
    arrays = [x for x in traced.leaves if type(x) is Tracer]
    floats = [node for node in traced.results if graph.is_inexact(node.dtype)]
    if len(floats) != 1 or any(x is y for x in arrays for y in traced.arrays.values()):
        raise context.unsupported("several results, or an argument, as one node of autograd")
    reached = set(floats)
    for node in reversed(graph.collect(floats)):
        if node in reached:
            reached.update(x for x in node.operands if graph.is_inexact(x.dtype))
    if not {x.attribute.serial for x in reached if x.op is Op.INPUT}.issuperset(tracked):
        raise context.unsupported("a tensor that gets no gradient, in one node of autograd")


def prove(
    invoke: tracing.Invoke,
    structure: _tree.Structure,
    leaves: Sequence[Any],
    record: context.Trace,
    is_on_cpu: bool,
    keeps_identities: bool,
) -> tuple[tracing.Traced, bool]:
    """Also tells whether the arguments must follow C order. Raises where there is no proof.

    With `keeps_identities`, results must be laid out and share memory as the function's own do.
    """
    prover: Any = record.supervisor
    for part in _tree.list_parts(structure):
        if isinstance(part, _tree.Opaque):
            raise context.unsupported(f"an argument of type {part.kind.__name__}")
        if (
            type(part) is tuple
            and part[0] not in (tuple, list, dict)
            and not _is_named_tuple(part[0])
        ):
            raise context.unsupported(f"an argument of type {part[0].__name__}")
        if isinstance(part, _tree.Static):
            prover.reads.admit(part.value, "an argument")
    traced = tracing.trace(invoke, structure, leaves, record)
    if not keeps_identities:
        return traced, False
    with record.activate():
        record.location = None
        if record.has_integer_exponent:
            raise context.unsupported("an integer power whose exponent may be negative")
        if record.numpy_warns:
            raise context.unsupported(
                "a statistic of too few elements, or indexing that picks none"
            )
        _check_indices(traced)
        _check_writes(traced, prover.meaning, is_on_cpu)
        return traced, _check_results(traced, is_foreign=prover.meaning is not None)


def refuse(
    error: Exception, record: context.Trace, leaves: Sequence[Any], reads: Reads
) -> Specialization:
    """Recognises the calls whose proof would fail as this one did."""
    failure = record.failure or error
    # A stand-in raises `TypeError` for another library's form of a method, such as `sum(dim=0)`.
    is_foreign_form = type(failure) is TypeError and bool(
        getattr(record.supervisor, "meaning", None)
    )
    is_lasting = is_foreign_form or isinstance(failure, context.TraceError)
    refused = Specialization(
        None,
        leaves,
        tracing.get_bounds(record),
        record.make_prologue(len(leaves), [], only_decides=True),
        guards=reads.guards,
    )
    reason = (
        failure.describe() if isinstance(failure, context.TraceError) else f"it raises {failure!r}"
    )
    refused.refusal = Refusal(reason, is_lasting)
    record.release()
    return refused
