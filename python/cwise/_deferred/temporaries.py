"""An operator of NumPy's may put its result into an operand that nothing else refers to.

The result then has that operand's order of axes, which matters where the operands' orders differ.
"""

import functools
import types
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .. import _core

# NumPy reuses only large arrays. This many elements of any type are enough.
_LARGE = 2**18
_NUMBERS = "biufc"


@functools.lru_cache(maxsize=256)
def _try_numpy(
    function: Callable[..., Any],
    size: int,
    dtypes: tuple[np.dtype[Any], ...],
    are_temporary: tuple[bool, ...],
) -> int | None:
    """The place of the operand that NumPy reuses in a trial."""
    identities, kept = [], []

    def make(place: int) -> Any:
        array = np.ones(size, dtypes[place])
        identities.append(id(array))
        if not are_temporary[place]:
            kept.append(array)
        return array

    try:
        result = id(function(make(0), make(1)))
    except TypeError:
        return None
    return identities.index(result) if result in identities else None


def find_reused(
    function: Callable[..., Any], operands: Sequence[Any], are_unshared: Sequence[bool]
) -> Any:
    """The operand whose order the result takes by reuse, or None.

    `are_unshared` tells which operands nothing but the frame's stack refers to.
    """
    if tuple(map(type, operands)) != (np.ndarray, np.ndarray):
        return None
    x, y = operands
    is_in_c_order = _core.follows_c_order(x) and _core.follows_c_order(y)
    if is_in_c_order or x.shape != y.shape or x.strides == y.strides:
        return None
    if x.dtype.kind not in _NUMBERS or y.dtype.kind not in _NUMBERS:
        return None
    are_temporary = tuple(
        is_unshared and operand.flags.owndata and operand.flags.writeable
        for operand, is_unshared in zip(operands, are_unshared, strict=True)
    )
    place = _try_numpy(function, min(x.size, _LARGE), (x.dtype, y.dtype), are_temporary)
    return None if place is None else operands[place]


def keep_shared(callee: Any) -> Any:
    """For `array.__add__` and the like, an equal callable that reuses no temporary; else None.

    Python's own call of such a method adds a reference to the array. Rewritten code binds the
    method first, and the bound method would hold the only one.
    """
    if type(callee) is not types.MethodWrapperType or type(callee.__self__) is not np.ndarray:
        return None
    return functools.partial(getattr(np.ndarray, callee.__name__), callee.__self__)
