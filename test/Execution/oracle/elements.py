"""The element types, by their MLIR names."""

import ml_dtypes
import numpy as np

SIGNED = ("i8", "i16", "i32", "i64")
UNSIGNED = ("ui8", "ui16", "ui32", "ui64")
INTS = SIGNED + UNSIGNED
BYTE_FLOATS = ("f8E4M3FN", "f8E5M2")
FLOATS = ("f16", "bf16", "f32", "f64", *BYTE_FLOATS)
NUMBERS = INTS + FLOATS
# Those that have an order.
ELEMENTS = ("i1", *NUMBERS)
COMPLEX = ("complex<f32>", "complex<f64>")

DTYPES: dict[str, np.dtype] = {
    "i1": np.dtype(bool),
    **{name: np.dtype(f"int{name[1:]}") for name in SIGNED},
    **{name: np.dtype(f"uint{name[2:]}") for name in UNSIGNED},
    "f16": np.dtype(np.float16),
    "bf16": np.dtype(ml_dtypes.bfloat16),
    "f32": np.dtype(np.float32),
    "f64": np.dtype(np.float64),
    "f8E4M3FN": np.dtype(ml_dtypes.float8_e4m3fn),
    "f8E5M2": np.dtype(ml_dtypes.float8_e5m2),
    "complex<f32>": np.dtype(np.complex64),
    "complex<f64>": np.dtype(np.complex128),
}
_NAMES = {dtype: name for name, dtype in DTYPES.items()}


def element_of(array):
    return _NAMES[array.dtype]


def signless(element):
    """`siN` computes as `iN`."""
    return element.removeprefix("s")


def part_of(element):
    return element.removeprefix("complex<").removesuffix(">")


def join_parts(re, im):
    """Unlike `re + 1j * im`, it keeps every zero and infinity."""
    re, im = np.broadcast_arrays(re, im)
    z = np.empty(re.shape, np.result_type(re, 1j))
    z.real, z.imag = re, im
    return z


def array(values, element):
    with np.errstate(all="ignore"):
        return np.array(values, DTYPES[element])


def bits(values):
    return values.view(f"u{values.dtype.itemsize}")


def widen(values):
    """Floats or parts as f64, which holds all of them exactly."""
    with np.errstate(invalid="ignore"):
        return values.astype(np.complex128 if values.dtype.kind == "c" else np.float64)


def limits(element):
    """The finfo or iinfo of a type."""
    return (ml_dtypes.finfo if element in FLOATS + COMPLEX else np.iinfo)(DTYPES[element])
