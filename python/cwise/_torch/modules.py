"""`cwise.jit` of a module."""

import sys
from collections.abc import Callable
from typing import Any


def make_twin(module: Any, jitted: Any, remake: Callable[[Any], Any]) -> Any:
    """A module of a subclass that shares all of `module`'s state, and whose calls are `jitted`'s.

    So it has the same parameters, `state_dict` and mode, and may take the other's place in a model.
    """
    kind = type(module)

    def call(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        if sys.modules["torch"].compiler.is_compiling():
            return kind.__call__(self, *args, **kwargs)
        return jitted(*args, **kwargs)

    members = {
        "__call__": call,
        "__module__": kind.__module__,
        "__reduce_ex__": lambda self, protocol: (remake, (module,)),
        "_replicate_for_data_parallel": lambda self: module._replicate_for_data_parallel(),
    }
    members |= {
        x: staticmethod(getattr(jitted, x)) for x in ("explain", "mlir") if not hasattr(module, x)
    }
    twin: Any = object.__new__(type(kind.__name__, (kind,), members))
    object.__setattr__(twin, "__dict__", vars(module))
    return twin
