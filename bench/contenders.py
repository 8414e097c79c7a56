"""How each system runs a case, as its users would call it."""

import dataclasses
import functools
import math
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from cases import EXTRA_CASES, Case
from formula_text import Formula
from mlir_text import TosaWriter, write_program
from reference import as_list, numpy_namespace, with_erf
from stock_mlir import compile_tosa

Call = Callable[[], Any]
Arrays = Sequence[np.ndarray]


def time_on_host(call: Call, count: int) -> float:
    start = time.perf_counter()
    for _ in range(count):
        call()
    return (time.perf_counter() - start) * 1e3


@dataclasses.dataclass
class Entry:
    call: Call
    to_numpy: Callable[[Any], np.ndarray] = np.asarray
    # The milliseconds that a number of calls take.
    timer: Callable[[Call, int], float] = time_on_host


def enter_all(calls: Sequence[Call]) -> Entry:
    """For systems that compute one result in a call."""
    return Entry(calls[0] if len(calls) == 1 else lambda: [call() for call in calls])


def is_one_formula(case: Case) -> bool:
    return not (case.backward or case.in_place or case.moves)


def is_bfloat16(x: np.ndarray) -> bool:
    return x.dtype.name == "bfloat16"


def jit_with_cwise(case: Case, target: str = "cpu") -> Callable[..., Any]:
    import cwise

    function = cwise.jit(functools.partial(case.function, with_erf(np, cwise.erf)), target=target)
    return cwise.vjp(function) if case.backward else function


def enter_cwise(case: Case, arrays: Arrays, target: str, threads: int | None = None) -> Entry:
    import cwise

    cwise.set_threads(threads)
    return Entry(functools.partial(jit_with_cwise(case), *arrays))


def enter_opencl(case: Case, arrays: Arrays, target: str) -> Entry:
    """Its time includes the copies to and from the device."""
    return Entry(functools.partial(jit_with_cwise(case, "opencl"), *arrays))


def enter_cwise_text(case: Case, arrays: Arrays, target: str, is_dynamic: bool) -> Entry | None:
    import cwise

    if case in EXTRA_CASES:
        return None
    source = write_program(case, arrays, is_dynamic)
    return Entry(functools.partial(cwise.compile(source, vjp=case.backward), *arrays))


def enter_numpy(case: Case, arrays: Arrays, target: str) -> Entry | None:
    if case.backward:
        return None
    return Entry(functools.partial(case.function, numpy_namespace(), *arrays))


def enter_numexpr(case: Case, arrays: Arrays, target: str) -> Entry | None:
    import numexpr

    if not is_one_formula(case) or is_bfloat16(arrays[0]):
        return None
    formula = Formula(case)
    if any("erf(" in text for text in formula.texts):
        return None
    values = formula.constants | dict(zip(formula.parameters, arrays, strict=True))
    return enter_all([functools.partial(numexpr.evaluate, x, values) for x in formula.texts])


def enter_numba(case: Case, arrays: Arrays, target: str, threads: str) -> Entry | None:
    import numba

    if not is_one_formula(case) or is_bfloat16(arrays[0]):
        return None
    formula = Formula(case)
    scope = vars(with_erf(np, math.erf)) | formula.constants
    types = [numba.from_dtype(x.dtype) for x in arrays]
    results = as_list(case.function(numpy_namespace(), *(x.flat[:1] for x in arrays)))

    def bind(text: str, result: np.ndarray) -> Call:
        scalar = eval(f"lambda {', '.join(formula.parameters)}: {text}", scope)
        signature = numba.from_dtype(result.dtype)(*types)
        return functools.partial(numba.vectorize([signature], target=threads)(scalar), *arrays)

    return enter_all(list(map(bind, formula.texts, results)))


def enter_torch(case: Case, arrays: Arrays, target: str, compiler: str | None = None) -> Entry:
    import torch

    def convert(x: np.ndarray) -> Any:
        if is_bfloat16(x):
            return torch.from_numpy(x.view(np.int16)).view(torch.bfloat16).to(target)
        return torch.from_numpy(x).to(target)

    def forward(*inputs: Any) -> Any:
        return (case.in_torch or case.function)(torch, *inputs)

    def backward(*inputs: Any) -> Any:
        return torch.func.vjp(forward, *inputs[:-1])[1](inputs[-1])

    def time_on_device(call: Call, count: int) -> float:
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        time_on_host(call, count)
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end))

    function: Any = backward if case.backward else forward
    if compiler == "cwise":
        function = jit_with_cwise(case)
    elif compiler == "torch":
        torch.compiler.reset()
        function = torch.compile(function, dynamic=False)
    return Entry(
        functools.partial(function, *map(convert, arrays)),
        lambda x: (x if x.is_complex() else x.double()).cpu().numpy(),
        time_on_device if target == "cuda" else time_on_host,
    )


