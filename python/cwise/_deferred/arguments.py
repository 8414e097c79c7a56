"""The arguments of a step: which are operands, and whether they are worth putting off."""

import operator
import types
from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import _core, _tree
from .._hooks.sites import Site
from .._numpy.catalog import Effect
from .._trace.graph import NUMBERS

_POWERS = {operator.pow, operator.ipow, np.power}
# NumPy computes these powers in other ways, and cwise more cheaply.
_SPECIAL_EXPONENTS = (2, 3, 0.5, 1, -1)
_OPTIONS = {bool, *NUMBERS, str, types.NoneType, types.EllipsisType, type}


def _is_operand(value: Any) -> bool:
    """Raises TypeError for what is neither an operand nor an option."""
    kind = type(value)
    if kind is np.ndarray or (issubclass(kind, np.generic) and kind is value.dtype.type):
        return True
    if kind in _OPTIONS or issubclass(kind, np.dtype):
        return False
    raise TypeError(f"an operand is a {kind.__name__}")


def _is_operand_or_number(value: Any) -> bool:
    return type(value) in NUMBERS or _is_operand(value)


def holds_array(value: Any) -> bool:
    if type(value) in (tuple, list):
        return any(map(holds_array, value))
    return hasattr(type(value), "__array__") and getattr(value, "ndim", 1) > 0


def view_memory_maps(operands: Sequence[Any]) -> tuple[Any, ...]:
    """A ufunc gives plain arrays for these too."""
    return tuple([np.asarray(x) if type(x) is np.memmap else x for x in operands])


def are_large(function: Any, arrays: Sequence[Any], effect: Effect) -> bool:
    """Only the operands of an elementwise step or an outer product are broadcast together."""
    if len(arrays) == 2 and getattr(function, "__name__", None) == "outer":
        return _core.is_large((arrays[0][..., *[None] * arrays[1].ndim], arrays[1]))
    if effect is Effect.ELEMENTWISE or len(arrays) == 1:
        return _core.is_large(tuple(arrays))
    return any(_core.is_large((array,)) for array in arrays)


def split(
    site: Site, function: Any, values: Sequence[Any], effect: Effect
) -> tuple[tuple[_tree.Structure, ...], list[Any]]:
    """Parts the operands from the constants, for each of which a program is compiled."""
    items: list[_tree.Structure] = []
    operands: list[Any] = []
    for place, value in enumerate(values):
        kind = type(value)
        if kind is np.ndarray or (
            effect is Effect.ELEMENTWISE
            and (kind in NUMBERS and id(value) not in site.literals)
            and not (place == 1 and function in _POWERS and value in _SPECIAL_EXPONENTS)
        ):
            items.append(None)
            operands.append(value)
        else:
            items.append(
                _tree.flatten(
                    value,
                    operands,
                    _is_operand_or_number if effect is Effect.MOVES else _is_operand,
                )
            )
    return tuple(items), operands
