"""The table of the ATen ops that cwise takes, and what their rules share."""

import dataclasses
import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import ml_dtypes
import numpy as np
import torch

from .._trace import context, graph, movement
from .._trace.extents import UNIT, Extent, Shape
from .._trace.graph import DType, Node, Operand

# Takes a `Call` and the op's arguments, in which a tensor is a node. It returns the op's results,
# or raises `TraceError` to leave the op to PyTorch.
Rule = Callable[..., Any]
# By the op's name, with or without that of an overload.
RULES: dict[str, Rule] = {}
_DTYPES_OF_NUMBERS = {bool: bool, int: np.int64, float: np.float64, complex: np.complex128}


@dataclasses.dataclass(frozen=True)
class Call:
    # That of the first result, as PyTorch has inferred it.
    dtype: DType
    is_on_cpu: bool


def rule(names: str) -> Callable[[Rule], Rule]:
    def register(function: Rule) -> Rule:
        RULES.update(dict.fromkeys(names.split(), function))
        return function

    return register


def find_name(op: Any) -> str | None:
    """The key of the op's rule, if it has one."""
    if not isinstance(op, torch._ops.OpOverload) or op.namespace not in ("aten", "prims"):
        return None
    names = (op.__name__, op.__name__.partition(".")[0])
    prefix = "prims." * (op.namespace == "prims")
    return next((prefix + name for name in names if prefix + name in RULES), None)


@functools.cache
def to_numpy(dtype: torch.dtype) -> DType:
    name = str(dtype).removeprefix("torch.")
    found = getattr(ml_dtypes if name in graph.EXTENSION_FLOATS else np, name, None)
    if found is None:
        raise context.unsupported(f"dtype {dtype}")
    return graph.supported(found)


def to_torch(dtype: DType) -> torch.dtype:
    return getattr(torch, dtype.name)


def promote(x: Operand, y: Operand) -> DType:
    def make_sample(operand: Operand) -> Any:
        if not isinstance(operand, Node):
            return context.example(operand)
        return torch.empty((0,) * bool(operand.shape), dtype=to_torch(operand.dtype), device="meta")

    return to_numpy(torch.result_type(make_sample(x), make_sample(y)))


def is_narrow(dtype: DType) -> bool:
    return graph.is_float(dtype) and dtype.itemsize < 4


def widen(dtype: DType) -> DType:
    """The dtype in which PyTorch computes."""
    return np.dtype(np.float32 if is_narrow(dtype) else np.uint8 if dtype.kind == "b" else dtype)


def cast(operand: Operand, dtype: DType) -> Node:
    """As PyTorch converts a tensor or a number."""
    if not isinstance(operand, Node):
        operand = graph.convert(operand, _DTYPES_OF_NUMBERS[type(context.example(operand))])
    if operand.dtype == dtype:
        return operand
    if is_narrow(dtype):
        operand = operand.to(np.float32)
    elif graph.is_float(operand.dtype) and dtype.kind in "iu" and dtype.itemsize < 4:
        # What the dtype cannot hold wraps around.
        operand = operand.to(np.int32)
    return operand.to(dtype)


def _fits(number: Any, dtype: DType) -> bool:
    if dtype.kind in "iu":
        return bool(np.iinfo(dtype).min <= number <= np.iinfo(dtype).max)
    largest = math.inf if dtype.kind == "b" else float(ml_dtypes.finfo(dtype).max)
    return not any(largest < abs(part) < math.inf for part in (number.real, number.imag))


def require_fit(operand: Operand, dtype: DType) -> Operand:
    """PyTorch raises an error if a value to fill or bound a tensor with overflows its dtype."""
    if not (isinstance(operand, Node) or context.fix(context.compute(_fits, operand, dtype))):
        raise context.unsupported(f"a number that is out of the range of {dtype}")
    return operand


def read_axis(axis: int, node: Node, more: int = 0) -> int:
    """PyTorch takes 0 and -1 as axes even of a tensor that has none."""
    return axis % max(len(node.shape) + more, 1)


def read_extent(size: context.Value | int) -> Extent:
    """Even a constant is an argument of the program, so that one program serves every size."""
    value = context.compute(int, size) if isinstance(size, context.Value) else None
    if context.example(size) == 1:
        context.fix(size)
        return UNIT
    return Extent(value or context.current().add(size))


def read_shape(sizes: Sequence[context.Value | int]) -> Shape:
    return tuple(map(read_extent, sizes))


def require_cpu(call: Call) -> None:
    """A check of elements would make the host wait for a GPU, which no CUDA graph allows."""
    if not call.is_on_cpu:
        raise context.unsupported("an op that checks its elements on a GPU")


def fail_where(call: Call, is_invalid: Node, node: Node) -> Node:
    """`node`, unless PyTorch raises an error. It then runs the ops itself, to raise it."""
    require_cpu(call)
    return movement.unless(is_invalid, node, must_fail=True)
