"""Tells the extension how to call programs on PyTorch's tensors."""

import functools
import sys
from collections.abc import Callable, Sequence
from typing import Any

from .. import _core, _interop


def is_tensor(value: Any) -> bool:
    return _interop.is_instance(value, "torch", "Tensor")


def is_module(value: Any) -> bool:
    return _interop.is_instance(value, "torch.nn", "Module")


def needs_own_ops(value: Any) -> bool:
    """Whether it is a tensor that PyTorch is tracing, batching or differentiating forwards."""
    if not (is_tensor(value) and _interop.is_torch_observing()):
        return False
    torch = sys.modules["torch"]
    return bool(
        torch.jit.is_tracing()
        or torch._C._len_torch_dispatch_stack()
        or torch._C._functorch.is_functorch_wrapped_tensor(value)
        or torch.autograd.forward_ad.unpack_dual(value).tangent is not None
    )


def call_in_own_ops(name: str, /, *args: Any, **kwargs: Any) -> Any:
    """Calls the function of NumPy's or cwise's that has this name, on such tensors."""
    from . import numpy_functions

    return numpy_functions.call(name, *args, **kwargs)


def is_available() -> bool:
    """Whether a PyTorch is loaded that has the C functions, as 2.10 is the first to."""
    tensor = getattr(sys.modules.get("torch"), "Tensor", None)
    return type(getattr(tensor, "__dlpack_c_exchange_api__", None)).__name__ == "PyCapsule"


@functools.cache
def connect() -> None:
    torch = sys.modules["torch"]
    native = torch._C

    def make_on_gpu(shape: Any, strides: Any, dtype: Any, gpu: int) -> Any:
        return torch.empty_strided(shape, strides, dtype=dtype, device=f"cuda:{gpu}")

    _core.connect_torch(
        exchange=torch.Tensor.__dlpack_c_exchange_api__,
        library=native.__file__,
        classes=[torch.Tensor, torch.nn.Parameter],
        dtypes=torch,
        # What the code of PyTorch's own compiler calls.
        make_on_cpu=native._dynamo.guards._empty_strided_cpu,
        make_on_gpu=make_on_gpu,
        observers=[
            *_interop.list_torch_observers(),
            native._is_any_autocast_enabled,
            native._dynamo.eval_frame.get_eval_frame_callback,
        ],
        has_no_dual_level=_core.Guard(vars(torch.autograd.forward_ad), "_current_level", -1, False),
        is_grad_enabled=native.is_grad_enabled,
        device_view=_interop.DeviceView,
    )


def describe_call(
    are_tensors: Sequence[bool],
    gpu: int | None,
    orders: Sequence[Sequence[int]] = (),
    heeds_modes: bool = True,
) -> _core.TensorCall:
    connect()
    return _core.TensorCall(are_tensors, gpu, orders, heeds_modes)


def hide_from_dynamo(function: Callable[..., Any]) -> None:
    """Dynamo is then to compile neither this function nor any that it calls."""
    frames = sys.modules["torch"]._C._dynamo.eval_frame
    skip = frames._FrameAction.SKIP
    frames.set_code_exec_strategy(function.__code__, frames._FrameExecStrategy(skip, skip))
