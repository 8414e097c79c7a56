"""What each of NumPy's callables does with the memory of its arguments.

Anything that is not listed is taken to read and write whatever it can reach.
"""

import enum
import math
import operator
import sys
import types
from collections.abc import Sequence
from typing import Any

import numpy as np

# They register their rules.
from . import calculus, dispatch, functions, indexing, joining, shaping, statistics  # noqa: F401


class Effect(enum.Enum):
    # cwise has a rule for it, in which a number is an operand.
    ELEMENTWISE = enum.auto()
    # cwise has a rule for it, in which a number is an option, such as an axis.
    COMPILED = enum.auto()
    # cwise has a rule for it, in which a number is an operand that may decide the shape.
    MOVES = enum.auto()
    # It looks at no element of an array.
    METADATA = enum.auto()
    # It reads its arguments, and writes nothing unless it is given `out`.
    READS = enum.auto()
    UNKNOWN = enum.auto()


_METADATA = (
    *(np.atleast_1d, np.atleast_2d, np.atleast_3d, np.broadcast_to, np.empty_like, np.expand_dims),
    *(np.flip, np.imag, np.iscomplexobj, np.matrix_transpose, np.moveaxis, np.ndim, np.real),
    *(np.result_type, np.shape, np.size, np.squeeze, np.swapaxes, np.transpose, len, type),
    *(np.broadcast_arrays, np.can_cast, np.fliplr, np.flipud, np.isscalar, np.iterable),
    *(np.may_share_memory, np.shares_memory, np.split, np.array_split),
)
# By how many arguments each takes by position before one through which it might write.
_READERS_BY_COUNT: dict[int, tuple[Any, ...]] = {
    1: tuple(np.sctypeDict.values()),
    2: (
        *(np.argmax, np.argmin, np.column_stack, np.concatenate, np.dot, np.hstack),
        *(np.median, np.outer, np.stack, np.tile, np.vstack),
    ),
    3: (
        *(np.arange, np.array, np.asanyarray, np.asarray, np.ascontiguousarray, np.average),
        *(np.bincount, np.convolve, np.cross, np.cumprod, np.cumsum, np.dtype, np.empty, np.finfo),
        *(np.fft.fft, np.fft.ifft, np.fft.irfft, np.fft.rfft, np.full, np.hanning, np.interp),
        *(np.linalg.norm, np.linspace, np.ones, np.pad, np.percentile, np.prod, np.quantile),
        *(np.ravel, np.repeat, np.reshape, np.roll, np.sort, np.take, np.zeros),
    ),
    8: (
        *(np.einsum, np.meshgrid, bool, complex, float, int, max, min, pow, range, round),
        *filter(callable, vars(math).values()),
    ),
}
_READERS = {x: count for count, readers in _READERS_BY_COUNT.items() for x in readers}
_EFFECTS: dict[Any, Effect] = {
    **dict.fromkeys(_READERS, Effect.READS),
    **dict.fromkeys(
        dispatch.FUNCTIONS.keys() - {operator.getitem, operator.setitem}, Effect.COMPILED
    ),
    **dict.fromkeys((*joining.RULES, np.bincount, np.gradient, np.tril, np.triu), Effect.MOVES),
    **dict.fromkeys((np.clip, np.where), Effect.ELEMENTWISE),
    **dict.fromkeys((np.ravel, np.reshape), Effect.READS),
    **dict.fromkeys(_METADATA, Effect.METADATA),
}
_METHOD_EFFECTS = {
    **dict.fromkeys(("all", "any", "astype", "copy", "flatten", "max", "mean"), Effect.COMPILED),
    **dict.fromkeys(("min", "round", "std", "sum", "var"), Effect.COMPILED),
    **dict.fromkeys(
        ("argmax", "argmin", "cumprod", "cumsum", "dot", "prod", "take"), Effect.COMPILED
    ),
    **dict.fromkeys(("conj", "conjugate"), Effect.COMPILED),
    "repeat": Effect.MOVES,
    **dict.fromkeys(
        ("squeeze", "swapaxes", "transpose", "view", "__array_namespace__"), Effect.METADATA
    ),
    **dict.fromkeys(("item", "ravel", "reshape", "tolist"), Effect.READS),
    "clip": Effect.ELEMENTWISE,
}
# Hashing one of these runs no code of the user's.
_KINDS = (types.BuiltinFunctionType, types.FunctionType, type(np.sum), type)


def register_elementwise(function: Any) -> None:
    """For one of cwise's own functions."""
    _EFFECTS[function] = Effect.ELEMENTWISE


def is_ours(callee: Any) -> bool:
    return type(callee) is types.FunctionType and _EFFECTS.get(callee) is Effect.ELEMENTWISE


def is_library_ufunc(callee: Any) -> bool:
    """Unlike one from `np.frompyfunc`, which runs Python."""
    modules = (np, sys.modules.get("scipy.special"))
    return type(callee) is np.ufunc and any(
        getattr(module, callee.__name__, None) is callee for module in modules
    )


def get_effect(callee: Any, positional_count: int) -> Effect:
    kind = type(callee)
    if kind is np.ufunc:
        return Effect.ELEMENTWISE
    if kind not in _KINDS:
        return Effect.UNKNOWN
    if kind is types.BuiltinFunctionType:
        if type(callee.__self__) is np.ndarray:
            return _METHOD_EFFECTS.get(callee.__name__, Effect.UNKNOWN)
        if type(callee.__self__) is np.ufunc:
            return Effect.COMPILED
    effect = _EFFECTS.get(callee, Effect.UNKNOWN)
    return (
        Effect.UNKNOWN if effect is Effect.READS and positional_count > _READERS[callee] else effect
    )


def only_reads(callee: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> bool:
    """For a callee that has an effect other than UNKNOWN."""
    if type(callee) is np.ufunc:
        count = callee.nin if is_library_ufunc(callee) else -1
    else:
        count = (
            -1
            if type(getattr(callee, "__self__", None)) is np.ndarray
            else _READERS.get(callee, -1)
        )
    return len(args) <= count and "out" not in kwargs


def get_name(callee: Any) -> str:
    """As a message names it."""
    name = getattr(callee, "__qualname__", None) or getattr(callee, "__name__", None)
    module = getattr(callee, "__module__", None)
    if not isinstance(name, str):
        return f"a call of a {type(callee).__name__}"
    return f"{module}.{name}" if isinstance(module, str) and module != "builtins" else name
