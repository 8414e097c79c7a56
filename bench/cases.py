"""The benchmark's expressions, each written once for any NumPy-like namespace."""

import dataclasses
import itertools
from collections.abc import Callable, Sequence
from typing import Any

import ml_dtypes
import numpy as np

Shape = tuple[int, ...]
# Stands for the extent that grows and shrinks with the machine.
N = -1


@dataclasses.dataclass(frozen=True)
class Input:
    shape: Shape
    low: float = 0.5
    high: float = 2.0
    dtype: Any = np.float32

    def draw(self, random: np.random.Generator) -> np.ndarray:
        values: np.ndarray = random.uniform(self.low, self.high, self.shape)
        if np.dtype(self.dtype).kind == "c":
            values = values + 1j * random.uniform(self.low, self.high, self.shape)
        return values.astype(self.dtype)


@dataclasses.dataclass(frozen=True)
class Case:
    name: str
    function: Callable[..., Any]
    inputs: tuple[Input, ...]
    # N on a CPU, and on a GPU, where the arrays must exceed its L2 several times.
    size: int
    gpu_size: int
    # A backward case also takes a full cotangent, and returns each input's gradient.
    backward: bool = False
    # Those gradients in closed form, if the function is not elementwise.
    gradients: Callable[..., Any] | None = None
    # The same with PyTorch's own fused ops, where its users would call one.
    in_torch: Callable[..., Any] | None = None
    # Whether the function updates its leading arguments, and returns them.
    in_place: bool = False
    # Whether an element of the result depends on elements at other places.
    moves: bool = False

    def make_arrays(self, size: int) -> list[np.ndarray]:
        random = np.random.default_rng(0)
        specs = [
            dataclasses.replace(x, shape=tuple(size if n == N else n for n in x.shape))
            for x in self.inputs
        ]
        if self.backward:
            specs.append(Input(np.broadcast_shapes(*(x.shape for x in specs))))
        return [x.draw(random) for x in specs]


def bias_gelu(xp: Any, x: Any, bias: Any) -> Any:
    y = x + bias
    return 0.5 * y * (1 + xp.erf(y * 0.7071067811865476))


def haversine(xp: Any, lat1: Any, lon1: Any, lat2: Any, lon2: Any) -> Any:
    north, east = xp.sin((lat2 - lat1) * 0.5), xp.sin((lon2 - lon1) * 0.5)
    return 12742.0 * xp.asin(xp.sqrt(north * north + xp.cos(lat1) * xp.cos(lat2) * east * east))


def power(xp: Any, a: Any, b: Any) -> Any:
    return a**b


def adam_step(xp: Any, weights: Any, mean: Any, variance: Any, gradient: Any) -> Any:
    mean *= 0.9
    mean += 0.1 * gradient
    variance *= 0.999
    variance += 0.001 * gradient * gradient
    weights -= 1e-3 * mean / (xp.sqrt(variance) + 1e-8)
    return weights, mean, variance


def seawater(xp: Any, salinity: Any, temperature: Any, pressure: Any) -> Any:
    """The form of an equation of state: a polynomial of 165 terms, here with made-up weights."""
    serial = itertools.count(2)

    def horner(variables: Sequence[Any], degree: int) -> Any:
        if not variables:
            return 1 / next(serial)
        total = horner(variables[1:], 0)
        for inner in range(1, degree + 1):
            total = total * variables[0] + horner(variables[1:], inner)
        return total

    return horner([xp.sqrt(salinity), temperature, pressure], 8)


SQUARE = Input((N, 4096))
FEATURES, CHANNELS = Input((N, 64, 56, 56), -2, 2), Input((64, 1, 1))
POWERS = (Input((N, 1024)), Input((1024,), -3, 3))
FROM, TO = Input((N, 1), -1, 1, np.float64), Input((1500,), -1, 1, np.float64)
HALVES = Input((N, 4096), -4, 4, ml_dtypes.bfloat16)

