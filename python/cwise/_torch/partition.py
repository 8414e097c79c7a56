"""A part of an FX graph that runs as one program."""

import contextvars
import dataclasses
import operator
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import fx

from .. import _cache, _core, _interop, _targets
from .._direct.tracing import get_bounds
from .._function import Specialization, gains_from_contiguity
from .._report import Report
from .._trace import context, mlir
from . import bridge, translation

_MAX_ROUTES = 16
# Set while a call is being explained.
report: contextvars.ContextVar[Report | None] = contextvars.ContextVar("cwise.report", default=None)


@dataclasses.dataclass(frozen=True)
class Options:
    # Where tensors in host memory are computed.
    target: str = _targets.DEFAULT
    # Whether to take even the ops that PyTorch runs as fast.
    take_all: bool = False
    # Whether the caller may change an argument before the backward pass, as in eager mode.
    copies_saved_arguments: bool = False


def is_write(node: fx.Node) -> bool:
    return node.target is torch.ops.aten.copy_.default


def _run_op(node: fx.Node, args: Any, kwargs: Any) -> Any:
    try:
        return node.target(*args, **kwargs)
    except RuntimeError as error:
        # For a bad target, the whole op raises another class than the gather that it has become.
        if str(node.meta.get("original_aten")) == "aten.nll_loss_forward.default":
            raise IndexError(*error.args) from None
        raise


def _view(argument: Any) -> Any:
    """A tensor as the extension will see it, or None if it has no plain memory."""
    if not bridge.is_tensor(argument):
        return argument
    is_plain = (
        type(argument) in (torch.Tensor, torch.nn.Parameter)
        and torch._C._has_storage(argument)
        and argument.data_ptr()
        and not (argument.is_conj() or argument.is_neg())
    )
    capsule = is_plain and torch.utils.dlpack.to_dlpack(argument)
    return _core.from_dlpack(capsule, _interop.DeviceView) if capsule else None


class Partition(_core.Dispatcher):
    """Takes the values of `inputs`, and returns a tuple with those of `outputs`."""

    def __init__(
        self,
        inputs: Sequence[fx.Node],
        nodes: Sequence[fx.Node],
        outputs: Sequence[fx.Node],
        options: Options,
    ) -> None:
        super().__init__()
        self.__name__ = "partition"
        self.inputs, self.nodes, self.outputs = inputs, nodes, outputs
        self._options = options
        self._device = translation.list_tensors(nodes[-1])[0].device
        # Each with the user's line for each line of its program.
        self._routes: list[tuple[_core.Route, tuple[Any, ...]]] = []
        self._is_refused = False

    def _evaluate(self, values: Sequence[Any], apply: Callable[..., Any]) -> dict[fx.Node, Any]:
        known = dict(zip(self.inputs, values, strict=True))
        for node in self.nodes:
            known[node] = apply(node, *fx.map_arg((node.args, node.kwargs), known.__getitem__))
        return known

    def _run_in_pytorch(self, arguments: Sequence[Any]) -> tuple[Any, ...]:
        known = self._evaluate(arguments, _run_op)
        return tuple(known[node] for node in self.outputs)

    def _specialize(self, seen: Sequence[Any]) -> tuple[_core.Route, tuple[Any, ...]]:
        def translate(node: fx.Node, args: Any, kwargs: Any) -> Any:
            return args[1] if is_write(node) else translation.translate(node, args, kwargs)

        trace = context.Trace()
        values = [trace.add(x, varies=not hasattr(x, "shape")) for x in seen]
        with trace.activate():
            operands = list(map(translation.read_argument, values))
            trace.arguments = [x for x in operands if not isinstance(x, context.Value)]
            known = self._evaluate(operands, translate)
        writes = list(filter(is_write, self.nodes))
        results = [known[node] for node in (*writes, *self.outputs)]
        orders = [translation.get_order(x.meta["val"]) or [] for x in (*writes, *self.outputs)]
        is_contiguous = gains_from_contiguity(seen) and all(x == sorted(x) for x in orders)
        text, inputs, locations = mlir.print_module(results, trace.arguments, is_contiguous)

        gpu = self._device.index if self._device.type == "cuda" else None
        target = self._options.target if gpu is None else _targets.for_arrays_on(gpu)
        computed = [value for value in inputs if value.serial >= len(values)]
        places = {value: place for place, value in enumerate([*values, *computed])}
        specialization = Specialization(
            _cache.get_program(text.encode(), target),
            seen,
            get_bounds(trace),
            trace.make_prologue(len(values), computed),
            [places[value] for value in inputs],
            [*(self.inputs.index(node.args[0]) for node in writes), *[None] * len(self.outputs)],
            operator.itemgetter(slice(len(places) + len(writes), None)),
            may_keep_gil=not _targets.offloads(target),
            needs_contiguous=is_contiguous,
        )
        tensors = bridge.describe_call(
            [not x.varies for x in values], gpu, orders, heeds_modes=False
        )
        trace.release()
        return _core.Route(None, specialization.variant, None, tensors), locations

    def _run(self, arguments: tuple[Any, ...]) -> Any:
        """None if no program can serve the call, or if an index or a divisor is invalid."""
        entry, result = None, None
        for entry in self._routes:  # noqa: B007
            if (result := entry[0].call(arguments)) is not None:
                break
        else:
            seen = list(map(_view, arguments))
            if self._is_refused or any(x is None for x in seen):
                return None
            entry = self._specialize(seen)
            if (result := entry[0].call(arguments)) is not None:
                self._routes = [entry, *self._routes[: _MAX_ROUTES - 1]]
        if explaining := report.get():
            explaining.note_launches(entry[1], self)
        else:
            self._serve(tuple(route for route, _ in self._routes))
        return result

    def _call(self, /, *arguments: Any) -> Any:
        try:
            result = self._run(arguments)
        except (context.TraceError, _core.CompileError):
            # The program is past one of the compiler's limits.
            if self._options.take_all:
                raise
            result, self._is_refused = None, True
        return self._run_in_pytorch(arguments) if result is None else result
