"""Integer ops on Python's unbounded integers, wrapped once at the end."""

import math
import operator

import numpy as np


def _div(x, y):
    if y == 0:
        return 0
    quotient = abs(x) // abs(y)
    return quotient if (x < 0) == (y < 0) else -quotient


def _mod(x, y):
    return x - _div(x, y) * y if y else 0


def _pow(x, y):
    if y >= 0:
        return pow(x, y, 1 << 64)
    return x ** (y % 2) if abs(x) == 1 else 0


def _shift_count(y):
    """Any count from the width up to 64 shifts everything out of a value once it is wrapped."""
    return y if 0 <= y < 64 else 64


FUNCTIONS = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": _div,
    "trunc_div": _div,
    "safe_div": _div,
    "floor_div": lambda x, y: x // y if y else 0,
    "floor_mod": lambda x, y: x % y if y else 0,
    "mod": _mod,
    "gcd": math.gcd,
    "lcm": math.lcm,
    "squared_diff": lambda x, y: (x - y) ** 2,
    "pow": _pow,
    "minimum": min,
    "maximum": max,
    "abs_min": lambda x, y: x if abs(x) < abs(y) else y,
    "abs_max": lambda x, y: x if abs(x) > abs(y) else y,
    "shift_left": lambda x, y: x << _shift_count(y),
    "shift_right": lambda x, y: x >> _shift_count(y),
    "abs": abs,
    "neg": operator.neg,
    "square": lambda x: x * x,
    "sign": lambda x: (x > 0) - (x < 0),
    **dict.fromkeys(("floor", "ceil", "trunc", "round", "round_even"), int),
}


def evaluate(name, *operands):
    first = operands[0]
    exact = map(FUNCTIONS[name], *(x.ravel().tolist() for x in operands))
    wrapped = np.array([value % (1 << 64) for value in exact], np.uint64)
    return wrapped.astype(first.dtype).reshape(first.shape)
