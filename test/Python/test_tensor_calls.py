"""The extension's calls on CUDA tensors, with stand-ins for PyTorch and for the driver."""

import ctypes
import subprocess
import types

import numpy as np

import device_array
from cwise import _cache, _core, _interop
from cwise._function import Specialization
from harness.library import CUDA, Tensor
from harness.logging_driver import with_logging_driver

STREAM, GPU = 70, 1
SOURCE = b"""
func.func @main(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %top = cwise.reduce_max %x {axes = array<i64: 0, 1>} : (tensor<?x?xf32>) -> tensor<f32>
  %0 = cwise.broadcast_sub %x, %top : (tensor<?x?xf32>, tensor<f32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}"""
THREADS = "int torch_get_num_threads() { return 0; } int torch_parallel_for() { return 0; }"


class FakeTensor:
    def __init__(self, shape, strides, dtype="float32", gpu=GPU):
        self.strides, self.gpu = strides, gpu
        self.memory = device_array.empty(shape, dtype, gpu).memory
        self.words = [(ctypes.c_int64 * 64)(*x) for x in (shape, strides)]

    def is_neg(self):
        return False


@ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.POINTER(Tensor))
def describe(tensor, out):
    out[0] = Tensor(tensor.memory.address, CUDA, tensor.gpu, 2, 2, 32, 1, *tensor.words, 0)
    return 0


@ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_int32, ctypes.c_int32, ctypes.POINTER(ctypes.c_size_t))
def get_stream(kind, gpu, out):
    out[0] = STREAM if (kind, gpu) == (CUDA, GPU) else 0
    return 0


# DLPack's table: its version, four pointers that cwise does not use, and those two functions.
TABLE = (ctypes.c_void_p * 7)(
    1, 0, 0, 0, 0, *(ctypes.cast(x, ctypes.c_void_p) for x in (describe, get_stream))
)
NAME = b"dlpack_exchange_api"


def connect():
    subprocess.run(
        ["cc", "-shared", "-xc", "-", "-o", "fake.so"], input=THREADS.encode(), check=True
    )
    ctypes.CDLL("./fake.so")
    make_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, *[ctypes.c_void_p] * 3)(
        ("PyCapsule_New", ctypes.pythonapi)
    )
    names = type("Names", (), {"__getattr__": lambda self, name: name})()
    level = types.SimpleNamespace(value=-1)
    _core.connect_torch(
        *(make_capsule(TABLE, NAME, None), "./fake.so", [FakeTensor], names, print, FakeTensor, []),
        *(_core.Guard(level, "value", -1, False), bool, _interop.DeviceView),
    )


@with_logging_driver("80,90")
def test_a_call_is_queued_on_the_current_stream_of_the_tensors_gpu(driver):
    connect()
    program = _cache.get_program(SOURCE, f"cuda:{GPU}")
    variant = Specialization(program, [np.empty((2, 2), "f")], inputs=[0], outputs=[None]).variant
    route = _core.Route(None, variant, None, _core.TensorCall([True], GPU, [[1, 0]], False))
    assert route.call((FakeTensor((3, 4), (4, 1), gpu=0),)) is None

    x = FakeTensor((3, 4), (4, 1))
    for is_capturing in (False, True):
        driver.capture(STREAM * is_capturing)
        driver.forget()
        result = route.call((x,))
        calls = driver.get_calls()
        assert (type(result), result.gpu, result.strides) == (FakeTensor, GPU, (1, 3))
        assert {(x.device, x.stream) for x in calls.named("cuLaunchKernel")} == {(GPU, STREAM)}
        assert not calls.named("cuStreamSynchronize", "cuEventSynchronize", "cuMemcpyHtoDAsync_v2")
