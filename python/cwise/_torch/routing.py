"""Which calls of a jitted function PyTorch's compiler captures."""

import functools
import sys
import weakref
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from .. import _core, _interop, _targets
from .._arguments import Options, Role
from .._numpy.tracer import is_plain_array
from . import bridge, mentions

if TYPE_CHECKING:
    from .capture import Captured

_routers: "weakref.WeakValueDictionary[int, Router]" = weakref.WeakValueDictionary()


def _run_hidden(hooked: _core.HookedCall, /, *args: Any, **kwargs: Any) -> Any:
    return hooked.run(args, kwargs)


class Router:
    def __init__(
        self, function: Callable[..., Any], options: Options, general_path: Callable[..., Any]
    ) -> None:
        self._function, self._options, self._general_path = function, options, general_path
        # By the classes of the modules among the arguments.
        self._libraries: dict[tuple[type, ...], set[str]] = {}
        self._has_met_dynamo = False
        _routers[id(self)] = self

    def _find_libraries(self, modules: Sequence[Any]) -> set[str]:
        key = tuple(map(type, modules))
        if key not in self._libraries:
            self._libraries[key] = mentions.find_libraries([self._function, *modules])
        return self._libraries[key]

    @functools.cached_property
    def captured(self) -> "Captured":
        from . import capture, partition

        target, is_strict = self._options.target, self._options.is_strict
        take_all = is_strict or _targets.offloads(target)
        options = partition.Options(target, take_all, copies_saved_arguments=True)
        return capture.Captured(self._function, options, is_strict)

    def is_torch_code(self, args: Sequence[Any], leaves: Sequence[Any]) -> bool:
        """Whether the call uses PyTorch, and neither NumPy's functions nor other arrays."""
        if not bridge.is_available() or _interop.is_torch_observing():
            return False
        others = [x for x in leaves if not bridge.is_tensor(x)]
        if any(is_plain_array(x) or _interop.is_foreign(x) for x in others):
            return False
        libraries = self._find_libraries(list(filter(bridge.is_module, args)))
        return ("torch" in libraries or len(others) < len(leaves)) and "numpy" not in libraries

    @staticmethod
    def must_capture(leaves: Sequence[Any]) -> bool:
        """Whether the call cannot be one program of cwise's own, whatever the function does."""
        torch = sys.modules["torch"]
        is_tracked = any(bridge.is_tensor(x) and x.requires_grad for x in leaves)
        return bool((is_tracked and torch.is_grad_enabled()) or torch._C._is_any_autocast_enabled())

    def hide_from_dynamo(self, hooked: _core.HookedCall) -> Any:
        """Keeps a caller's `torch.compile` out of the hooks."""
        return functools.partial(_run_hidden, hooked) if self._has_met_dynamo else hooked

    def prepare_for_dynamo(self) -> bool:
        """Whether Dynamo may trace the function. It has its own meaning for NumPy's."""
        bridge.hide_from_dynamo(self._general_path)
        bridge.hide_from_dynamo(_run_hidden)
        self._has_met_dynamo = True
        return self._options.role is Role.FUNCTION and "numpy" not in self._find_libraries([])


def is_traced_by_dynamo(router: int) -> bool:
    """Whether Dynamo is tracing a call of a jitted function, and is to trace its body.

    Dynamo runs this for real, but only on constants, so it takes the router's `id`.
    """
    is_tracing = (
        "torch._dynamo" in sys.modules and sys.modules["torch"]._guards.TracingContext.try_get()
    )
    return bool(is_tracing) and _routers[router].prepare_for_dynamo()


# What `torch.compiler.assume_constant_result` does.
vars(is_traced_by_dynamo)["_dynamo_marked_constant"] = True
