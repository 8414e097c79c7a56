"""The float ops that are exact or correctly rounded."""

from fractions import Fraction

import numpy as np

from .casts import round_float
from .elements import array, bits, element_of, join_parts, widen


def _rounded(function):
    """Narrow types compute in f32 and round."""

    def apply(*operands):
        dtype = operands[0].dtype
        wide = np.float64 if dtype.itemsize == 8 else np.float32
        return np.asarray(function(*(x.astype(wide) for x in operands))).astype(dtype)

    return apply


def _choose(takes_x):
    return _rounded(
        lambda x, y: np.where(np.isnan(x) | np.isnan(y), np.nan, np.where(takes_x(x, y), x, y))
    )


def _below(x, y):
    return (x < y) | ((x == y) & np.signbit(x))


def _round_away(x):
    # floor(x + 0.5) is wrong just below one half, and where the sum itself rounds.
    whole = np.trunc(x)
    return np.where(np.abs(x - whole) >= 0.5, whole + np.sign(x), whole)


def _sign_mask(x):
    return bits(x).dtype.type(1 << (8 * x.dtype.itemsize - 1))


def _copysign(x, y):
    return np.asarray((bits(x) & ~_sign_mask(x)) | (bits(y) & _sign_mask(y))).view(x.dtype)


def _nextafter(x, y):
    start, goal = widen(x), widen(y)
    one = np.ones_like(bits(x))
    stepped = np.where((goal > start) == (start > 0), bits(x) + one, bits(x) - one)
    stepped = np.where(start == 0, (bits(y) & _sign_mask(y)) | one, stepped)
    stepped = np.where((start == goal) | np.isnan(goal), bits(y), stepped)
    return np.where(np.isnan(start), bits(x), stepped).view(x.dtype)


def _logb(x):
    exponent = np.frexp(x)[1] - 1
    return np.where(x == 0, -np.inf, np.where(np.isfinite(x), exponent, np.abs(x)))


def _scalb(x, y):
    count = np.clip(np.nan_to_num(y), -5000, 5000).astype(np.int32)
    return np.where(np.isnan(y), y, np.ldexp(x, count))


_sub, _div = _rounded(np.subtract), _rounded(np.divide)
_square, _trunc = _rounded(np.square), _rounded(np.trunc)


def _approx_equal(x, y, tolerance=1e-5):
    return np.abs(widen(_sub(x, y))) <= widen(
        array(round_float(tolerance, element_of(x)), element_of(x))
    )


def _fma(x, y, z):
    def compute(x, y, z):
        if not np.isfinite([x, y, z]).all():
            # A finite product cannot overflow here, as it might in f64.
            return z if np.isfinite([x, y]).all() else x * y + z
        exact = Fraction(x) * Fraction(y) + Fraction(z)
        return round_float(exact, element) if exact else (0.0 if z else x * y + z)

    element = element_of(x)
    return np.vectorize(compute, otypes=[float])(*map(widen, (x, y, z))).astype(x.dtype)


FUNCTIONS = {
    "add": _rounded(np.add),
    "sub": _sub,
    "mul": _rounded(np.multiply),
    "div": _div,
    "floor_div": _rounded(np.floor_divide),
    "floor_mod": _rounded(np.remainder),
    "trunc_div": lambda x, y: _trunc(_div(x, y)),
    "mod": _rounded(np.fmod),
    "safe_div": _rounded(lambda x, y: np.where(y == 0, 0, x / y)),
    "squared_diff": lambda x, y: _square(_sub(x, y)),
    "minimum": _choose(_below),
    "maximum": _choose(lambda x, y: _below(y, x)),
    "abs_min": _choose(lambda x, y: np.abs(x) < np.abs(y)),
    "abs_max": _choose(lambda x, y: np.abs(x) > np.abs(y)),
    "copysign": _copysign,
    "nextafter": _nextafter,
    "logb": _rounded(_logb),
    "scalb": _rounded(_scalb),
    "approx_equal": _approx_equal,
    "sqrt": _rounded(np.sqrt),
    "rsqrt": lambda x: _div(np.ones_like(x), _rounded(np.sqrt)(x)),
    "fma": _fma,
    "abs": _rounded(np.abs),
    "neg": _rounded(np.negative),
    "square": _square,
    "sign": _rounded(lambda x: np.where(x == 0, 0, np.sign(x))),
    "floor": _rounded(np.floor),
    "ceil": _rounded(np.ceil),
    "trunc": _trunc,
    "round": _rounded(_round_away),
    "round_even": _rounded(np.rint),
    "is_nan": lambda x: np.isnan(widen(x)),
    "is_inf": lambda x: np.isinf(widen(x)),
    "is_finite": lambda x: np.isfinite(widen(x)),
    "real": lambda x: x,
    "imag": np.zeros_like,
    "conj": lambda x: x,
    "complex": join_parts,
    "signbit": lambda x: bits(x) & _sign_mask(x) != 0,
}
