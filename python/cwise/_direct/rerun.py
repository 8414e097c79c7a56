"""A trace that serves one call only, for a derivative or for `mlir`. Its Python has its effects."""

import functools
import types
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .. import _cache, _tree
from .._function import Specialization
from .._hooks import follow
from .._hooks.sites import Site
from .._numpy import catalog, creation
from .._numpy.number import Number, is_stand_in
from .._numpy.tracer import Tracer
from .._trace import context, graph, mlir
from .._trace.extents import Extent, sizes
from .._trace.graph import Node, Op
from .meaning import Meaning
from .observer import HASHABLE_CALLEES, Operands, TraceObserver


def _depends_on_arguments(array: Tracer) -> bool:
    sources = {*context.current().arguments, *context.current().variables}
    return not sources.isdisjoint(graph.collect([array.read()]))


def _read_mask(owner: Any, key: Any) -> Any:
    """The indices that a known mask picks, or any other key as it is."""
    is_mask = type(owner) is Tracer and type(key) is np.ndarray and key.dtype == bool and key.ndim
    return key.nonzero() if is_mask and key.shape == sizes(owner.extents)[: key.ndim] else key


class Rerun(TraceObserver):
    def __init__(self, meaning: Meaning | None, target: str | None) -> None:
        """`target` computes what the function needs to know. With None, it may need nothing."""
        super().__init__(meaning)
        self._target = target

    def capture(self, value: Any) -> Any:
        """What the function reads is an input, so that a new value compiles nothing."""
        if self._target is None or type(value) in (bool, int) or id(value) in self.literals:
            return super().capture(value)
        if type(value) is float:
            return context.current().add(value)
        array = np.array(value, graph.supported(np.asarray(value).dtype))
        shape = tuple(map(Extent, array.shape))
        return Node(Op.INPUT, (), shape, array.dtype, context.current().add(array))

    def can_evaluate(self, array: Tracer) -> bool:
        is_varying = context.current().variables.intersection(graph.collect([array.read()]))
        return not (
            self._target is None or self.meaning or (is_varying and graph.is_inexact(array.dtype))
        )

    def evaluate(self, array: Tracer, construct: str, is_branch: bool = False) -> Any:
        trace, node = context.current(), array.read()
        if self._target is None or ":" in self._target:
            raise context.unsupported(f"{construct} as one program")
        nodes = graph.collect([node])
        if not is_branch and graph.is_inexact(node.dtype) and trace.variables.intersection(nodes):
            raise context.unsupported(
                f"{construct}, through which cwise has no derivative", "use what cwise compiles"
            )
        text, inputs, _ = mlir.print_module([node], trace.arguments)
        examples = tuple(value.example for value in inputs)
        program = _cache.get_program(text.encode(), self._target)
        once = Specialization(program, examples, inputs=range(len(examples)), outputs=[None])
        values: Any = once.variant.run(examples)
        if isinstance(values[-1], np.ndarray):
            # A write to this copy would be lost.
            values[-1].flags.writeable = False
            array.storage.is_copied_out |= not is_branch
        return values[-1]

    def _make_real(self, construct: str, value: Any) -> Any:
        return value.fix(construct) if type(value) is Number else self.evaluate(value, construct)

    def fall_back(
        self, error: context.TraceError, function: Any, args: Sequence[Any], kwargs: dict[str, Any]
    ) -> Any:
        """NumPy takes a step that cwise lacks, if no derivative passes through it."""
        # `ufunc.at` would write to the copy in spite of its flag.
        if self.meaning or "out" in kwargs or getattr(function, "__name__", None) == "at":
            raise error
        context.current().failure = None
        make_real = functools.partial(self._make_real, error.construct)
        args, kwargs = _tree.map_leaves(make_real, (tuple(args), kwargs), is_stand_in)
        return function(*args, **kwargs)

    def _follow(self, callee: Any) -> Any:
        if type(callee) is types.FunctionType:
            return follow.make_twin(callee) if follow.is_followed(callee) else None
        return follow.rebind(callee, self._follow)

    def resolve(
        self, callee: Any, args: Sequence[Any], kwargs: dict[str, Any]
    ) -> Callable[..., Any]:
        if self.meaning and type(callee) in HASHABLE_CALLEES and callee in creation.FILLED:
            return creation.FILLED[callee]
        if self.meaning and self.meaning.owns(callee) and any(map(is_stand_in, args)):
            raise context.unsupported(catalog.get_name(callee), "use NumPy's function")
        return self._follow(callee) or callee

    def on_get_item(self, site: Site, owner: Any, key: Any) -> Operands:
        return super().on_get_item(site, owner, key) or (owner, _read_mask(owner, key))

    def on_set_item(self, site: Site, value: Any, owner: Any, key: Any) -> Operands:
        super().on_set_item(site, value, owner, key)
        # A container may outlive the call, so it gets a real array where there can be one.
        if (
            type(owner) is dict
            and type(value) is Tracer
            and self._target
            and not _depends_on_arguments(value)
        ):
            return self.on_publish(site, value, owner, key)
        return (value, owner, _read_mask(owner, key)) if type(value) is Tracer else None

    def on_publish(self, site: Site, value: Any, *owner: Any) -> Operands:
        self.enter(site)
        if not is_stand_in(value):
            return None
        real = self._make_real("an assignment to an attribute or a global", value)
        return real.copy() if isinstance(real, np.ndarray) else real, *owner
