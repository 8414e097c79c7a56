"""Functions in plain NumPy that do what another does, with steps that cwise compiles.

They run on stand-ins and on real arrays alike.
"""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np


def assign(array: Any, value: Any) -> None:
    array[...] = value


def add_up(arrays: Sequence[Any]) -> Any:
    total: Any = 0
    for array in arrays:
        # As in `sum`, no variable names the total while it is added to, so NumPy may reuse it.
        total = (total, total := None)[0] + array
    return total


def bincount(x: Any, /, weights: Any = None, minlength: int = 0) -> Any:
    return np.bincount(x, weights, max(int(x.max()) + 1, minlength))


def softmax(x: Any, axis: Any = None) -> Any:
    powers = np.exp(x - np.max(x, axis, keepdims=True))
    return powers / np.sum(powers, axis, keepdims=True)


def logsumexp(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    """The largest terms are counted apart, so that the small ones keep their digits."""
    top = np.max(a, axis, keepdims=True)
    is_top = a == top
    count = np.sum(is_top, axis, dtype=a.dtype, keepdims=keepdims)
    rest = np.sum(np.where(is_top, 0, np.exp(a - top)), axis, keepdims=keepdims)
    result = np.log1p(rest / count) + np.log(count) + np.reshape(top, np.shape(count))
    # SciPy drops the axes by a view, whose memory no operator then reuses.
    return result if keepdims else result[()]


def find_for_scipy(
    callee: Any, args: Sequence[Any], kwargs: dict[str, Any]
) -> Callable[..., Any] | None:
    special = sys.modules.get("scipy.special")
    for ours, options in ((softmax, {"axis"}), (logsumexp, {"axis", "keepdims"})):
        if callee is getattr(special, ours.__name__, ours) and 1 <= len(args) <= 2:
            array = args[0]
            is_usual = (
                array.__class__ is np.ndarray
                and array.ndim > 0
                and array.dtype in (np.float32, np.float64)
            )
            return ours if is_usual and kwargs.keys() <= options else None  # type: ignore[return-value]
    return None
