"""The ATen ops that become simpler ones before the backward graph is split off."""

import functools
import math
from collections.abc import Callable
from typing import Any

import torch
from torch._decomp import get_decompositions

from .translation import is_supported

aten = torch.ops.aten
# PyTorch's own decompositions of these consist of ops that cwise takes.
_NAMES = """
    celu elu glu hardshrink hardsigmoid hardswish hardtanh leaky_relu log_sigmoid_forward logit
    mish silu softplus softshrink threshold _prelu_kernel
    elu_backward gelu_backward glu_backward hardsigmoid_backward hardswish_backward
    hardtanh_backward leaky_relu_backward log_sigmoid_backward logit_backward mish_backward
    sigmoid_backward silu_backward softplus_backward tanh_backward threshold_backward
    _prelu_kernel_backward native_dropout_backward
    addcdiv addcmul deg2rad frac heaviside isneginf isposinf lerp nan_to_num rad2deg sinc xlogy
    special_entr special_xlog1py
    _log_softmax _softmax _safe_softmax _log_softmax_backward_data _softmax_backward_data
    native_group_norm native_group_norm_backward native_layer_norm native_layer_norm_backward
    _native_batch_norm_legit_functional _native_batch_norm_legit_no_training
    _native_batch_norm_legit native_batch_norm_backward
    binary_cross_entropy_with_logits huber_loss huber_loss_backward mse_loss mse_loss_backward
    nll_loss_forward nll_loss_backward smooth_l1_loss smooth_l1_loss_backward soft_margin_loss
    aminmax count_nonzero linalg_vector_norm logsumexp nansum std std_mean
    new_full new_ones new_zeros select_backward slice_backward tril triu
"""
# Optimizers apply these to lists of tensors.
_LISTWISE = """abs add addcdiv addcmul div lerp maximum minimum mul neg pow reciprocal rsqrt sign
    sqrt sub"""
_KEEPING_LAYOUT = "reflection_pad2d reflection_pad3d replication_pad2d replication_pad3d roll"

Decomposition = Callable[..., Any]


def _gelu(x: Any, approximate: str = "none") -> Any:
    wide = x.to(torch.promote_types(x.dtype, torch.float32))
    if approximate == "none":
        return (wide * 0.5 * (1 + torch.erf(wide * math.sqrt(0.5)))).to(x.dtype)
    # (1 + tanh(u)) / 2 is the logistic function of 2 u, which is cheaper and does not cancel.
    scale = 2 * math.sqrt(2 / math.pi)
    return (wide / (1 + torch.exp(wide * (wide * wide * (-0.044715 * scale) - scale)))).to(x.dtype)


def _keep_channels_last(op: Any, x: Any, *args: Any) -> Any:
    """On the CPU these ops keep that layout, though PyTorch infers a contiguous result."""
    layout = torch._prims_common.suggest_memory_format(x)
    if (
        not x.is_cpu
        or layout is torch.contiguous_format
        or (op is aten.roll.default and not any(args[1:]))
    ):
        return NotImplemented
    return op(x.contiguous(), *args).contiguous(memory_format=layout)


def _make_contiguous(decompose: Decomposition, x: Any) -> Any:
    return decompose(x.contiguous() if x.is_cpu else x)


def _lay_out_as_eager(decompose: Decomposition, x: Any, *args: Any) -> Any:
    """A batch norm's result is contiguous or channels last, whatever its input is."""
    result, *rest = decompose(x, *args)
    return result.contiguous(memory_format=torch._prims_common.suggest_memory_format(x)), *rest


def _apply_to_each(op: Any, *args: Any, **kwargs: Any) -> Any:
    count = next(len(x) for x in args if isinstance(x, list | tuple))
    columns = (x if isinstance(x, list | tuple) else [x] * count for x in args)
    return [op(*row, **kwargs) for row in zip(*columns, strict=True)]


def _apply_scaled_to_each(op: Any, x: Any, y: Any, z: Any, value: Any = 1) -> Any:
    if isinstance(value, torch.Tensor):
        return NotImplemented
    return _apply_to_each(lambda *row: op(*row[:3], value=row[3]), x, y, z, value)


def _where_taken(decompose: Decomposition) -> Decomposition:
    """Keeps the op whole for tensors that cwise leaves to PyTorch, as on other devices."""

    def decompose_if_taken(*args: Any, **kwargs: Any) -> Any:
        leaves = torch.utils._pytree.tree_leaves((args, kwargs))
        tensors = [x for x in leaves if isinstance(x, torch.Tensor)]
        is_taken = all(is_supported(x) and not x.is_complex() for x in tensors)
        return decompose(*args, **kwargs) if is_taken else NotImplemented

    return decompose_if_taken


@functools.cache
def list_decompositions() -> dict[Any, Decomposition]:
    table = get_decompositions([getattr(aten, name) for name in _NAMES.split()])
    table[aten.gelu.default] = _gelu
    op = aten.log_sigmoid_forward.default
    table[op] = functools.partial(_make_contiguous, table[op])
    for op in [x for x in table if x.__name__.startswith("_native_batch_norm")]:
        table[op] = functools.partial(_lay_out_as_eager, table[op])
    for name in _KEEPING_LAYOUT.split():
        op = getattr(aten, name).default
        table[op] = functools.partial(_keep_channels_last, op)
    for name in _LISTWISE.split():
        packet = getattr(aten, f"_foreach_{name}")
        apply = _apply_scaled_to_each if name.startswith("addc") else _apply_to_each
        single = {"maximum": torch.clamp_min, "minimum": torch.clamp_max}.get(name)
        for overload in (x for x in packet.overloads() if not x.endswith("out")):
            table[getattr(packet, overload)] = functools.partial(
                apply, single or getattr(torch, name)
            )
    return {op: _where_taken(decompose) for op, decompose in table.items()}
