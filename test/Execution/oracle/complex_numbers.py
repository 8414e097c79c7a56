"""The ops on complex numbers: exact ones part by part, and the others by mpmath.

At an argument that is not finite, or at a pole, a function has no truth here. The standard's
table for those is in test_complex_functions.py.
"""

import cmath
import dataclasses
import functools
import math

import numpy as np

from . import transcendental
from .casts import round_float
from .elements import DTYPES, array, element_of, join_parts, limits, part_of, widen
from .functions import mp

ULP_BOUND = 4


def multiply(x, y):
    if y.dtype.kind != "c":
        return join_parts(x.real * y, x.imag * y)
    if x.dtype.kind != "c":
        return multiply(y, x)
    return join_parts(x.real * y.real - x.imag * y.imag, x.real * y.imag + x.imag * y.real)


EXACT = {
    "add": np.add,
    "sub": np.subtract,
    "mul": multiply,
    "square": lambda z: multiply(z, z),
    "squared_diff": lambda x, y: multiply(x - y, x - y),
    "neg": np.negative,
    "conj": np.conj,
    "real": np.real,
    "imag": np.imag,
    "is_nan": np.isnan,
    "is_inf": np.isinf,
    "is_finite": np.isfinite,
    "approx_equal": lambda x, y, tolerance=1e-5: abs(x - y) <= x.real.dtype.type(tolerance),
}


def _limited(function, axis):
    """Every type overflows or underflows well inside the limit, and mpmath is slow beyond it."""

    def apply(z):
        parts = [z.real, z.imag]
        parts[axis] = max(-3000, min(3000, parts[axis]))
        return function(mp.mpc(*parts))

    return apply


_exp = _limited(mp.exp, 0)


def _asin(z):
    # The sum cancels in the upper half-plane.
    return -_asin(-z) if z.imag > 0 else -1j * mp.log(1j * z + mp.sqrt(1 - z) * mp.sqrt(1 + z))


def _atanh(z):
    return (mp.log(1 + z) - mp.log(1 - z)) / 2


# Each takes numbers that lie on no axis, so that none needs a rule for its cuts.
FUNCTIONS = {
    "exp": _exp,
    "expm1": lambda z: _exp(z) - 1,
    "log": mp.log,
    "log1p": lambda z: mp.log(1 + z),
    "log2": lambda z: mp.log(z) / mp.ln2,
    "log10": lambda z: mp.log(z) / mp.ln10,
    "sqrt": mp.sqrt,
    "rsqrt": lambda z: 1 / mp.sqrt(z),
    "sin": _limited(mp.sin, 1),
    "cos": _limited(mp.cos, 1),
    "tan": _limited(lambda z: mp.sin(z) / mp.cos(z), 1),
    "sinh": _limited(mp.sinh, 0),
    "cosh": _limited(mp.cosh, 0),
    "tanh": _limited(lambda z: mp.sinh(z) / mp.cosh(z), 0),
    "asin": _asin,
    "acos": lambda z: mp.pi / 2 - _asin(z),
    "atan": lambda z: -1j * _atanh(1j * z),
    "asinh": lambda z: -1j * _asin(1j * z),
    "acosh": lambda z: mp.log(z + mp.sqrt(z - 1) * mp.sqrt(z + 1)),
    "atanh": _atanh,
    "sign": lambda z: z / abs(z),
    "div": lambda x, y: x / y,
    "safe_div": lambda x, y: x / y,
    "pow": lambda x, y: _exp(y * mp.log(x)),
}
_POLES = {
    **dict.fromkeys(("log", "log2", "log10", "rsqrt", "sign", "pow"), (0,)),
    "log1p": (-1,),
    "atan": (1j, -1j),
    "atanh": (1, -1),
}


