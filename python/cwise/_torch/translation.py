"""Nodes of an FX graph as nodes of ours."""

import operator
import re
from collections.abc import Sequence
from typing import Any

import torch
from torch import fx

from .._direct.tracing import make_stand_in
from .._hooks.sites import Location
from .._trace import context
from .._trace.extents import Extent
from .._trace.graph import Node, Op
from . import elementwise, indexing, reductions, shaping  # noqa: F401
from .rules import RULES, Call, find_name, to_numpy

SYMBOLS = (torch.SymInt, torch.SymFloat, torch.SymBool)


def get_hint(number: Any) -> Any:
    """The value in the call that was compiled, or None if it depends on elements."""
    return number.node.hint if isinstance(number, SYMBOLS) else number


def list_tensors(node: fx.Node) -> list[Any]:
    """The fake tensors that stand for a node's results."""
    value = node.meta.get("val")
    values = value if isinstance(value, list | tuple) else [value]
    return [x for x in values if isinstance(x, torch.Tensor)]


def is_supported(tensor: Any) -> bool:
    """Whether a program can take a tensor such as this fake one."""
    try:
        to_numpy(tensor.dtype)
    except context.TraceError:
        return False
    return (
        tensor.layout is torch.strided
        and (
            tensor.device.type == "cpu" or (tensor.device.type == "cuda" and not torch.version.hip)
        )
        and not (tensor.is_conj() or tensor.is_neg() or tensor.is_nested)
        and all(map(get_hint, tensor.shape))
    )


def get_order(tensor: Any) -> list[int] | None:
    """Its axes from the outermost in memory to the innermost, or None if it is not dense."""
    sizes, strides = (list(map(get_hint, x)) for x in (tensor.shape, tensor.stride()))
    if None in strides or get_hint(tensor.storage_offset()) != 0:
        return None
    order = sorted(range(len(sizes)), key=lambda axis: (-strides[axis], sizes[axis] == 1))
    expected = 1
    for axis in reversed(order):
        if sizes[axis] != 1 and strides[axis] != expected:
            return None
        expected *= sizes[axis]
    return order


def list_locations(node: fx.Node) -> list[Location]:
    """The user's lines that were running when the node was made, the innermost last."""
    frames = re.findall(r'File "(.+)", line (\d+)', node.stack_trace or "")
    return [Location(file, int(line)) for file, line in frames]


def locate(node: fx.Node) -> Location | None:
    return next(reversed(list_locations(node)), None)


def is_view(node: fx.Node) -> bool:
    return node.target.is_view or node.target is torch.ops.aten._unsafe_view.default


def translate(node: fx.Node, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    if node.target is operator.getitem:
        return operator.getitem(*args)
    context.current().location = locate(node)
    first = list_tensors(node)[0]
    call = Call(to_numpy(first.dtype), first.device.type == "cpu")
    return RULES[find_name(node.target) or ""](call, *args, **kwargs)


def read_argument(value: context.Value) -> Any:
    """The node of an array. A number stays as it is."""
    if not hasattr(value.example, "shape"):
        return value
    node = make_stand_in(value).read()
    for extent in node.shape:
        if extent.size == 1:
            extent.assume_static()
    return node


def can_translate(node: fx.Node, take_all: bool) -> bool:
    """Tries the op's rule. Unless `take_all`, a rule declines what PyTorch does faster."""
    tensors = [x for other in (node, *node.all_input_nodes) for x in list_tensors(other)]
    if not (find_name(node.target) and list_tensors(node) and all(map(is_supported, tensors))):
        return False
    if len({x.device for x in tensors}) > 1:
        return False
    trace = context.Trace(may_leave_work=not take_all)

    def make_sample(operand: fx.Node) -> Any:
        value = operand.meta.get("val")
        if isinstance(value, torch.Tensor):
            shape = tuple(Extent(get_hint(size)) for size in value.shape)
            return Node(Op.EMPTY, (), shape, to_numpy(value.dtype))
        if not isinstance(get_hint(value), int | float):
            raise context.unsupported("a number that depends on elements")
        return trace.add(get_hint(value), varies=True)

    try:
        with trace.activate():
            translate(node, *fx.map_arg((node.args, node.kwargs), make_sample))
    except (context.TraceError, ArithmeticError, LookupError, ValueError):
        # The others are for a corner of the op that cwise's own ops refuse.
        return False
    return True
