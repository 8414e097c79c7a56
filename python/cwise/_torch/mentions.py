"""Which library a function is written for, by the names in its code and in that of its helpers."""

import dis
import functools
import types
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from .. import _core
from .._hooks import follow
from .._numpy import dispatch
from . import bridge


def _get_package(value: Any) -> str:
    is_module = isinstance(value, types.ModuleType)
    name = value.__name__ if is_module else getattr(value, "__module__", None)
    return name.partition(".")[0] if isinstance(name, str) else ""


def _list_codes(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _list_codes(constant)


def _list_named(function: types.FunctionType) -> Iterator[Any]:
    """The globals and free variables that it loads, and what it takes from modules among them."""
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    for code in _list_codes(function.__code__):
        value = None
        for step in dis.get_instructions(code):
            if step.opname == "LOAD_GLOBAL":
                value = function.__globals__.get(step.argval)
            elif step.opname == "LOAD_DEREF" and step.argval in cells:
                value = _core.read(cells[step.argval], None)
            elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and type(value) is types.ModuleType:
                value = vars(value).get(step.argval)
            elif step.opname != "EXTENDED_ARG":
                value = None
            yield value


def _list_parts(value: Any) -> Iterable[Any]:
    """What may run when `value` is called."""
    if isinstance(value, _core.Dispatcher):
        return [getattr(value, "__wrapped__", None)]
    if type(value) is types.FunctionType:
        return _list_named(value) if follow.is_followed(value) else ()
    if type(value) is types.MethodType:
        return value.__func__, value.__self__
    if isinstance(value, functools.partial):
        return value.func, *value.args
    if bridge.is_module(value):
        methods = (x for kind in type(value).__mro__ for x in vars(kind).items())
        return *value.children(), *(x for name, x in methods if name != "__init__")
    return [follow.find_in_class(type(value), "__call__")] if callable(value) else ()


def _is_numpys(value: Any) -> bool:
    """Whether it is a function of NumPy's, SciPy's or cwise's that cwise would give a tensor."""
    if isinstance(value, np.ufunc) or any(value is x for x in dispatch.FUNCTIONS):
        return True
    return type(value) is types.FunctionType and value.__module__ == "cwise"


def find_libraries(roots: Iterable[Any]) -> set[str]:
    """Those of "numpy" and "torch" that are mentioned."""
    seen: dict[int, Any] = {}
    pending, found = list(roots), set()
    while pending:
        if id(value := pending.pop()) in seen or not (callable(value) or _get_package(value)):
            continue
        seen[id(value)] = value
        if _is_numpys(value):
            found.add("numpy")
        elif bridge.is_module(value) or _get_package(value) == "torch":
            found.add("torch")
        pending += _list_parts(value)
    return found
