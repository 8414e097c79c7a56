"""The functions to which the Array API standard gives another meaning than NumPy does."""

import functools
import math
from typing import Any

import numpy as np

from .._trace import graph
from .._trace.graph import Node, select
from . import composed
from .tracer import as_tracer, call_ufunc


def clip(x: Any, /, min: Any = None, max: Any = None) -> Any:
    """Keeps the dtype of x."""
    array = as_tracer(x)
    return np.clip(array, min, max).astype(array.dtype)


def nextafter(x: Any, y: Any, /, **options: Any) -> Any:
    """Steps in the dtype of x, and from one zero to the other in float16 too."""
    if all(isinstance(a, np.ndarray | np.generic) for a in (x, y)) and "dtype" not in options:
        x, y = as_tracer(x), as_tracer(y)
        if graph.is_float(x.dtype) and x.dtype != y.dtype:
            y = np.where(y > x, math.inf, np.where(y < x, -math.inf, y)).astype(x.dtype)
    rule = functools.partial(graph.apply, "nextafter")
    return call_ufunc(np.nextafter, (x, y), rule=rule, **options)


def _power(x: Node, y: Node) -> Node:
    if x.is_complex:
        return graph.apply("pow", x, y)
    if not y.shape and graph.is_float(x.dtype):
        # NumPy may take the square root, which differs from the power at -inf and -0.
        x = select(y.equals(0.5), select(x.equals(-math.inf), math.inf, x + 0), x)
    return composed.power(x, y)


def pow(x: Any, y: Any, /, **options: Any) -> Any:
    """Has C's special values for every exponent."""
    return call_ufunc(np.power, (x, y), rule=_power, **options)
