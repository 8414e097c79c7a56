"""An operator of NumPy's may put its result into an operand that nothing else refers to.

The result then has that operand's order of axes, which matters where the operands' orders differ.
"""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .steps import Outcome

# NumPy reuses only large arrays. This many elements of any type are enough.
_LARGE = 2**18


@functools.lru_cache(maxsize=256)
def _find_reused(
    function: Callable[..., Any],
    size: int,
    dtypes: tuple[np.dtype[Any], ...],
    are_temporary: tuple[bool, ...],
) -> int | None:
    """The place of the operand that NumPy reuses, as a trial shows."""
    identities, kept = [], []

    def make(place: int) -> Any:
        array = np.ones(size, dtypes[place])
        identities.append(id(array))
        if not are_temporary[place]:
            kept.append(array)
        return array

    result = id(function(make(0), make(1)))
    return identities.index(result) if result in identities else None


def keep_reused_order(
    outcome: Outcome,
    function: Callable[..., Any],
    operands: Sequence[Any],
    are_unshared: Sequence[bool],
) -> Outcome:
    if not outcome.is_reordered or len(operands) != 2 or not any(are_unshared):
        return outcome
    [layout] = outcome.results
    if any(type(x) is not np.ndarray or x.shape != layout.shape for x in operands):
        return outcome
    are_temporary = tuple(
        is_unshared and x.flags.owndata and x.flags.writeable
        for x, is_unshared in zip(operands, are_unshared, strict=True)
    )
    dtypes = tuple(x.dtype for x in operands)
    place = _find_reused(function, min(operands[0].size, _LARGE), dtypes, are_temporary)
    if place is None:
        return outcome
    return dataclasses.replace(outcome, results=(layout._replace(strides=operands[place].strides),))
