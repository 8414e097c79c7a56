"""Calls a shared library from cwise-compile as a C program would, on NumPy's memory."""

import ctypes as c

import numpy as np

from .commands import compile_to

OK, BAD_ARGUMENT, BAD_SHAPE, OUT_OF_MEMORY = range(4)
HOST, CUDA = 1, 2
CODES = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}


class Tensor(c.Structure):
    _fields_ = [
        ("data", c.c_void_p),
        ("device_type", c.c_int32),
        ("device_id", c.c_int32),
        ("rank", c.c_int32),
        ("code", c.c_uint8),
        ("bits", c.c_uint8),
        ("lanes", c.c_uint16),
        ("shape", c.POINTER(c.c_int64)),
        ("strides", c.POINTER(c.c_int64)),
        ("offset", c.c_uint64),
    ]


class Call(c.Structure):
    _fields_ = [
        ("arguments", c.POINTER(Tensor)),
        ("argument_count", c.c_int32),
        ("results", c.POINTER(Tensor)),
        ("result_count", c.c_int32),
        ("stream", c.c_void_p),
    ]


def describe(array, device_address=None):
    """A view of `array`, or of memory on the GPU that has its layout."""
    if isinstance(array, Tensor):
        return array
    words = c.c_int64 * 64
    place = (array.ctypes.data, HOST) if device_address is None else (device_address, CUDA)
    element = (CODES[array.dtype.kind], 8 * array.itemsize, 1)
    strides = (stride // array.itemsize for stride in array.strides)
    return Tensor(*place, 0, array.ndim, *element, words(*array.shape), words(*strides), 0)


class Library:
    """The function @main of a shared library."""

    @classmethod
    def compile(cls, folder, source, target):
        return cls(compile_to(folder / "main.so", source, f"--target={target.name}"))

    def __init__(self, path):
        self.symbols = c.CDLL(str(path))
        self.symbols.cwiseLastError.restype = c.c_char_p

    @property
    def last_error(self):
        return self.symbols.cwiseLastError().decode()

    def _call(self, function, arguments, results, stream=None):
        given, wanted = ((Tensor * len(xs))(*map(describe, xs)) for xs in (arguments, results))
        call = Call(given, len(given), wanted, len(wanted), stream)
        return function(self.symbols.cwise_main_entry, c.byref(call)), wanted

    def run(self, arguments, results, stream=None):
        """The status."""
        return self._call(self.symbols.cwiseRun, arguments, results, stream)[0]

    def query(self, arguments, count):
        """The shapes of the results."""
        blanks = [np.empty(())] * count
        status, results = self._call(self.symbols.cwiseQueryResults, arguments, blanks)
        assert status == OK, self.last_error
        return [tuple(result.shape[: result.rank]) for result in results]
