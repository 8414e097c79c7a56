"""Which uses of an object are sure to run no unknown code, and to read no unfilled array."""

import gc
import types
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._function import Function
from .._hooks.follow import find_in_class

INERT = {bool, int, float, complex, str, bytes, types.NoneType, types.EllipsisType, range}
CONTAINERS = {tuple, list, dict}
CONVERTERS = (np.array, np.asanyarray, np.asarray)
_BUILTIN = {np.ndarray, *INERT, *CONTAINERS}
_NUMBER_TYPES = {bool, int, float, complex, *np.sctypeDict.values()}
_SAMPLES: list[Any] = [(), [], {}, {}.values(), {}.items(), reversed([])]
_ITERATORS = {type(iter(sample)) for sample in _SAMPLES}
_SAFE_DESCRIPTORS = (
    *(types.FunctionType, types.MemberDescriptorType, types.MethodDescriptorType),
    *(staticmethod, Function),
)
_MAX_ITEMS = 32


def is_plain(value: Any, is_unfilled: Callable[[Any], bool]) -> bool:
    """Whether NumPy can read all of `value` now, and nothing but NumPy is needed for that."""
    kind = type(value)
    if kind in INERT or (kind is type and value in _NUMBER_TYPES):
        return True
    # A record is a view of its array.
    if kind is np.void:
        return False
    if kind is np.ndarray or (issubclass(kind, np.generic) and kind is value.dtype.type):
        return not value.dtype.hasobject and not is_unfilled(value)
    if kind is slice:
        value = (value.start, value.stop, value.step)
    elif kind not in (tuple, list):
        return issubclass(kind, np.dtype)
    return len(value) <= _MAX_ITEMS and all(is_plain(x, is_unfilled) for x in value)


def walks_containers(iterator: Any) -> bool:
    """Whether it only hands out what some tuples, lists or dicts hold."""
    kind = type(iterator)
    if kind in (zip, enumerate):
        # The first of what `zip` holds is the tuple of its iterators.
        held = next(x for x in gc.get_referents(iterator) if type(x) is not int)
        return all(map(walks_containers, held if kind is zip else [held]))
    return kind in _ITERATORS


def is_view(array: Any, key: Any) -> bool:
    """Whether `array[key]` is a view, by a key that is made of Python's ints."""
    items = key if type(key) is tuple else (key,)
    integers = 0
    for item in items:
        if type(item) is int:
            integers += 1
        elif type(item) is slice:
            if not {type(item.start), type(item.stop), type(item.step)} <= {int, types.NoneType}:
                return False
        elif item is not None and item is not ...:
            return False
    return integers < array.ndim or integers < len(items)


def has_plain_attribute(owner: Any, name: str) -> bool:
    """Whether reading the attribute is a look-up and no more."""
    kind = type(owner)
    if kind is np.ndarray or kind is np.ufunc or kind in CONTAINERS:
        return True
    if kind is types.ModuleType or kind is types.SimpleNamespace:
        return name in owner.__dict__
    if find_in_class(kind, "__getattribute__") is not object.__getattribute__:
        return False
    found = find_in_class(kind, name, kind)
    if found is kind:
        return find_in_class(kind, "__getattr__") is None
    return isinstance(found, _SAFE_DESCRIPTORS) or find_in_class(type(found), "__get__") is None


def read_conversion(
    callee: Any, args: Sequence[Any], kwargs: dict[str, Any]
) -> tuple[Any, np.dtype[Any]] | None:
    """The array and the dtype of `np.asarray(x, dtype)`, or of a call that means the same."""
    if type(callee) is not types.BuiltinFunctionType or callee not in CONVERTERS:
        return None
    named = dict(zip(("a", "dtype"), args, strict=False)) | kwargs
    array, dtype, order = named.pop("a", None), named.pop("dtype", None), named.pop("order", None)
    if len(args) > 2 or type(array) is not np.ndarray or array.dtype.hasobject:
        return None
    may_share = named.pop("copy", True if callee is np.array else None) is None
    is_ordered = order is None or (
        type(order) is str and order in "cC" and array.flags.c_contiguous
    )
    if named or not may_share or not is_ordered:
        return None
    if (
        dtype is None
        or (type(dtype) is type and dtype in _NUMBER_TYPES)
        or (type(dtype) is str and dtype in np.sctypeDict)
        or isinstance(dtype, np.dtype)
    ):
        return array, array.dtype if dtype is None else np.dtype(dtype)
    return None


def is_harmless_call(callee: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> bool:
    """For the calls that are so only with some arguments."""
    if conversion := read_conversion(callee, args, kwargs):
        return bool(conversion[0].dtype == conversion[1])
    if reshape := read_reshape(callee, args, kwargs):
        return _is_view(callee, *reshape)
    if kwargs:
        return False
    if callee is np.ascontiguousarray:
        return len(args) == 1 and type(args[0]) is np.ndarray and args[0].flags.c_contiguous
    if callee is isinstance and len(args) == 2:
        classes = args[1] if type(args[1]) is tuple else args[1:]
        return all(type(x) is type for x in classes) and type(args[0]) in _BUILTIN
    if callee is zip or callee is enumerate or callee is tuple or callee is list:
        return all(type(x) in CONTAINERS for x in args)
    return False


def _is_view(callee: Any, array: Any, shape: tuple[int, ...]) -> bool:
    if array.flags.c_contiguous or callee.__name__ == "ravel":
        return bool(array.flags.c_contiguous)
    try:
        np.reshape(array, shape, copy=False)
    except ValueError:
        return False
    return True


def read_reshape(
    callee: Any, args: Sequence[Any], kwargs: dict[str, Any]
) -> tuple[Any, tuple[int, ...]] | None:
    """The array and the new shape of a reshape or a ravel in C order."""
    if type(callee) is types.BuiltinFunctionType and callee.__name__ in ("ravel", "reshape"):
        args = (callee.__self__, *args)
    elif callee is not np.ravel and callee is not np.reshape:
        return None
    orders = list(kwargs.values())
    if callee.__name__ == "ravel":
        args, orders = args[:1], [*args[1:], *orders]
    if kwargs.keys() - {"order"} or len(orders) > 1:
        return None
    if any(type(order) is not str or order != "C" for order in orders):
        return None
    sizes = args[1] if len(args) == 2 and type(args[1]) in (tuple, list) else args[1:]
    if not args or type(args[0]) is not np.ndarray or any(type(size) is not int for size in sizes):
        return None
    return args[0], (-1,) if callee.__name__ == "ravel" else tuple(sizes)


def is_stackable(items: Any) -> bool:
    """Whether `np.array` of these is their `np.stack`."""
    return (
        type(items) in (list, tuple)
        and len(items) > 0
        and all(
            type(x) is np.ndarray and x.ndim and x.shape == items[0].shape and x.flags.c_contiguous
            for x in items
        )
    )


def may_overtake(target: Any, source: Any) -> bool:
    """NumPy copies into a vector with no buffer, so it may read what it has just written."""
    return bool(
        target.ndim == 1
        and source.ndim
        and target.strides[0] != source.strides[-1]
        and target.strides[0] * source.strides[-1] >= 0
        and np.may_share_memory(target, source)
    )
