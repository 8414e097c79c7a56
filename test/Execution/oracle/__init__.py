"""What each op must compute, from NumPy, Python's integers and fractions, and mpmath."""

from .ops import (
    BINARY,
    TRANSCENDENTAL,
    UNARY,
    evaluate,
    is_bounded,
    nearest,
    ops_taking,
    result_element,
)
from .transcendental import Truth

__all__ = [
    "BINARY",
    "TRANSCENDENTAL",
    "UNARY",
    "Truth",
    "evaluate",
    "is_bounded",
    "nearest",
    "ops_taking",
    "result_element",
]
