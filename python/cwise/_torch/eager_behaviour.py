"""Finds the graphs that would not behave as in eager mode if they were compiled."""

import dis
import itertools
import types
from collections.abc import Iterator

import torch
from torch import fx

from . import translation


def _list_tried_lines(code: types.CodeType) -> Iterator[int]:
    """The lines within a `try` that has an `except`, as opposed to a `finally` or a `with`."""
    bytecode = dis.Bytecode(code)
    steps = list(bytecode)
    for entry in bytecode.exception_entries:  # type: ignore[attr-defined]
        handler = [x.opname for x in steps if x.offset >= entry.target]
        # The class to match is loaded first, and a bare `except` drops the exception.
        rest = itertools.dropwhile(lambda name: name.startswith(("LOAD_", "BUILD_")), handler[1:])
        if handler[0] == "PUSH_EXC_INFO" and next(rest) in ("CHECK_EXC_MATCH", "POP_TOP"):
            covered = (x for x in steps if entry.start <= x.offset < entry.end)
            yield from (x.positions.lineno for x in covered if x.positions and x.positions.lineno)


def has_tried_op(graph: fx.Graph) -> bool:
    """Whether an `except` is to catch an op's error. The graph runs outside the `try`."""
    codes = torch._guards.TracingContext.get().traced_code
    tried = {(code.co_filename, line) for code in codes for line in _list_tried_lines(code)}
    ops = (node for node in graph.nodes if node.op.startswith("call"))
    return any(place in tried for node in ops for place in translation.list_locations(node))


def has_several_variables(graph: fx.Graph) -> bool:
    """Whether several results need gradients. As one node of autograd, they could not be
    differentiated apart, nor one by another, and a NaN would leak out of one that is not used."""
    results = (x for x in graph.output_node().all_input_nodes if x.op != "placeholder")
    examples = (x.meta.get("example_value") for x in results)
    return sum(isinstance(x, torch.Tensor) and x.requires_grad for x in examples) > 1