LARGE_CASES = [
    Case("add", lambda xp, a, b: a + b, (SQUARE, SQUARE), 4096, 16384),
    Case("row_bias", lambda xp, a, b: a + b, (SQUARE, Input((4096,))), 4096, 16384),
    Case("column_scale", lambda xp, a, b: a * b, (SQUARE, Input((N, 1))), 4096, 16384),
    Case(
        "outer_hypot",
        lambda xp, a, b: xp.hypot(a, b),
        (Input((N, 1)), Input((1, 2048))),
        2048,
        32768,
    ),
    Case(
        "rgb_normalize",
        lambda xp, x, mean, scale: (x - mean) / scale,
        (Input((N, 1920, 3)), Input((3,)), Input((3,))),
        1080,
        10800,
    ),
    Case(
        "nchw_affine_relu",
        lambda xp, x, gain, bias: xp.clip(x * gain + bias, 0, None),
        (FEATURES, CHANNELS, CHANNELS),
        32,
        320,
    ),
    Case(
        "bias_gelu",
        bias_gelu,
        (Input((N, 3072), -4, 4), Input((3072,), -1, 1)),
        512,
        20480,
        in_torch=lambda torch, x, bias: torch.nn.functional.gelu(x + bias),
    ),
    Case("pow", power, POWERS, 1024, 65536),
    Case("haversine", haversine, (FROM, FROM, TO, TO), 1500, 24000),
    Case(
        "approx_equal",
        lambda xp, a, b: xp.abs(a - b) < 0.25,
        (Input((N, 2048)), Input((2048,))),
        2048,
        32768,
    ),
    Case(
        "int_floor_div",
        lambda xp, a, b: a // b,
        (Input((N, 2048), -1e6, 1e6, np.int32), Input((N, 1), 1, 1000, np.int32)),
        2048,
        32768,
    ),
    Case(
        "bf16_swiglu",
        lambda xp, a, b: a / (1 + xp.exp(-a)) * b,
        (HALVES, HALVES),
        1024,
        32768,
        in_torch=lambda torch, a, b: torch.nn.functional.silu(a) * b,
    ),
    Case("pow_backward", power, POWERS, 1024, 65536, backward=True),
    Case(
        "max_backward",
        lambda xp, a, b: xp.maximum(a, b),
        (Input(FEATURES.shape), CHANNELS),
        32,
        320,
        backward=True,
    ),
]
TINY = Case("tiny", lambda xp, a, b: a * b + a, (Input((N, 32)), Input((32,))), 32, 32)
# The cases of the geometric mean.
CASES = [*LARGE_CASES, TINY]


def stencil_2d(xp: Any, u: Any) -> Any:
    return u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] - 4 * u[1:-1, 1:-1]


def stencil_3d(xp: Any, u: Any) -> Any:
    inner = slice(1, -1)
    total = u[2:, inner, inner] + u[:-2, inner, inner] + u[inner, 2:, inner] + u[inner, :-2, inner]
    return total + u[inner, inner, 2:] + u[inner, inner, :-2] - 6 * u[inner, inner, inner]


def sweeping(name: str, axis: int) -> Case:
    rows = Input((N, 2000))
    return Case(
        f"{name}_{axis}", lambda xp, x: getattr(x, name)(axis), (rows,), 2000, 32_000, moves=True
    )


EXTRA_CASES = [
    Case("adam_step", adam_step, (Input((N,)),) * 4, 4_000_000, 64_000_000, in_place=True),
    Case("seawater", seawater, (Input((N,), dtype=np.float64),) * 3, 1_000_000, 16_000_000),
    Case("stencil_2d", stencil_2d, (Input((N, 4096)),), 4096, 16_384, moves=True),
    Case("stencil_3d", stencil_3d, (Input((N, 256, 256)),), 256, 1024, moves=True),
    *(sweeping(name, axis) for name in ("cumsum", "argmax") for axis in (0, 1)),
]

# Timed at every size from 10 elements on.
SWEPT_CASES = [
    Case("a + b", lambda xp, a, b: a + b, (Input((N,)),) * 2, 10, 10),
    Case("a * b + a", TINY.function, (Input((N,)),) * 2, 10, 10),
]
