"""`cwise.jit` on PyTorch's API: Dynamo captures the function, and the back end runs it."""

import functools
import itertools
import weakref
from collections.abc import Callable, Sequence
from typing import Any

import torch
import torch._dynamo
import torch._inductor.config
from torch import fx
from torch._dynamo.types import ConvertFrameReturn

from .._report import Report
from .._trace import context
from . import backend, eager_behaviour, higher_derivatives, partition, translation
from .partition import Options, Partition

_SETTINGS = {
    # NumPy is to run its own functions.
    "trace_numpy": False,
    # A hook may be added after the first call.
    "skip_nnmodule_hook_guards": False,
    # Dynamo's 8 graphs suit a model, but not a helper that is called on many dtypes and ranks.
    "recompile_limit": 64,
}
_serials = itertools.count()


def _list_left(graph: fx.Graph) -> list[fx.Node]:
    """The ops on tensors that PyTorch is to run."""
    ops = (x for x in graph.nodes if isinstance(x.target, torch._ops.OpOverload))
    return [x for x in ops if translation.list_tensors(x) and not translation.is_view(x)]


class Captured:
    def __init__(self, function: Callable[..., Any], options: Options, is_strict: bool) -> None:
        def call(*args: Any, **kwargs: Any) -> Any:
            return function(*args, **kwargs)

        self._options, self._is_strict = options, is_strict
        self._partitions: weakref.WeakSet[Partition] = weakref.WeakSet()
        self._left: list[tuple[Any, str]] = []
        # Dynamo keeps graphs by their code object, and what it has learnt of sizes by its name.
        call.__code__ = call.__code__.replace(co_name=f"call_{next(_serials)}")
        optimizer = torch._dynamo.optimize(self._compile, nopython=is_strict)
        optimizer.callback = functools.partial(self._convert_frame, optimizer.callback)
        self.call: Callable[..., Any] = optimizer(call)

    def _convert_frame(self, convert: Callable[..., Any], *args: Any) -> Any:
        """A frame that cannot be captured runs as it is, and raises its own errors."""
        try:
            # With `fallback_random`, a draw whose result is not used still advances the generator.
            with (
                torch._dynamo.config.patch(_SETTINGS),
                torch._inductor.config.patch(fallback_random=True),
            ):
                return convert(*args)
        except torch._dynamo.exc.TorchRuntimeError:
            # The arguments do not suit one of the ops, but those of another call may.
            return ConvertFrameReturn(apply_to_code=False)
        except Exception as error:
            if not self._is_strict:
                return ConvertFrameReturn()
            cause = getattr(error, "inner_exception", error)
            if isinstance(cause, context.TraceError):
                raise cause from None
            reason = str(cause).partition("\n")[0]
            raise context.TraceError(f"PyTorch cannot capture the function: {reason}") from error

    def _inspect(self, graph: fx.Graph) -> None:
        self._partitions |= {x.target for x in graph.nodes if isinstance(x.target, Partition)}
        for node in _list_left(graph):
            location = translation.locate(node)
            if self._is_strict:
                raise context.TraceError(f"{location}: cwise cannot compile {node.target}")
            self._left.append((location, str(node.target)))

    def _compile(self, module: fx.GraphModule, example_inputs: Sequence[Any]) -> Any:
        if eager_behaviour.has_tried_op(module.graph):
            raise context.TraceError("cwise cannot compile an op whose error is to be caught")
        if eager_behaviour.has_several_variables(module.graph):
            reason = "several results that need gradients"
            if self._is_strict:
                raise context.TraceError(f"cwise cannot compile {reason}")
            self._left.append((translation.locate(module.graph.output_node().prev), reason))
            return module.forward
        compiled = backend.compile_with(self._options, module, example_inputs, self._inspect)
        return higher_derivatives.make_twice_differentiable(compiled, module, example_inputs)

    def explain(self, report: Report, /, *args: Any, **kwargs: Any) -> Any:
        # Each partition's next call then passes through Python, which reports it.
        for known in self._partitions:
            known._serve(())
        token = partition.report.set(report)
        try:
            return self.call(*args, **kwargs)
        finally:
            partition.report.reset(token)
            for location, op in dict.fromkeys(self._left):
                if location:
                    report.note_step(location, op, library="PyTorch")
