"""True values of the transcendental ops, and how far a target may stray from them."""

import dataclasses
import functools
import math

import numpy as np

from .casts import round_float
from .elements import FLOATS, array, bits, element_of, limits, widen
from .functions import FUNCTIONS, mp

# The CUDA C++ Programming Guide's maximum ULP errors in f32 and f64 ("Mathematical Functions").
# cwise computes the last four itself.
LIBDEVICE_ULP = {
    "exp": (2, 1),
    "expm1": (1, 1),
    "log": (1, 1),
    "log2": (1, 1),
    "log10": (2, 1),
    "log1p": (1, 1),
    "cbrt": (1, 1),
    "sin": (2, 2),
    "cos": (2, 2),
    "tan": (4, 2),
    "asin": (2, 2),
    "acos": (2, 2),
    "atan": (2, 2),
    "sinh": (3, 2),
    "cosh": (2, 1),
    "tanh": (2, 1),
    "asinh": (3, 3),
    "acosh": (4, 3),
    "atanh": (3, 2),
    "erf": (2, 2),
    "erfc": (4, 5),
    "tgamma": (5, 10),
    "lgamma": (6, 4),
    "pow": (4, 2),
    "atan2": (3, 2),
    "hypot": (1, 1),
    "digamma": (16, 16),
    "trigamma": (1, 1),
    "logaddexp": (16, 16),
}
ABSOLUTE_ERROR = dict.fromkeys(FLOATS, 2.0**-17) | {"f32": 2.0**-18, "f64": 2.0**-47}


@dataclasses.dataclass
class Truth:
    """Each true value is `nearest + offset * 2**ulp_exponent`, which no float could hold."""

    name: str
    nearest: np.ndarray
    offset: np.ndarray
    ulp_exponent: np.ndarray
    prescribed: np.ndarray  # only `nearest` will do
    absolute: np.ndarray  # a small absolute error also serves

    def ulp_error(self, got, *, from_nearest=False):
        # An infinity counts as the step after the largest finite value.
        top = limits(element_of(got)).maxexp

        def in_ulp(values):
            beyond = np.copysign(np.ldexp(1.0, top - self.ulp_exponent), values)
            return np.where(np.isinf(values), beyond, np.ldexp(values, -self.ulp_exponent))

        with np.errstate(all="ignore"):
            steps = in_ulp(widen(got)) - in_ulp(widen(self.nearest))
            return np.abs(steps if from_nearest else steps - self.offset)

    def excuses(self, got):
        """Where a result is right whatever its error in ULP."""
        value, nearest = widen(got), widen(self.nearest)
        with np.errstate(all="ignore"):
            distance = np.abs(value - nearest - np.ldexp(self.offset, self.ulp_exponent))
        is_near = self.absolute & (distance <= ABSOLUTE_ERROR[element_of(got)])
        same = (bits(got) == bits(self.nearest)) | (np.isnan(value) & np.isnan(nearest))
        return np.where(self.prescribed, same, is_near)

    def accepts(self, got, *, target):
        element = element_of(got)
        if got.dtype.itemsize <= 2:
            close = self.ulp_error(got) <= 1
        elif target == "opencl":
            close = self.ulp_error(got) <= 16
        elif target in ("cuda", "gpu-emu"):
            # NVIDIA measures from the correctly rounded result, not from the true value.
            bound = LIBDEVICE_ULP[self.name][element == "f64"]
            close = self.ulp_error(got, from_nearest=True) <= bound
        else:
            close = self.ulp_error(got) <= 2
        value, nearest = widen(got), widen(self.nearest)
        close &= (value != 0) | (np.signbit(value) == np.signbit(nearest))
        return self.excuses(got) | (close & ~self.prescribed)


@functools.cache
def _locate(name, element, *patterns):
    """Keyed by bit patterns, since -0.0 == 0.0 and NaN != NaN."""
    operands = np.array(patterns, np.uint64).view(np.float64).tolist()
    value = FUNCTIONS[name](*operands)
    if isinstance(value, float):
        return round_float(value, element), 0.0, 0, True, False
    info = limits(element)
    sign = -1.0 if value < 0 else 1.0
    exponent = mp.frexp(value)[1] - 1 if value else info.minexp
    if exponent >= info.maxexp:
        return sign * math.inf, 0.0, 0, True, False
    ulp_exponent = max(exponent, info.minexp) - info.nmant
    steps = mp.ldexp(value, -ulp_exponent)
    whole = mp.nint(steps)
    size = abs(mp.ldexp(whole, ulp_exponent))
    nearest = sign * (math.inf if size > float(info.max) else float(size))
    if element == "f8E4M3FN" and math.isinf(nearest):
        return math.nan, 0.0, 0, True, False
    absolute = (name in ("logaddexp", "digamma") and exponent < 0) or (
        name in ("digamma", "lgamma") and operands[0] < 0
    )
    return nearest, float(steps - whole), ulp_exponent, False, absolute


def evaluate(name, *operands):
    element, shape = element_of(operands[0]), operands[0].shape
    patterns = zip(*(bits(widen(x)).ravel().tolist() for x in operands), strict=True)
    rows = [_locate(name, element, *row) for row in patterns]
    columns = np.array(rows, np.float64).reshape(-1, 5).T
    types = (element, "f64", "i32", "i1", "i1")
    return Truth(name, *(array(c, t).reshape(shape) for c, t in zip(columns, types, strict=True)))
