"""Other libraries' arrays, seen through DLPack and handed back as their own kind."""

import contextlib
import contextvars
import functools
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from . import _core
from ._trace.graph import EXTENSION_FLOATS, is_extension_float

Array = np.ndarray[Any, Any]
# DLPack's numbers.
_HOST, _CUDA, _PINNED, _MANAGED = 1, 2, 3, 13
_DEFAULT_STREAM, _NO_STREAM = 1, -1
_VERSION = (1, 0)


# Set while a call runs as a node of autograd, which itself switches autograd off.
tracks = contextvars.ContextVar("cwise.tracks", default=False)


class DeviceView(np.ndarray[Any, Any]):
    """The address and layout of an array on a GPU. Reading an element would crash."""

    def __repr__(self) -> str:
        return f"<{self.dtype} array of shape {self.shape} on a GPU>"

    __str__ = __repr__


@functools.cache
def _get_name(dtype: np.dtype[Any]) -> str:
    """Cached, since NumPy takes microseconds to name a dtype."""
    return dtype.name


@functools.cache
def _is_our_dtype(dtype: Any) -> bool:
    name = str(dtype).removeprefix("torch.")
    numpys = r"bool|u?int(8|16|32|64)|float(16|32|64)|complex(64|128)"
    return name in EXTENSION_FLOATS or bool(re.fullmatch(numpys, name))


def _has_our_dtype(array: Any) -> bool:
    return _is_our_dtype(array.dtype)


