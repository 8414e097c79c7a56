"""Other functions, types and shapes than the race's own, to show that its speed is general."""

import dataclasses
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from cases import Case, Input, N
from row_cases import ROW_CASES

UNARY = {"exp": (-10, 10), "expm1": (-2, 2), "log": (0.01, 100), "log1p": (0, 10)}
UNARY |= {"sin": (-10, 10), "tan": (-10, 10), "asin": (-1, 1), "atan": (-10, 10)}
UNARY |= {"sinh": (-5, 5), "tanh": (-5, 5), "asinh": (-5, 5), "erf": (-3, 3)}
BINARY = ("atan2", "fmod", "hypot", "logaddexp", "pow", "remainder")
TYPES: dict[str, Any] = {"f16": np.float16, "f32": np.float32, "f64": np.float64}
TYPES |= {"ui8": np.uint8, "i64": np.int64}


def make(name: str, function: Callable[..., Any], size: int, *inputs: Input) -> Case:
    return Case(name, function, inputs, size, size)


def calling(name: str) -> Callable[..., Any]:
    return lambda xp, *inputs: getattr(xp, name)(*inputs)


def affine(xp: Any, x: Any, gain: Any, bias: Any) -> Any:
    return x * gain + bias


def by_function() -> Iterator[Case]:
    for element in ("f32", "f64"):
        for name, (low, high) in UNARY.items():
            x = Input((N,), low, high, TYPES[element])
            yield make(f"{name} {element}", calling(name), 10**6, x)
        for name in BINARY:
            x, y = (Input(shape, 0.5, 4, TYPES[element]) for shape in ((N, 1000), (1000,)))
            yield make(f"{name} {element}", calling(name), 1000, x, y)


def log_of_positives(xp: Any, x: Any) -> Any:
    with np.errstate(all="ignore"):
        return xp.where(x > 0, xp.log(x), 0)


def masked_exp(xp: Any, x: Any) -> Any:
    return xp.exp(xp.where(x > -8, x, -np.inf))


def by_value() -> Iterator[Case]:
    yield make("log f32, a tenth negative", log_of_positives, 10**6, Input((N,), -1, 9))
    yield make("exp f32, a tenth -inf", masked_exp, 10**6, Input((N,), -10, 10))
    small = Input((N,), 1, 100, np.int64)
    yield make("gcd i64 below 100", calling("gcd"), 10**6, small, small)


def by_type() -> Iterator[Case]:
    for element, dtype in TYPES.items():
        x, row, column = (Input(s, 1, 100, dtype) for s in ((N, 1001), (1001,), (N, 1)))
        yield make(f"affine {element}", affine, 2001, x, row, column)
        yield make(f"maximum {element}", calling("maximum"), 2001, x, row)
        if not element.startswith("f"):
            yield make(f"floor_div {element}", lambda xp, a, b: a // b, 2001, x, row)


def by_shape() -> Iterator[Case]:
    for inner in (2, 3, 4, 5, 6, 7, 33, 129):
        x, row, column = Input((N, inner)), Input((inner,)), Input((N, 1))
        yield make(f"Nx{inner} by row", affine, 2_000_000 // inner, x, row, row)
        yield make(f"Nx{inner} by column", affine, 2_000_000 // inner, x, column, column)
    for middle, inner in ((100, 100), (100, 3), (3, 100), (4, 4), (5, 9)):
        x, outer = Input((N, middle, inner)), Input((N, 1, inner))
        size = 2_000_000 // (middle * inner)
        yield make(f"Nx{middle}x{inner} by Nx1x{inner}", affine, size, x, outer, outer)
    for name, other in (("row", Input((1001,))), ("column", Input((N, 1)))):
        yield make(f"64 MB of Nx1001 by {name}", affine, 16_000, Input((N, 1001)), other, other)
    for inner in (3, 64, 1000):
        for axis in (0, 1):
            x = Input((N, inner))
            name = f"sum of Nx{inner} over axis {axis}"
            yield make(name, lambda xp, x, axis=axis: x.sum(axis), 3_000_000 // inner, x)
    yield make("sum of 3xN over axis 0", lambda xp, x: x.sum(0), 10**6, Input((3, N)))
    yield make("sum of Nx5x9 over axis 1", lambda xp, x: x.sum(1), 66_000, Input((N, 5, 9)))
    yield make("max of Nx17 over axis 1", lambda xp, x: xp.amax(x, 1), 176_000, Input((N, 17)))
    yield make("transposed f32", lambda xp, x, y: x * y.T, 1000, Input((N, 2048)), Input((2048, N)))
    cube = Input((N, 100, 100), 0, 250, np.uint8)
    for axis in (1, 2):
        name = f"max of ui8 Nx100x100 over axis {axis}"
        yield make(name, lambda xp, x, axis=axis: xp.amax(x, axis), 300, cube)
    for name, shape, count in (("Nx3", (N, 3), 10**6), ("Nx5x17", (N, 5, 17), 35_000)):
        bytes_ = Input(shape, 0, 250, np.uint8)
        yield make(f"sum of ui8 {name} over axis 1", lambda xp, x: x.sum(1), count, bytes_)
    x, column = (Input(shape, 1, 100, np.uint8) for shape in ((N, 65), (N, 1)))
    yield make("ui8 Nx65 by column", affine, 2_000_000 // 65, x, column, column)
    yield make("reversed f32", lambda xp, x: xp.flip(x, (0,)) + x, 10**6, Input((N,)))


def by_reduction() -> Iterator[Case]:
    rows = Input((N, 1000), 0.9, 1.1)
    yield make("product of Nx1000 over axis 1", lambda xp, x: x.prod(1), 3000, rows)
    yield make("any of Nx1000 over axis 1, half true", lambda xp, x: (x > 1).any(1), 3000, rows)
    [softmax] = (case for case in ROW_CASES if case.name == "softmax_1024")
    yield dataclasses.replace(softmax, name="64 MB of softmax", size=16_384)


def rotate_halves(xp: Any, x: Any, cos: Any, sin: Any) -> Any:
    return x * cos + xp.concatenate([-x[:, 64:], x[:, :64]], 1) * sin


def by_movement() -> Iterator[Case]:
    rows = Input((N, 1000))
    pair, angles = (rows, rows), Input((128,))
    pixels = Input((N, 1000), 0, 255, np.int64)
    yield make("rsqrt f32", lambda xp, x: 1 / xp.sqrt(x), 1000, rows)
    yield make("diff of a root", lambda xp, x: xp.diff(xp.sqrt(x)), 2000, rows)
    yield make("concatenate", lambda xp, x, y: xp.concatenate([x * y, x + y]), 1000, *pair)
    yield make("roll", lambda xp, x: xp.roll(x, 1, 0) + xp.roll(x, -1, 1), 2000, rows)
    yield make("rotary embedding", rotate_halves, 16_000, Input((N, 128)), angles, angles)
    yield make("2x2 pooling", lambda xp, x: x.reshape(-1, 2, 500, 2).sum((1, 3)), 2000, rows)
    yield make(
        "table lookup", lambda xp, x, table, i: x * table[i], 1000, rows, Input((256,)), pixels
    )


VARIED_CASES = [*by_function(), *by_value(), *by_type(), *by_shape(), *by_reduction()]
VARIED_CASES += by_movement()
