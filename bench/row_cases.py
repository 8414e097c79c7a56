"""Functions that reduce each row and then use the result, forward and backward."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from cases import Case, Input, N

ROW_LENGTHS = (64, 1024, 32_768)
ELEMENTS, GPU_ELEMENTS = 2**22, 2**26
EPSILON = 1e-5


def row_sum(x: Any) -> Any:
    return x.sum(axis=-1, keepdims=True)


def row_mean(x: Any) -> Any:
    return x.mean(axis=-1, keepdims=True)


def softmax(xp: Any, x: Any) -> Any:
    powers = xp.exp(x - xp.max(x, axis=-1, keepdims=True))
    return powers / row_sum(powers)


def log_softmax(xp: Any, x: Any) -> Any:
    shifted = x - xp.max(x, axis=-1, keepdims=True)
    return shifted - xp.log(row_sum(xp.exp(shifted)))


def rms_norm(xp: Any, x: Any, gain: Any) -> Any:
    return x / xp.sqrt(row_mean(x * x) + EPSILON) * gain


def layer_norm(xp: Any, x: Any, gain: Any, bias: Any) -> Any:
    return rms_norm(xp, x - row_mean(x), gain) + bias


def softmax_gradients(x: Any, cotangent: Any) -> list[Any]:
    y = softmax(np, x)
    return [y * (cotangent - row_sum(cotangent * y))]


def log_softmax_gradients(x: Any, cotangent: Any) -> list[Any]:
    return [cotangent - softmax(np, x) * row_sum(cotangent)]


def rms_norm_gradients(x: Any, gain: Any, cotangent: Any) -> list[Any]:
    scale = 1 / np.sqrt(row_mean(x * x) + EPSILON)
    normal, by_normal = x * scale, cotangent * gain
    by_x = scale * (by_normal - normal * row_mean(by_normal * normal))
    return [by_x, (cotangent * normal).sum(axis=0)]


def layer_norm_gradients(x: Any, gain: Any, bias: Any, cotangent: Any) -> list[Any]:
    by_centred, by_gain = rms_norm_gradients(x - row_mean(x), gain, cotangent)
    return [by_centred - row_mean(by_centred), by_gain, cotangent.sum(axis=0)]


def fused_softmax(torch: Any, x: Any) -> Any:
    return torch.softmax(x, -1)


def fused_log_softmax(torch: Any, x: Any) -> Any:
    return torch.log_softmax(x, -1)


def fused_rms_norm(torch: Any, x: Any, gain: Any) -> Any:
    return torch.nn.functional.rms_norm(x, gain.shape, gain, EPSILON)


def fused_layer_norm(torch: Any, x: Any, gain: Any, bias: Any) -> Any:
    return torch.nn.functional.layer_norm(x, gain.shape, gain, bias, EPSILON)


Function = Callable[..., Any]


def make_cases(
    function: Function, in_torch: Function, gradients: Function, weights: int
) -> Iterator[Case]:
    for is_backward in (False, True):
        for length in ROW_LENGTHS:
            yield Case(
                f"{function.__name__}{'_backward' * is_backward}_{length}",
                function,
                (Input((N, length), -4, 4), *[Input((length,))] * weights),
                ELEMENTS // length,
                GPU_ELEMENTS // length,
                backward=is_backward,
                gradients=gradients,
                in_torch=in_torch,
                moves=True,
            )


ROW_CASES = [
    *make_cases(softmax, fused_softmax, softmax_gradients, weights=0),
    *make_cases(log_softmax, fused_log_softmax, log_softmax_gradients, weights=0),
    *make_cases(layer_norm, fused_layer_norm, layer_norm_gradients, weights=2),
    *make_cases(rms_norm, fused_rms_norm, rms_norm_gradients, weights=1),
]
