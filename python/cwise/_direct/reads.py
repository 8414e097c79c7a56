"""What a function reads besides its arguments, and the guards that notice a change."""

import abc
import functools
import math
import sys
import types
from typing import Any

import numpy as np

from .. import _core
from .._function import Function
from .._hooks import follow
from .._numpy import creation
from .._trace import context
from .._trace.graph import NUMBERS
from .tracing import make_stand_in

# By the identity of a dict, cell or function, and a key in it.
Snapshot = dict[tuple[int, Any], Any]
_UNCHANGING = (
    *(types.NoneType, types.EllipsisType, bool, *NUMBERS, str, bytes),
    # What these hold is read, and guarded, only when it is used.
    *(types.ModuleType, types.SimpleNamespace, types.FunctionType, functools.partial),
    *(np.ufunc, type(np.sum), type),
)
_SCALARS = {x for x in np.sctypeDict.values() if issubclass(x, np.number)}
_CONSTANT_MODULES = (vars(np), vars(math))


def _is_type_hint(value: Any) -> bool:
    """A nested function's annotations are evaluated each time that it is defined."""
    kind = type(value)
    if kind is abc.ABCMeta:
        return value.__module__ == "collections.abc"  # type: ignore[no-any-return]
    return kind in (types.GenericAlias, types.UnionType) or kind.__module__ == "typing"


def is_unchanging(value: Any) -> bool:
    kind = type(value)
    if kind is tuple:
        return all(map(is_unchanging, value))
    if kind is types.BuiltinFunctionType:
        return isinstance(value.__self__, types.ModuleType | None)
    is_known = kind in _UNCHANGING or kind in _SCALARS or issubclass(kind, np.dtype | Function)
    return is_known or any(value is grid for grid in creation.GRIDS) or _is_type_hint(value)


class _Globals(dict[str, Any]):
    """Takes the place of a function's globals, so that each read is seen."""

    def __init__(self, reads: "Reads", function: Any) -> None:
        self._reads, self._function = reads, function

    def __missing__(self, name: str) -> Any:
        # C code that imports a module looks this up, though the function does not name it.
        if name == "__builtins__" and name not in sys._getframe(1).f_code.co_names:
            return self._function.__builtins__
        for holder in (self._function.__globals__, self._function.__builtins__):
            if (value := self._reads.read(holder, name, name)) is not _core.ABSENT:
                return value
        raise KeyError(name)


class Reads:
    def __init__(self, lifts_numbers: bool, snapshot: Snapshot | None = None) -> None:
        """With `lifts_numbers`, a number is read on each call, and so may change at no cost.

        A trace that is given another's snapshot finds all as that one did.
        """
        self.lifts_numbers = lifts_numbers
        self.snapshot: Snapshot = dict(snapshot or {})
        self.guards: list[_core.Guard] = []

    def _fetch(self, holder: Any, key: Any) -> Any:
        """Guards by identity, and admits anything."""
        if (id(holder), key) not in self.snapshot:
            value = self.snapshot[id(holder), key] = _core.read(holder, key)
            self.guards.append(_core.Guard(holder, key, value, is_class=False))
        return self.snapshot[id(holder), key]

    def read(self, holder: Any, key: Any, name: str) -> Any:
        if (id(holder), key) in self.snapshot:
            return self.snapshot[id(holder), key]
        value = _core.read(holder, key)
        is_number = type(value) in NUMBERS or type(value) in _SCALARS
        if is_number and self.lifts_numbers and all(holder is not x for x in _CONSTANT_MODULES):
            self.guards.append(_core.Guard(holder, key, type(value), is_class=True))
            place = context.current().add(holder, varies=True)
            stand_in = self.snapshot[id(holder), key] = make_stand_in(
                context.compute(_core.read, place, key)
            )
            return stand_in
        if value is _core.ABSENT or type(value) is tuple or is_unchanging(value):
            return self.admit(self._fetch(holder, key), name)
        self.guards.append(_core.Guard(holder, key, type(value), is_class=True))
        return self.admit(value, name)

    def admit(self, value: Any, name: str) -> Any:
        if value is not _core.ABSENT and not is_unchanging(value):
            raise context.unsupported(f"a use of {name}, a {type(value).__name__} that may change")
        return value

    def guard_function(self, function: types.FunctionType) -> None:
        for key in (None, "__defaults__", "__kwdefaults__"):
            self._fetch(function, key)

    def make_twin(self, function: Any) -> Any:
        """A rewritten copy of `function` that reads everything through this."""
        if type(function.__globals__) is _Globals:
            return follow.make_twin(function)
        code = follow.get_rewritten(self._fetch(function, None))
        if code is None:
            return None
        cells = []
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            value = self.read(cell, None, name)
            cells.append(types.CellType() if value is _core.ABSENT else types.CellType(value))
        twin = types.FunctionType(code, _Globals(self, function), closure=tuple(cells))
        # A call that needed no defaults will not need those that are set later.
        if function.__defaults__:
            twin.__defaults__ = self.admit(self._fetch(function, "__defaults__"), "a default")
        if function.__kwdefaults__:
            defaults = self._fetch(function, "__kwdefaults__")
            twin.__kwdefaults__ = {x: self.admit(self._fetch(defaults, x), x) for x in defaults}
        return twin