def _compute(name, *operands):
    """A zero is taken as a number of its sign that is too small to show."""
    parts = [part for z in operands for part in (z.real, z.imag)]
    spread = max(abs(math.frexp(part)[1]) for part in parts)
    # At these a function may be 0, or steep, so that only an underflow does not show.
    extra = 2400 * any(z in (0, 1, -1, 1j, -1j) for z in operands)
    with mp.workprec(300 + 3 * spread + extra):
        tiny = mp.ldexp(1, -150 - 2 * spread - max(extra, 2400 * (name == "sqrt")))
        moved = [part or int(math.copysign(1, part)) * tiny for part in parts]
        return FUNCTIONS[name](*map(mp.mpc, moved[::2], moved[1::2]))


@functools.cache
def _locate(name, part_type, *patterns):
    """The nearest value, the true one's offset in ULP, the ULP's exponent, and whether to judge."""
    operands = np.array(patterns, np.uint64).view(np.complex128).tolist()
    is_pole = operands[1] == 0 if "div" in name else operands[0] in _POLES.get(name, ())
    if is_pole or not all(map(cmath.isfinite, operands)):
        return complex(math.nan, math.nan), 0j, 0, False
    # Past this, a power would need more digits of its logarithm than twice its own.
    if name == "pow" and abs(mp.mpc(operands[1]) * mp.log(operands[0])) > 2**24:
        return complex(math.nan, math.nan), 0j, 0, False
    value, info = _compute(name, *operands), limits(part_type)
    size = mp.frexp(abs(value))[1] - 1 if value else info.minexp
    exponent = max(size, info.minexp) - info.nmant
    beyond = mp.ldexp(1, info.maxexp)
    nearest, offset = [], []
    for part in (value.real, value.imag):
        part = max(-beyond, min(beyond, part))
        near = round_float(float(part), part_type)
        nearest.append(near)
        offset.append(float(mp.ldexp(part - max(-beyond, min(beyond, mp.mpf(near))), -exponent)))
    return complex(*nearest), complex(*offset), min(exponent, 2000), True


@dataclasses.dataclass
class Truth(transcendental.Truth):
    """Its ULP is that of the magnitude. `prescribed` marks the values that are not judged."""

    def ulp_error(self, got):
        top = limits(element_of(got)).maxexp

        def in_ulp(values):
            beyond = np.copysign(np.ldexp(1.0, top - self.ulp_exponent), values)
            return np.where(np.isinf(values), beyond, np.ldexp(values, -self.ulp_exponent))

        def get_error(part):
            value, nearest = part(widen(got)), part(widen(self.nearest))
            steps = np.where(value == nearest, 0, in_ulp(value) - in_ulp(nearest))
            return steps - part(self.offset)

        with np.errstate(all="ignore"):
            return np.hypot(get_error(np.real), get_error(np.imag))

    def excuses(self, got):
        return self.prescribed

    def accepts(self, got, *, target):
        return self.prescribed | (self.ulp_error(got) <= ULP_BOUND)


def evaluate(name, *operands, **attributes):
    first = operands[0]
    if name in ("abs", "angle"):
        parts = np.asarray(first.imag), np.asarray(first.real)
        return transcendental.evaluate("hypot" if name == "abs" else "atan2", *parts)
    if name == "div" and operands[1].dtype.kind != "c":
        return join_parts(first.real / operands[1], first.imag / operands[1])
    if name in EXACT:
        return np.array(EXACT[name](*operands, **attributes))
    element = element_of(operands[-1])
    wide = np.stack([x.astype(np.complex128).ravel() for x in operands], axis=-1)
    rows = [_locate(name, part_of(element), *row) for row in wide.view(np.uint64).tolist()]
    nearest, offset, exponent, is_judged = np.array(rows, np.complex128).reshape(-1, 4).T
    columns = array(nearest, element), offset, exponent.real.astype(np.int32), is_judged == 0
    shaped = [column.reshape(first.shape) for column in columns]
    return Truth(name, *shaped, absolute=np.zeros(first.shape, DTYPES["i1"]))
