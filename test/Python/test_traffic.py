"""By the simulator's count, code that moves data touches each byte about once."""

import json
from pathlib import Path

import pytest

from support import run_python

PRELUDE = """
import ml_dtypes, numpy as np, cwise
rng = np.random.default_rng(0)
x, y = rng.uniform(1, 2, (2, 64, 512)).astype("f4")
table, indices = np.linspace(0, 1, 256, dtype="f4"), rng.integers(256, size=x.shape, dtype="i4")
cos, sin = np.cos(y[0]), np.sin(y[0])

def stencil(x):
    u = np.pad(x, 1)
    return u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] - 4 * x

def quantize(x):
    wide = x.astype("f4")
    return (wide / (abs(wide).max(axis=1, keepdims=True) / 448)).astype(ml_dtypes.float8_e4m3fn)

def rotary(x, cos, sin):
    half = x.shape[-1] // 2
    return x * cos + np.concatenate([-x[:, half:], x[:, :half]], axis=-1) * sin
"""
# A function, its arguments, and the most launches that it may take.
CASES = {
    "difference": ("lambda x: np.diff(np.sqrt(x))", "x", 1),
    "padded stencil": ("stencil", "x", 1),
    "rotary embedding": ("rotary", "x, cos, sin", 1),
    "pooling": ("lambda x: x.reshape(32, 2, -1, 2).max(axis=(1, 3))", "x", 1),
    "lookup": ("lambda x, table, i: table[i] * x + 1", "x, table, indices", 1),
    "running sum": ("lambda x, y: np.cumsum(x * y, axis=1)", "x, y", 1),
    "argmax": ("lambda x, y: np.argmax(x * y, axis=1)", "x, y", 1),
    "mixing": ("lambda z, x: z * np.exp(1j * x)", "x + 1j * y, x", 1),
    "quantizing": ("quantize", "x.astype(ml_dtypes.bfloat16)", 1),
    "concatenation": ("lambda x, y: np.concatenate([x * 2, np.sqrt(y)])", "x, y", 2),
}


@pytest.mark.parametrize("name", CASES)
def test_traffic(simulator, name):
    function, arguments, most = CASES[name]
    source = f"""{PRELUDE}
function, arguments = {function}, [{arguments}]
result = cwise.jit(function, target="cuda", strict=True)(*arguments)
np.testing.assert_allclose(result.astype("F"), function(*arguments).astype("F"), rtol=1e-5)
print(sum(array.nbytes for array in [*arguments, result]))"""
    least = int(run_python(source, **simulator.environment))
    lines = map(json.loads, Path(simulator.environment["PTXSIM_STATS"]).read_text().splitlines())
    launches = [line for line in lines if "distinct_load_bytes" in line]
    moved = sum(x["distinct_load_bytes"] + x["distinct_store_bytes"] for x in launches)
    print(f"{name}: {len(launches)} launches move {moved / least:.3f} times the least")
    assert len(launches) <= most
    assert least <= moved <= 1.05 * least
