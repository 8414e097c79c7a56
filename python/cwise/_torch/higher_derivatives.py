"""Lets autograd differentiate a compiled graph twice, which AOTAutograd refuses.

If the backward pass is itself to be recorded, a hook replaces its results by those of PyTorch's own
ops, which it gets by running the captured graph again.
"""

import contextlib
import dataclasses
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import fx

from .bridge import is_tensor


@dataclasses.dataclass
class _Replay:
    module: fx.GraphModule
    args: Sequence[Any]
    # For each result that the compiled node has made, its place among that node's.
    places: dict[int, int]
    device: torch.device
    autocast: torch.dtype | None
    random_state: Any
    versions: list[int]

    @contextlib.contextmanager
    def _as_before(self) -> Iterator[None]:
        gpus = [self.device] * (self.device.type == "cuda")
        with (
            torch.random.fork_rng(gpus),
            torch.autocast(self.device.type, self.autocast, self.autocast is not None),
        ):
            _get_generator(self.device).set_state(self.random_state)
            yield

    def _differentiate(self, cotangents: Sequence[Any]) -> dict[Any, Any]:
        """By the edge along which each gradient flows on."""
        # A view keeps one argument's gradient apart from those of the others. A copy keeps a batch
        # norm from updating its statistics twice.
        copies = [
            (x.view_as(x) if x.requires_grad else x.clone()) if is_tensor(x) else x
            for x in self.args
        ]
        with self._as_before():
            results = self.module(*copies)
        used = {at: cotangents[place] for at, place in self.places.items()}
        used = {at: cotangent for at, cotangent in used.items() if cotangent is not None}
        variables = {
            tuple(torch.autograd.graph.get_gradient_edge(x)[:2]): copy
            for x, copy in zip(self.args, copies, strict=True)
            if is_tensor(x) and x.requires_grad
        }
        gradients = torch.autograd.grad(
            [results[at] for at in used],
            list(variables.values()),
            list(used.values()),
            create_graph=True,
            allow_unused=True,
        )
        return dict(zip(variables, gradients, strict=True))

    def __call__(self, gradients: Sequence[Any], cotangents: Sequence[Any]) -> Any:
        replaced = None
        if torch.is_grad_enabled() and _list_versions(self.args) == self.versions:
            found = self._differentiate(cotangents)
            edges = torch._C._current_autograd_node().next_functions
            pairs = zip(gradients, edges, strict=True)
            replaced = tuple(None if old is None else found.pop(edge, None) for old, edge in pairs)
        if not torch._C._autograd._get_current_graph_task_keep_graph():
            self.args = ()
        return replaced


def _list_versions(args: Sequence[Any]) -> list[int]:
    return [x._version for x in args if is_tensor(x) and not x.is_inference()]


def _get_generator(device: torch.device) -> torch.Generator:
    is_gpu = device.type == "cuda"
    return torch.cuda.default_generators[device.index] if is_gpu else torch.default_generator


def make_twice_differentiable(
    compiled: Callable[..., Any], module: fx.GraphModule, example_inputs: Sequence[Any]
) -> Callable[..., Any]:
    variables = [x for x in example_inputs if is_tensor(x) and x.requires_grad]
    if not (variables and torch.is_grad_enabled()):
        return compiled
    # Dynamo's guards keep these the same in every call of the graph.
    device = variables[0].device
    is_cast = torch.is_autocast_enabled(device.type)
    autocast = torch.get_autocast_dtype(device.type) if is_cast else None
    # The buffers that the graph writes to, such as a batch norm's statistics.
    inputs = enumerate(torch._guards.TracingContext.get().fw_metadata.input_info)
    buffers = {at for at, x in inputs if x.mutates_data and not x.requires_grad}

    def call(*args: Any) -> Any:
        kept = [x.clone() if at in buffers and is_tensor(x) else x for at, x in enumerate(args)]
        versions, random_state = _list_versions(kept), _get_generator(device).get_state()
        results = compiled(*args)
        made = {at: x for at, x in enumerate(results) if is_tensor(x) and x.grad_fn}
        nodes = {x.grad_fn for x in made.values()}
        node = nodes.pop() if len(nodes) == 1 else None
        # A variable that the graph has written to can no longer be read as it was.
        if node and node.name() == "CompiledFunctionBackward" and _list_versions(kept) == versions:
            places = {at: x.output_nr for at, x in made.items()}
            node.register_hook(
                _Replay(module, kept, places, device, autocast, random_state, versions)
            )
        return results

    return call
