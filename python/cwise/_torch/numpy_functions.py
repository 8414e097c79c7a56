"""NumPy's and cwise's functions as PyTorch's ops, for when PyTorch is to see each op."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import torch._numpy
from torch.utils import _pytree

# The Array API's names, and SciPy's, for functions that PyTorch knows by others.
_NAMES = {
    f"a{name}": f"arc{name}" for name in ("cos", "cosh", "sin", "sinh", "tan", "tan2", "tanh")
}
_NAMES |= {"pow": "power", "bitwise_invert": "invert", "lgamma": "gammaln"}
_NAMES |= {f"bitwise_{side}_shift": f"{side}_shift" for side in ("left", "right")}


def _find(name: str) -> Callable[..., Any] | None:
    """PyTorch has NumPy's functions, with NumPy's promotion, for its own compiler."""
    name = _NAMES.get(name, name)
    if found := getattr(torch._numpy, name, None):
        return found
    special = torch.rsqrt if name == "rsqrt" else getattr(torch.special, name, None)
    return special and (lambda *arrays: special(*(torch._numpy.asarray(x).tensor for x in arrays)))


def call(name: str, /, *args: Any, **kwargs: Any) -> Any:
    function = _find(name)
    if not function:
        raise RuntimeError(
            f"PyTorch has no op for {name}, and so cannot trace, batch or differentiate it here"
        )

    def wrap(value: Any) -> Any:
        is_array = isinstance(value, torch.Tensor | np.ndarray)
        return torch._numpy.ndarray(torch.as_tensor(value)) if is_array else value

    args, kwargs = _pytree.tree_map(wrap, (args, kwargs))
    return _pytree.tree_map_only(
        torch._numpy.ndarray, lambda x: x.tensor, function(*args, **kwargs)
    )
