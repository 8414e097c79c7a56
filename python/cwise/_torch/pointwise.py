"""Calls of PyTorch's elementwise API on stand-ins.

A function that makes only such calls is one program, and needs no Dynamo, whose guards alone take
ten times as long as a small op.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch.utils import _pytree
from torch.utils._python_dispatch import TorchDispatchMode

from .._numpy.number import is_stand_in
from .._numpy.tracer import Tracer
from .._trace import context, graph
from .._trace.graph import Node
from .decompositions import list_decompositions
from .rules import RULES, Call, find_name, to_numpy, to_torch

_CONVERSIONS = ("bfloat16", "bool", "double", "float", "half", "int", "long")
_UNTAGGED = ("elu", "hardswish", "leaky_relu", "softplus", "where")


def _is_tagged(name: str) -> bool:
    packet = getattr(torch.ops.aten, name, None)
    overloads = packet.overloads() if isinstance(packet, torch._ops.OpOverloadPacket) else ()
    return any(torch.Tag.pointwise in getattr(packet, x).tags for x in overloads)


def is_pointwise(name: str) -> bool:
    return not name.endswith("_") and (name in _CONVERSIONS + _UNTAGGED or _is_tagged(name))


class _Recorder(TorchDispatchMode):  # type: ignore[misc]
    """Runs each op on tensors of one element, which shows its dtype, and applies its rule."""

    def __init__(self, is_on_cpu: bool) -> None:
        super().__init__()
        self._is_on_cpu = is_on_cpu
        self.nodes: dict[Any, Node] = {}

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        name = find_name(op)
        with self:
            result = list_decompositions().get(op, op.decompose)(*args, **kwargs)
        if result is not NotImplemented:
            return result
        is_known = name in ("_to_copy", "prims.convert_element_type", "scalar_tensor")
        if not (name and (is_known or torch.Tag.pointwise in op.tags)) or op._schema.is_mutable:
            raise context.unsupported(f"{op} as one program")
        result = op(*args, **kwargs)
        args, kwargs = _pytree.tree_map_only(torch.Tensor, self.nodes.__getitem__, (args, kwargs))
        call = Call(to_numpy(result.dtype), self._is_on_cpu)
        self.nodes[result] = RULES[name](call, *args, **kwargs)
        return result


def trace(function: Callable[..., Any], is_on_cpu: bool, /, *args: Any, **kwargs: Any) -> Any:
    recorder = _Recorder(is_on_cpu)
    given: dict[Any, Tracer] = {}

    def make_sample(value: Any) -> Any:
        if type(value) is not Tracer or value.is_scalar:
            if is_stand_in(value) or type(value) not in (*graph.NUMBERS, bool, str, type(None)):
                raise context.unsupported(f"PyTorch's API with a {value.__class__.__name__}")
            return value
        sample = torch.ones((1,) * value.ndim, dtype=to_torch(value.dtype))
        recorder.nodes[sample], given[sample] = value.read(), value
        return sample

    samples = list(map(make_sample, args)), {key: make_sample(x) for key, x in kwargs.items()}
    try:
        with recorder:
            result = function(*samples[0], **samples[1])
        node = recorder.nodes[result]
    except Exception as error:
        raise context.unsupported(f"this call of PyTorch's {function.__name__}") from error
    has_float = any(graph.is_inexact(x.dtype) for x in given.values())
    makes_float = graph.is_inexact(node.dtype) or float in map(type, (*args, *kwargs.values()))
    if makes_float and not has_float and function.__name__ not in _CONVERSIONS:
        raise context.unsupported("floats of the default dtype, which may change, as one program")
    return given[result] if result in given else Tracer(graph.alias(node))
