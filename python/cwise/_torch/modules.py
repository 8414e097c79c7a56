"""`cwise.jit` of a module."""

import functools
from collections.abc import Callable
from typing import Any

from .._hooks import follow
from . import bridge


def _share_state(kind: type, module: Any) -> Any:
    other: Any = object.__new__(kind)
    object.__setattr__(other, "__dict__", vars(module))
    return other


def _get_from_forward(name: str, module: Any) -> Any:
    return getattr(module.forward, name)


def has_python_forward(value: Any) -> bool:
    """Whether it is a module, and not one of TorchScript's."""
    return bridge.is_module(value) and callable(follow.find_in_class(type(value), "forward"))


def jit_module(module: Any, jit: Callable[[Any], Any]) -> Any:
    """A module of a subclass whose `forward` is jitted, and which shares all of `module`'s state.

    So it has the same parameters, hooks and mode, and may take the other's place in a model.
    """
    kind = type(module)
    members = {
        "forward": jit(kind.forward),
        "__module__": kind.__module__,
        # Pickle cannot find the subclass by its name.
        "__reduce_ex__": lambda self, protocol: (jit, (_share_state(kind, self),)),
    }
    for name in ("explain", "mlir"):
        if not hasattr(module, name):
            members[name] = property(functools.partial(_get_from_forward, name))
    return _share_state(type(kind.__name__, (kind,), members), module)
