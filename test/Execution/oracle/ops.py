"""The elementwise ops: which types each takes, and its value on operands that broadcast."""

import numpy as np

from . import casts, complex_numbers, floats, functions, integers, transcendental
from .elements import COMPLEX, ELEMENTS, FLOATS, INTS, NUMBERS, element_of, part_of, signless, widen
from .shapes import broadcast_shape


def _rows(*groups):
    return {name: elements for names, elements in groups for name in names.split()}


_BITS = ("i1", *INTS)

BINARY = _rows(
    ("add sub mul div floor_div floor_mod trunc_div mod safe_div", NUMBERS),
    ("reverse_sub reverse_div reverse_mod squared_diff pow", NUMBERS),
    ("minimum maximum abs_min abs_max atan2 hypot logaddexp", NUMBERS),
    ("copysign nextafter scalb approx_equal", FLOATS),
    ("bitwise_and bitwise_or bitwise_xor", _BITS),
    ("shift_left shift_right gcd lcm", INTS),
    ("copy equal not_equal less less_equal greater greater_equal", ELEMENTS),
    ("logical_and logical_or logical_xor logical_nand", ELEMENTS),
)
UNARY = _rows(
    ("exp expm1 log log1p log2 log10 sqrt cbrt sin cos tan asin acos atan", NUMBERS),
    ("sinh cosh tanh asinh acosh atanh erf erfc tgamma lgamma digamma", NUMBERS),
    ("trigamma rsqrt", NUMBERS),
    ("abs neg square sign floor ceil trunc round round_even", NUMBERS),
    ("is_nan is_inf is_finite signbit logb", FLOATS),
    ("logical_not", ELEMENTS),
    ("bitwise_not", _BITS),
)
UNARY |= _rows(("real imag conj angle", FLOATS))
BINARY |= _rows(("complex", ("f32", "f64")))
TRANSCENDENTAL = frozenset(functions.FUNCTIONS)
_ON_COMPLEX = {*complex_numbers.EXACT, *complex_numbers.FUNCTIONS, "abs", "angle", "copy"}
_ON_COMPLEX |= {"equal", "not_equal", "reverse_div", "reverse_sub"}
for _table in (UNARY, BINARY):
    for _name in _table:
        _table[_name] += COMPLEX * (_name in _ON_COMPLEX or _name.startswith("logical_"))

_WIDENS_INTEGERS = (TRANSCENDENTAL | {"sqrt", "rsqrt"}) - {"pow"}
_PREDICATES = {
    "equal": np.equal,
    "not_equal": np.not_equal,
    "less": np.less,
    "less_equal": np.less_equal,
    "greater": np.greater,
    "greater_equal": np.greater_equal,
    "logical_and": np.logical_and,
    "logical_or": np.logical_or,
    "logical_xor": np.logical_xor,
    "logical_nand": lambda x, y: ~np.logical_and(x, y),
    "logical_not": np.logical_not,
}
_FLOAT_PREDICATES = ("approx_equal", "is_nan", "is_inf", "is_finite", "signbit")
_MOVES_BITS = {
    "copy": lambda x, y: y,
    "select": np.where,
    "bitwise_and": np.bitwise_and,
    "bitwise_or": np.bitwise_or,
    "bitwise_xor": np.bitwise_xor,
    "bitwise_not": np.invert,
}


def ops_taking(element, ops):
    return [name for name, elements in ops.items() if signless(element) in elements]


def result_element(name, element):
    if name in _PREDICATES or name in _FLOAT_PREDICATES:
        return "i1"
    if name in ("abs", "angle", "real", "imag"):
        return part_of(element)
    if name == "complex":
        return f"complex<{element}>"
    return "f64" if name in _WIDENS_INTEGERS and signless(element) in INTS else element


def is_bounded(name, element):
    """Whether the op is only accurate to a bound."""
    if element in COMPLEX:
        return name.removeprefix("reverse_") in (*complex_numbers.FUNCTIONS, "abs", "angle")
    return name in (*TRANSCENDENTAL, "angle") and (name != "pow" or element in FLOATS)


def evaluate(name, *operands, **attributes):
    """An array, or a `Truth` where the op is only accurate to a bound."""
    if name.startswith("reverse_"):
        return evaluate(name.removeprefix("reverse_"), *reversed(operands))
    shape = broadcast_shape(*(x.shape for x in operands))
    operands = tuple(np.broadcast_to(x, shape) for x in operands)
    if name in _WIDENS_INTEGERS and element_of(operands[0]) in INTS:
        operands = tuple(casts.cast(x, "f64") for x in operands)
    is_float = element_of(operands[0]) in FLOATS
    with np.errstate(all="ignore"):
        if name in _MOVES_BITS:
            return np.asarray(_MOVES_BITS[name](*operands))
        if name in _PREDICATES:
            return np.asarray(_PREDICATES[name](*(widen(x) if is_float else x for x in operands)))
        if any(element_of(x) in COMPLEX for x in operands):
            return complex_numbers.evaluate(name, *operands, **attributes)
        if name == "angle":
            return transcendental.evaluate("atan2", np.zeros_like(operands[0]), *operands)
        if not is_float:
            return integers.evaluate(name, *operands)
        if name in TRANSCENDENTAL:
            return transcendental.evaluate(name, *operands)
        return np.asarray(floats.FUNCTIONS[name](*operands, **attributes))


def nearest(expected):
    return expected.nearest if isinstance(expected, transcendental.Truth) else expected
