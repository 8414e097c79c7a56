"""What each case must give, computed by NumPy in float64."""

import types
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from cases import Case

# By the size of an input's elements, or of their parts.
TOLERANCES = {2: 4e-2, 4: 1e-4, 8: 1e-10}


class WrongResult(AssertionError):
    pass


def with_erf(module: Any, erf: Any) -> Any:
    """The namespace that a case is given, from a module like NumPy."""
    return types.SimpleNamespace(**vars(module) | {"erf": erf})


def numpy_namespace() -> Any:
    import scipy.special

    return with_erf(np, scipy.special.erf)


def as_list(results: Any) -> list[Any]:
    return list(results) if isinstance(results, tuple | list) else [results]


def widen(x: np.ndarray) -> np.ndarray:
    return x.astype(np.complex128 if x.dtype.kind == "c" else np.float64)


def compute(case: Case, arrays: Sequence[np.ndarray]) -> list[np.ndarray]:
    wide = [x if x.dtype.kind in "iu" else widen(x) for x in arrays]
    xp = numpy_namespace()
    if not case.backward:
        # A `.npy` file cannot name an 8-bit float.
        results = as_list(case.function(xp, *wide))
        return [x.astype(np.float16) if x.dtype.kind == "V" else x for x in results]
    if case.gradients:
        return as_list(case.gradients(*wide))
    # Elementwise, so one central difference gives each operand's whole derivative.
    a, b, cotangent = wide
    step = 1e-9
    by_a = (case.function(xp, a + step, b) - case.function(xp, a - step, b)) / (2 * step)
    by_b = (case.function(xp, a, b + step) - case.function(xp, a, b - step)) / (2 * step)
    padded = (1,) * (a.ndim - b.ndim) + b.shape
    stretched = tuple(axis for axis, extent in enumerate(padded) if extent == 1)
    return [cotangent * by_a, (cotangent * by_b).sum(stretched).reshape(b.shape)]


def check(case: Case, results: Iterable[np.ndarray], expected: Sequence[np.ndarray]) -> None:
    tolerance = TOLERANCES.get(case.inputs[0].dtype(0).real.itemsize)
    results = list(results)
    if len(results) != len(expected):
        raise WrongResult(f"{case.name} has {len(results)} results, not {len(expected)}")
    for got, wanted in zip(results, expected, strict=True):
        if got.shape != wanted.shape:
            raise WrongResult(f"{case.name} has shape {got.shape}, not {wanted.shape}")
        scale = 1 + np.abs(wanted)
        # The terms of a weight's gradient cancel, so its error follows its neighbours' size.
        if case.gradients and wanted.ndim == 1:
            scale = scale + scale.mean()
        allowed = tolerance * scale if wanted.dtype.kind in "fc" else 0
        error = np.abs(widen(got) - wanted)
        if case.gradients and wanted.ndim == 2:
            # A row's maximum is given a sum over the row that is 0 but for rounding.
            rows, worst = np.arange(len(error)), error.argmax(axis=1)
            error[rows, worst] -= 8 * np.finfo(np.float32).eps * np.abs(wanted).sum(axis=1)
        wrong = np.count_nonzero(~(error <= allowed))
        # Peers share the gradient of a tie, which random f32 arguments meet now and then.
        if wrong > (wanted.size // 10**6 if case.backward else 0):
            raise WrongResult(f"{case.name} has {wrong} wrong elements of {wanted.size}")
