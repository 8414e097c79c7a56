"""Cases on complex numbers and 8-bit floats."""

from typing import Any

import ml_dtypes
import numpy as np

from cases import Case, Input, N

LARGEST_E4M3 = 448.0


def mix(xp: Any, signal: Any, phase: Any) -> Any:
    return signal * xp.exp(1j * phase)


def frequency_response(xp: Any, frequency: Any) -> Any:
    """Of a stable filter with two zeros and three poles."""
    s = 1j * frequency
    return ((0.5 * s + 0.1) * s + 2.0) / (((s + 2.0) * s + 2.5) * s + 1.0)


def quantize(xp: Any, x: Any) -> Any:
    wide = x.astype(np.float32)
    scale = xp.max(xp.abs(wide), axis=-1, keepdims=True) / LARGEST_E4M3
    return (wide / scale).astype(ml_dtypes.float8_e4m3fn), scale


def quantize_tensor(torch: Any, x: Any) -> Any:
    wide = x.float()
    scale = wide.abs().amax(-1, keepdim=True) / LARGEST_E4M3
    return (wide / scale).to(torch.float8_e4m3fn), scale


SIGNAL = Input((N,), -2, 2, np.complex64)
SIZES = 2**21, 2**25

NUMBER_CASES = [
    Case("complex_multiply_add", lambda xp, a, b, c: a * b + c, (SIGNAL,) * 3, *SIZES),
    Case("abs_and_angle", lambda xp, z: (xp.abs(z), xp.angle(z)), (SIGNAL,), *SIZES),
    Case("mixing", mix, (SIGNAL, Input((N,), -100, 100)), *SIZES),
    Case("frequency_response", frequency_response, (Input((N,), 0, 10, np.float64),), *SIZES),
    Case(
        "quantize_rows",
        quantize,
        (Input((N, 4096), -4, 4, ml_dtypes.bfloat16),),
        1024,
        32_768,
        in_torch=quantize_tensor,
        moves=True,
    ),
]
