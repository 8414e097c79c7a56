"""Calls that a tape cannot take as they are, as others that do the same."""

import functools
import types
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .. import _core
from .._hooks import follow
from .._numpy import equivalents
from . import inspection


def _copy_reshaped(array: Any, shape: Any) -> Any:
    return array.reshape(shape).copy()


@functools.lru_cache(maxsize=1024)
def with_slices(function: Any, bounds: tuple[Any, ...]) -> Callable[..., Any]:
    """`function`, for a key whose slices have these bounds. None stands for any other item."""

    def index(array: Any, others: Sequence[Any], *value: Any) -> Any:
        left = iter(others)
        return function(array, tuple(slice(*x) if x else next(left) for x in bounds), *value)

    return index


@functools.cache
def get_method(name: str) -> Callable[..., Any]:
    return lambda array, /, *args, **kwargs: getattr(array, name)(*args, **kwargs)


def find_movement(callee: Any, args: Sequence[Any], kwargs: dict[str, Any], takes_all: bool) -> Any:
    """A function and its arguments that do the same, for a call that may copy."""
    if type(callee) not in (types.BuiltinFunctionType, type(np.sum)):
        return None
    is_conversion = callee in inspection.CONVERTERS and len(args) == 1 and not kwargs
    if is_conversion and inspection.is_stackable(args[0]):
        return np.stack, args
    reshape = inspection.read_reshape(callee, args, kwargs)
    return (_copy_reshaped, reshape) if reshape and takes_all else None


def find_equivalent(
    callee: Any, args: Sequence[Any], kwargs: dict[str, Any], takes_all: bool
) -> Any:
    """A rewritten function that does the same with steps that can be put off."""
    first = args[0] if args and type(args[0]) is np.ndarray and args[0].size else None
    if first is not None and (takes_all or _core.is_large((first,))):
        if equal := equivalents.find_for_scipy(callee, args, kwargs):
            return follow.make_twin(equal)
        # Its length depends on the elements, so the rule needs a minlength that is the length.
        least = kwargs.get("minlength", 0)
        is_valid = first.dtype.kind in "iu" and type(least) is int and least >= 0
        if callee is np.bincount and takes_all and len(args) < 3 and is_valid:
            return follow.make_twin(equivalents.bincount)
    if kwargs or type(callee) is not types.BuiltinFunctionType:
        return None
    if callee is sum and len(args) == 1 and type(args[0]) in (list, tuple):
        is_of_arrays = all(type(x) is np.ndarray for x in args[0])
        return follow.make_twin(equivalents.add_up) if is_of_arrays else None
    if type(owner := callee.__self__) is np.ndarray and callee.__name__ == "fill":
        is_number = len(args) == 1 and type(args[0]) in (int, float)
        twin = (
            is_number
            and np.issubdtype(owner.dtype, np.inexact)
            and follow.make_twin(equivalents.assign)
        )
        return functools.partial(twin, owner) if twin else None
    return None
