"""The rules for NumPy's functions, which register themselves, and how a stand-in reaches them."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from .._trace import context

Rule = Callable[..., Any]
FUNCTIONS: dict[Any, Rule] = {}
# By the name of a ufunc's method. Each rule takes the ufunc first.
UFUNC_METHODS: dict[str, Rule] = {}


def call_rule(name: str, rule: Rule | None, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    if rule is None:
        raise context.unsupported(name)
    try:
        return rule(*args, **kwargs)
    except TypeError as error:
        try:
            inspect.signature(rule).bind(*args, **kwargs)
        except TypeError as mismatch:
            raise context.unsupported(f"this form of {name} ({mismatch})") from None
        raise error


def call_function(function: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    name = f"{function.__module__.lstrip('_')}.{function.__name__}"
    try:
        return call_rule(name, FUNCTIONS.get(function), args, kwargs)
    except context.TraceError as error:
        return context.current().supervisor.fall_back(error, function, args, kwargs)


def call_ufunc(ufunc: Any, method: str, inputs: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    name = f"{ufunc.__name__}.{method}".removesuffix(".__call__")
    try:
        return call_rule(name, UFUNC_METHODS.get(method), (ufunc, *inputs), kwargs)
    except context.TraceError as error:
        return context.current().supervisor.fall_back(error, getattr(ufunc, method), inputs, kwargs)