class Library:
    """Any library of the Array API. On a GPU, cwise takes the default stream and waits for it."""

    # None if that is not known for the library as a whole.
    is_mutable: bool | None = None
    # Whether its operators and methods are known to promote and round as NumPy's do.
    follows_numpy = False
    # Whether neither the library nor the capsule has said that the array can be written.
    _may_be_immutable = False

    def __init__(self, model: Any) -> None:
        self.model = model
        self.gpu = self._find_gpu()

    def _find_gpu(self) -> int | None:
        kind, number = self.model.__dlpack_device__()
        if kind in (_HOST, _PINNED):
            return None
        if kind in (_CUDA, _MANAGED):
            return int(number)
        device = getattr(self.model, "device", f"a device of DLPack's type {int(kind)}")
        raise TypeError(f"cwise runs on the CPU and on CUDA, but an array is on {device}")

    @property
    def namespace(self) -> Any:
        return (
            self.model.__array_namespace__() if hasattr(self.model, "__array_namespace__") else np
        )

    @staticmethod
    def is_ordinary(array: Any) -> bool:
        """Whether nothing is lost if its memory is read behind the library's back."""
        return array.__dlpack_device__()[0] in (_HOST, _PINNED, _CUDA, _MANAGED)

    @property
    def divides_exactly(self) -> bool:
        """Whether it is known never to multiply by a number's reciprocal instead."""
        return False

    def make_sample(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Any:
        """An array of ones, on which to try an operator."""
        return self.namespace.ones(shape, dtype=getattr(self.namespace, _get_name(dtype)))

    def get_stream(self) -> int:
        return 0

    def _export(self, stream: int | None) -> Any:
        try:
            return self.model.__dlpack__(stream=stream, max_version=_VERSION)
        except TypeError:
            # The library is older than versioned capsules.
            return self.model.__dlpack__(stream=stream)

    def view(self, stream: int) -> Array:
        """Asks the library to order its own work on a GPU before what is queued on `stream`."""
        capsule = self._export(None if self.gpu is None else (stream or _DEFAULT_STREAM))
        seen: Any = _core.from_dlpack(capsule, DeviceView)
        if self.is_mutable is None:
            self._may_be_immutable = not _core.is_versioned(capsule)
        elif not self.is_mutable:
            seen.flags.writeable = False
        return seen  # type: ignore[no-any-return]

    def prepare_write(self, seen: Array, stream: int) -> None:
        """Makes the view read-only if the library itself refuses to write to the array."""
        if not self._may_be_immutable:
            return
        try:
            self.model[...] = self.model
        except Exception:
            seen.flags.writeable = False
        else:
            # On a GPU, that write too must come before ours.
            self.view(stream)
        self._may_be_immutable = False

    def adopt(self, array: Array) -> Any:
        """A result in host memory, with no copy."""
        if not is_extension_float(array.dtype) or self.namespace is np:
            return self.namespace.from_dlpack(array)
        # NumPy exports only its own dtypes.
        bits = self.namespace.from_dlpack(array.view(f"i{array.itemsize}"))
        return bits.view(getattr(self.namespace, _get_name(array.dtype)))

    def make_empty(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Any:
        """A result on the model's GPU, from the library's own allocator."""
        if self.namespace is np:
            raise TypeError(f"{type(self.model).__name__} is on a GPU, but has no array namespace")
        element = getattr(self.namespace, _get_name(dtype))
        return self.namespace.empty(shape, dtype=element, device=self.model.device)

    def adopt_filled(self, array: Any) -> Any:
        """The result that an array from `make_empty` stands for, once it is written."""
        return array

    def follow(self, stream: int) -> None:
        """Orders the library's later work after what is on `stream`."""
        _core.synchronize(self.gpu or 0, stream)

    def note_write(self) -> None:
        pass


class _Jax(Library):
    is_mutable = False

    @staticmethod
    def is_ordinary(array: Any) -> bool:
        return (
            not array.weak_type
            and not array.is_deleted()
            and len(array.devices()) == 1
            and Library.is_ordinary(array)
            and _has_our_dtype(array)
            and sys.modules["jax"].core.trace_ctx.is_top_level()
        )

    def make_empty(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Any:
        """The program writes 64-bit results even where JAX would make 32-bit arrays."""
        jax = sys.modules["jax"]
        with (jax if hasattr(jax, "enable_x64") else jax.experimental).enable_x64(True):
            return super().make_empty(shape, dtype)

    def adopt_filled(self, array: Any) -> Any:
        """Narrows it, as JAX's `from_dlpack` does a result in host memory."""
        dtype = sys.modules["jax"].dtypes.canonicalize_dtype(array.dtype)
        return array if dtype == array.dtype else self.namespace.asarray(array, dtype=dtype)


class _Streaming(Library):
    """A library that tells its current stream, so that the host need not wait."""

    is_mutable = True

    def follow(self, stream: int) -> None:
        if (own := self.get_stream()) != stream:
            _core.order_streams(self.gpu or 0, stream, own)


def list_torch_observers() -> list[Callable[[], Any]]:
    """Each tells whether a mode, a transformation or a tracer of PyTorch's is active."""
    native = sys.modules["torch"]._C
    return [
        native._len_torch_dispatch_stack,
        native._is_torch_function_mode_enabled,
        native._are_functorch_transforms_active,
        native._is_tracing,
    ]


def is_torch_observing() -> bool:
    """Whether PyTorch is to see each op, as when it traces or differentiates forwards."""
    is_dual = sys.modules["torch"].autograd.forward_ad._current_level >= 0
    return is_dual or any(observer() for observer in list_torch_observers())


class _Torch(_Streaming):
    """Goes around DLPack's methods where it can, which here take longer than a small op."""

    @property
    def namespace(self) -> Any:
        return sys.modules["torch"]

    @property
    def divides_exactly(self) -> bool:
        return self.gpu is None

    @staticmethod
    def is_ordinary(array: Any) -> bool:
        torch = sys.modules["torch"]
        return (
            type(array) in (torch.Tensor, torch.nn.Parameter)
            and array.layout is torch.strided
            and (array.is_cpu or (array.is_cuda and not torch.version.hip))
            and not (array.is_nested or array.is_conj() or array.is_neg() or array._is_zerotensor())
            and not is_torch_observing()
            and _has_our_dtype(array)
        )

    def _find_gpu(self) -> int | None:
        if self.model.is_cpu:
            return None
        if self.model.is_cuda and not self.namespace.version.hip:
            return int(self.model.get_device())
        return super()._find_gpu()

    def get_stream(self) -> int:
        # What PyTorch's own compiler calls before each launch.
        return int(self.namespace._C._cuda_getCurrentRawStream(self.gpu))

    def _export(self, stream: int | None) -> Any:
        torch = self.namespace
        if (
            torch.jit.is_tracing()
            or torch._C._len_torch_dispatch_stack()
            or torch.autograd.forward_ad.unpack_dual(self.model).tangent is not None
        ):
            raise RuntimeError(
                "neither tracing, as by torch.jit.trace or make_fx, nor forward-mode autograd can "
                "follow a function of cwise's; call it outside them, or use PyTorch's own"
            )
        tensor = self.model.resolve_conj().resolve_neg()
        # PyTorch's own ordering refuses the per-thread default stream, which CuPy may use.
        if stream is not None and stream != ((own := self.get_stream()) or _DEFAULT_STREAM):
            _core.order_streams(self.gpu or 0, own, stream)
        if type(tensor) in (torch.Tensor, torch.nn.Parameter) and tensor.layout is torch.strided:
            return torch.utils.dlpack.to_dlpack(tensor)
        with contextlib.nullcontext() if stream is None else torch.cuda.device(self.gpu):
            return tensor.detach().__dlpack__(stream=None if stream is None else _NO_STREAM)

    def adopt(self, array: Array) -> Any:
        is_known = not is_extension_float(array.dtype)
        return self.namespace.from_numpy(array) if is_known else super().adopt(array)

    def note_write(self) -> None:
        self.namespace.autograd.graph.increment_version(self.model)


class _CuPy(_Streaming):
    follows_numpy = True

    @staticmethod
    def is_ordinary(array: Any) -> bool:
        return _has_our_dtype(array) if hasattr(array, "dtype") else True

    @property
    def namespace(self) -> Any:
        return sys.modules["cupy"]

    def get_stream(self) -> int:
        with self.model.device:
            return int(self.namespace.cuda.get_current_stream().ptr)

    def make_empty(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Any:
        with self.model.device:
            return self.namespace.empty(shape, dtype)


_LIBRARIES = {("torch", "Tensor"): _Torch, ("jax", "Array"): _Jax, ("cupy", "ndarray"): _CuPy}


def _get_class(module: str, name: str) -> Any:
    """Imports nothing: an instance can exist only if its module is loaded."""
    return getattr(sys.modules.get(module), name, ())


def is_instance(value: Any, module: str, name: str) -> bool:
    return isinstance(value, _get_class(module, name))


@functools.lru_cache(maxsize=64)
def _find_library(kind: type) -> type[Library] | None:
    """None for NumPy's arrays, for JAX's tracers, and for what is no array."""
    if not hasattr(kind, "__dlpack__") or issubclass(
        kind, (np.ndarray, _get_class("jax.core", "Tracer"))
    ):
        return None
    known = (library for name, library in _LIBRARIES.items() if issubclass(kind, _get_class(*name)))
    return next(known, Library)


def is_foreign(value: Any) -> bool:
    kind: type = type(value)
    # cwise's own tracers pass for NumPy's arrays and scalars.
    return bool(_find_library(kind)) and not isinstance(value, (np.ndarray, np.generic))


def is_ordinary(value: Any) -> bool:
    """Whether it is another library's array, which cwise may compute on in that one's place."""
    kind: type = type(value)
    library = _find_library(kind)
    return library is not None and is_foreign(value) and library.is_ordinary(value)


def is_tracked(value: Any) -> bool:
    """Whether PyTorch's autograd is to get a gradient for it."""
    return is_instance(value, "torch", "Tensor") and value.requires_grad and tracks.get()


def find_owners(leaves: Sequence[Any]) -> dict[int, Library]:
    """The library of each foreign array, by its place."""
    owners = {}
    for place, leaf in enumerate(leaves):
        kind: type = type(leaf)
        if library := _find_library(kind):
            owners[place] = library(leaf)
    return owners


def view(array: Any, stream: int) -> Array:
    return find_owners([array])[0].view(stream)


def choose(owners: Iterable[Library]) -> Library | None:
    """Whose arrays the results are, and where: as the first that is on a GPU, else the first."""
    chosen = None
    for owner in owners:
        if not chosen or (chosen.gpu is None and owner.gpu is not None):
            chosen = owner
        elif owner.gpu not in (None, chosen.gpu):
            raise ValueError(
                f"the arrays are on the GPUs [{chosen.gpu}, {owner.gpu}]; move them to one"
            )
    return chosen
