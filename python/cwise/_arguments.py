"""A call's arguments as a hashable structure and a list of leaves: its arrays and numbers."""

import dataclasses
import enum
import inspect
import types
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from . import _core, _interop, _targets, _tree
from ._function import Function
from ._numpy.number import is_stand_in
from ._numpy.tracer import is_plain_array
from ._trace.graph import NUMBERS


class Role(enum.Enum):
    # A user's function, which must do exactly what it does without cwise.
    FUNCTION = enum.auto()
    # It always runs on stand-ins, and with it the function that it is derived from.
    DERIVATIVE = enum.auto()
    # cwise's own code, which needs no proof.
    RULE = enum.auto()


@dataclasses.dataclass(frozen=True)
class Options:
    role: Role
    target: str = _targets.DEFAULT
    is_strict: bool = False
    static_names: frozenset[str] = frozenset()
    static_positions: frozenset[int] = frozenset()
    # Whether `out=` is the function's own parameter.
    has_out: bool = False
    # If the function is one of NumPy's or cwise's own.
    standard_name: str | None = None


def read_options(
    function: Any, target: str, static_argnames: str | Iterable[str], is_strict: bool
) -> Options:
    names = frozenset([static_argnames] if isinstance(static_argnames, str) else static_argnames)
    options = Options(Role.FUNCTION, _targets.check(target), is_strict, names)
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:
        return options
    known = {parameter.name for parameter in parameters}
    takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters)
    if names - known and not takes_any:
        raise ValueError(f"static_argnames has {sorted(names - known)}, which are no parameters")
    positions = frozenset(
        place
        for place, p in enumerate(parameters)
        if p.name in names and p.kind <= p.POSITIONAL_OR_KEYWORD
    )
    has_out = "out" in known or takes_any
    return dataclasses.replace(options, static_positions=positions, has_out=has_out)


# Values that cannot change, or that are code. They are part of the structure.
_STATIC = {
    *(types.NoneType, types.EllipsisType, bool, str, bytes, type, types.ModuleType),
    *(types.FunctionType, types.BuiltinFunctionType, np.ufunc, type(np.sum)),
}
_USUAL_LEAVES = {np.ndarray, *NUMBERS}


def is_dask(value: Any) -> bool:
    return _interop.is_instance(value, "dask.array", "Array")


def _is_array(value: Any) -> bool:
    if is_stand_in(value):
        value.check_trace()
    return is_plain_array(value) or _interop.is_foreign(value) or is_dask(value)


def _is_leaf(value: Any) -> bool:
    return type(value) in _USUAL_LEAVES or _is_array(value)


def _is_opaque(value: Any) -> bool:
    kind = type(value)
    if kind in _STATIC or issubclass(kind, np.dtype | Function):
        return False
    return not (_is_leaf(value) or _tree.is_container(value))


def _is_opaque_or_long(value: Any) -> bool:
    if _tree.is_container(value):
        return len(value) > _core.MAX_ITEMS
    return type(value) is np.memmap or _is_opaque(value)


def flatten(
    options: Options, args: Sequence[Any], kwargs: dict[str, Any], keeps_objects: bool = False
) -> tuple[_tree.Structure, list[Any]]:
    """Of any other object only the class is noted, unless it `keeps_objects` as they are."""
    if not kwargs and not options.static_positions and all(type(x) in _USUAL_LEAVES for x in args):
        return _tree.get_flat_structure(len(args)), list(args)
    leaves: list[Any] = []
    is_opaque = _is_opaque_or_long if options.role is Role.FUNCTION else _is_opaque

    def flatten_one(value: Any, is_static: bool) -> _tree.Structure:
        def is_leaf(x: Any) -> bool:
            return _is_leaf(x) and not (is_static and isinstance(x, (*NUMBERS, np.generic)))

        return _tree.flatten(value, leaves, is_leaf, None if keeps_objects else is_opaque)

    positional = [flatten_one(x, at in options.static_positions) for at, x in enumerate(args)]
    named = [flatten_one(x, name in options.static_names) for name, x in kwargs.items()]
    parts = (tuple, (), tuple(positional)), (dict, tuple(map(_tree.Static, kwargs)), tuple(named))
    return (tuple, (), parts), leaves