def enter_jax(case: Case, arrays: Arrays, target: str) -> Entry:
    import jax
    import jax.scipy.special

    jax.config.update("jax_enable_x64", True)
    forward = functools.partial(case.function, with_erf(jax.numpy, jax.scipy.special.erf))

    def backward(*inputs: Any) -> Any:
        return jax.vjp(forward, *inputs[:-1])[1](inputs[-1])

    updated = range(len(arrays) - 1 if case.in_place else 0)
    chosen: Any = backward if case.backward else forward
    function = jax.jit(chosen, donate_argnums=tuple(updated))
    inputs = jax.device_put(list(arrays), jax.devices(target)[0])

    def update() -> Any:
        inputs[: len(updated)] = results = function(*inputs)
        return results

    def time_to_completion(call: Call, count: int) -> float:
        if target == "cpu":
            return time_on_host(lambda: jax.block_until_ready(call()), count)
        # JAX offers no events, so a queue of calls hides the host's share.
        queued = time_on_host(call, count - 1)
        return queued + time_on_host(lambda: jax.block_until_ready(call()), 1)

    call = update if case.in_place else functools.partial(function, *inputs)
    return Entry(call, np.array, time_to_completion)


def enter_cupy(case: Case, arrays: Arrays, target: str) -> Entry | None:
    import cupy
    import cupyx.scipy.special

    if not is_one_formula(case) or is_bfloat16(arrays[0]):
        return None
    namespace = with_erf(cupy, cupyx.scipy.special.erf)
    namespace.asin = cupy.arcsin
    namespace.clip = lambda x, low, high: cupy.maximum(x, low)
    fused = cupy.fuse(kernel_name=case.name)(lambda *inputs: case.function(namespace, *inputs))

    def time_on_device(call: Call, count: int) -> float:
        start, end = cupy.cuda.Event(), cupy.cuda.Event()
        start.record()
        time_on_host(call, count)
        end.record()
        end.synchronize()
        return float(cupy.cuda.get_elapsed_time(start, end))

    return Entry(functools.partial(fused, *map(cupy.asarray, arrays)), cupy.asnumpy, time_on_device)


def enter_stock_mlir(case: Case, arrays: Arrays, target: str) -> Entry | None:
    if not is_one_formula(case) or is_bfloat16(arrays[0]):
        return None
    rank = max(x.ndim for x in arrays)
    padded = [x.reshape((1,) * (rank - x.ndim) + x.shape) for x in arrays]
    try:
        source, result = TosaWriter(is_dynamic=False).write(case, padded)
    except LookupError:
        return None
    function = compile_tosa(source)

    def call() -> np.ndarray:
        out = np.empty(result.shape, bool if result.element == "i1" else arrays[0].dtype)
        function(*padded, out)
        return out

    return Entry(call)


Contender = Callable[[Case, Arrays, str], Entry | None]
OURS: dict[str, Contender] = {
    "cwise": enter_cwise,
    "1 thread": functools.partial(enter_cwise, threads=1),
    "static": functools.partial(enter_cwise_text, is_dynamic=False),
    "dynamic": functools.partial(enter_cwise_text, is_dynamic=True),
}
FRAMEWORKS: dict[str, Contender] = {
    "PyTorch": enter_torch,
    "torch.compile": functools.partial(enter_torch, compiler="torch"),
    "JAX": enter_jax,
}
CPU_PEERS: dict[str, Contender] = {
    "NumPy": enter_numpy,
    "numexpr": enter_numexpr,
    "Numba": functools.partial(enter_numba, threads="cpu"),
    "Numba parallel": functools.partial(enter_numba, threads="parallel"),
    **FRAMEWORKS,
    "stock MLIR": enter_stock_mlir,
}
GPU_PEERS: dict[str, Contender] = {**FRAMEWORKS, "cupy.fuse": enter_cupy}
# These race only if they are named.
OPTIONAL: dict[str, Contender] = {"OpenCL": enter_opencl}
ON_TENSORS = "cwise.jit"
CONTENDERS = OURS | OPTIONAL | CPU_PEERS | GPU_PEERS
CONTENDERS[ON_TENSORS] = functools.partial(enter_torch, compiler="cwise")
