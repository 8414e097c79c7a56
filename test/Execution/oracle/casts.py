"""Conversions, in exact arithmetic: NumPy's own round twice or are undefined out of range."""

import math
from fractions import Fraction

import numpy as np

from .elements import COMPLEX, FLOATS, array, element_of, join_parts, limits, part_of, widen


def wrap(value, element):
    info = limits(element)
    return (value - info.min) % (1 << info.bits) + info.min


def round_float(value, element):
    """The value of a float type nearest to an int, float or Fraction, with ties to even."""
    if value == 0 or (isinstance(value, float) and not math.isfinite(value)):
        return float(value)
    info = limits(element)
    size = abs(Fraction(value))
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    exponent -= size < Fraction(2) ** exponent
    step = Fraction(2) ** (max(exponent, info.minexp) - info.nmant)
    size = round(size / step) * step
    rounded = math.inf if size > float(info.max) else float(size)
    return -rounded if value < 0 else rounded


def _convert(value, element):
    if element == "i1":
        return value != 0
    if element in FLOATS:
        return round_float(value, element)
    if not isinstance(value, float):
        return wrap(int(value), element)
    info = limits(element)
    return 0 if math.isnan(value) else int(max(info.min, min(info.max, value)))


def cast(x, element):
    if element in COMPLEX:
        im = x.imag if element_of(x) in COMPLEX else np.zeros(x.shape)
        re = x.real if element_of(x) in COMPLEX else x
        return join_parts(*(cast(np.asarray(part), part_of(element)) for part in (re, im)))
    if element_of(x) in COMPLEX:
        return np.asarray(x != 0) if element == "i1" else cast(np.asarray(x.real), element)
    values = (widen(x) if element_of(x) in FLOATS else x).ravel().tolist()
    return array([_convert(value, element) for value in values], element).reshape(x.shape)
