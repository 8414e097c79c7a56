"""`torch.compile(backend="cwise")`."""

import dataclasses
import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any
from unittest import mock

import torch
from torch import fx
from torch._dynamo.backends.common import aot_autograd
from torch._functorch import partitioners

from .. import _targets
from . import bridge, translation
from .decompositions import list_decompositions
from .grouping import Grouping, Kind
from .partition import Options, Partition, is_write

# The cut knows which ops Inductor fuses with their users. cwise fuses these too.
_ALSO_FUSED = """cat constant_pad_nd copy detach flip masked_fill repeat roll select_scatter
    slice_scatter split_with_sizes stack transpose unbind"""


def _copy_saved_arguments(forward: fx.GraphModule, result_count: int, places: set[int]) -> None:
    """Has the graph save copies of the arguments at `places`, and of views of them."""
    graph, output = forward.graph, forward.graph.output_node()
    arguments = {x for at, x in enumerate(graph.find_nodes(op="placeholder")) if at in places}
    returned = list(output.args[0])
    for at, saved in enumerate(returned[result_count:], result_count):
        base = saved
        while isinstance(base.target, torch._ops.OpOverload) and translation.is_view(base):
            base = base.args[0]
        # The backward graph expects the same strides, which only a dense copy has.
        if base in arguments and translation.get_order(saved.meta["val"]) is not None:
            with graph.inserting_before(output):
                returned[at] = graph.call_function(torch.ops.aten.clone.default, (saved,))
            returned[at].meta = saved.meta.copy()
    output.args = (tuple(returned),)


def _split_off_backward(copied: set[int], *args: Any, **kwargs: Any) -> Any:
    """A minimum cut chooses what to save, and the backward graph computes the rest again."""
    usual = partitioners.get_default_op_list()
    more = [getattr(torch.ops.aten, name) for name in _ALSO_FUSED.split()]
    ours = dataclasses.replace(
        usual,
        fusible_ops=usual.fusible_ops.union(more),
        recomputable_ops=usual.recomputable_ops.union(more),
    )
    # The cut takes no list of ops as an argument.
    with mock.patch.object(partitioners, "get_default_op_list", return_value=ours):
        forward, backward = partitioners.min_cut_rematerialization_partition(*args, **kwargs)
    _copy_saved_arguments(forward, kwargs["num_fwd_outputs"], copied)
    return forward, backward


class _Rewriter:
    """Builds the graph in which each group is one call."""

    def __init__(self, old: fx.Graph, options: Options) -> None:
        self.graph = fx.Graph()
        self._options = options
        self._grouping = Grouping(old, options.take_all)
        self._places = {node: place for place, node in enumerate(old.nodes)}
        self._copies: dict[fx.Node, fx.Node] = {}
        for step in self._grouping.list_steps():
            if isinstance(step, list):
                self._add_partition(step)
            else:
                self._copy(step)

    def _copy(self, node: fx.Node) -> fx.Node:
        """A free node is copied when something first needs it."""
        if node not in self._copies:
            self._copies[node] = self.graph.node_copy(node, self._copy)
        return self._copies[node]

    def _is_free(self, node: fx.Node) -> bool:
        return self._grouping.kinds[node] is Kind.FREE

    def _is_inside(self, node: fx.Node, members: set[fx.Node]) -> bool:
        """Whether the partition computes the node, and does not take it as an input.

        PyTorch makes the views of stored tensors, unless they repeat elements.
        """
        if not self._is_free(node) or not translation.list_tensors(node):
            return node in members
        bases = list(filter(translation.list_tensors, node.all_input_nodes))
        is_stretched = node.target is torch.ops.aten.expand.default
        return is_stretched or not bases or self._is_inside(bases[0], members)

    def _is_used_outside(self, node: fx.Node, members: set[fx.Node]) -> bool:
        return any(
            self._is_used_outside(user, members) if self._is_free(user) else user not in members
            for user in node.users
        )

    def _add_partition(self, group: list[fx.Node]) -> None:
        members = set(group)
        nodes, inputs = list(group), {}
        for node in nodes:
            for operand in node.all_input_nodes:
                if not self._is_inside(operand, members):
                    inputs[operand] = self._copy(operand)
                elif operand not in nodes:
                    nodes.append(operand)
        nodes.sort(key=self._places.__getitem__)
        outputs = [x for x in group if not is_write(x) and self._is_used_outside(x, members)]
        partition = Partition(list(inputs), nodes, outputs, self._options)
        call = self.graph.call_function(partition, tuple(inputs.values()))
        for index, node in enumerate(outputs):
            self._copies[node] = self.graph.call_function(operator.getitem, (call, index))
        for write in filter(is_write, group):
            self._copies[write] = self._copies[write.args[0]]


def _compile_aten(
    options: Options, inspect: Callable[[fx.Graph], Any] | None, module: fx.GraphModule, _: Any
) -> Callable[[list[Any]], Any]:
    graph = _Rewriter(module.graph, options).graph
    if inspect:
        inspect(graph)
    # Given a list that it may empty, the code frees each saved tensor after its last use.
    graph.set_codegen(fx.graph._BoxedCodeGen())
    run = functools.partial(fx.GraphModule(module, graph).forward)
    run._boxed_call = True  # type: ignore[attr-defined]
    return run


def compile_with(
    options: Options,
    module: fx.GraphModule,
    example_inputs: Sequence[Any],
    inspect: Callable[[fx.Graph], Any] | None = None,
) -> Any:
    """`inspect` is shown each graph that will run, forward and backward."""
    if not bridge.is_available():
        raise RuntimeError(f"cwise's back end needs PyTorch 2.10 or later, not {torch.__version__}")
    # Autograd allows no write to a leaf that needs a gradient, so those need no copy.
    computed = {at for at, x in enumerate(example_inputs) if bridge.is_tensor(x) and not x.is_leaf}
    copied = computed if options.copies_saved_arguments else set()
    compile_module = aot_autograd(
        fw_compiler=functools.partial(_compile_aten, options, inspect),
        decompositions=list_decompositions(),
        partition_fn=functools.partial(_split_off_backward, copied),
        keep_inference_input_mutations=True,
    )
    # No program overwrites a saved tensor, so `retain_graph` need not be refused.
    with torch._functorch.config.patch(donated_buffer=False):
        return compile_module(module, example_inputs)


def compile_graph(
    module: fx.GraphModule,
    example_inputs: Sequence[Any],
    options: dict[str, Any] | None = None,
    mode: str | None = None,
) -> Any:
    """The entry point. A `mode` tunes PyTorch's own back end, and changes nothing here."""
    given = dict(options or {})
    target = _targets.check(given.pop("target", _targets.DEFAULT))
    take_all = bool(given.pop("take_all", False)) or _targets.offloads(target)
    if given:
        raise ValueError(f"unknown options {sorted(given)}; cwise has 'target' and 'take_all'")
    return compile_with(Options(target, take_all), module, example_inputs)
