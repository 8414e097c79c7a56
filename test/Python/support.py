"""Compares a function under the decorator with the same function without it."""

import copy
import ctypes
import os
import subprocess
import sys
import textwrap

import numpy as np

import cwise
from harness.compare import difference, report


def _pair_up(got, expected):
    assert type(got) is type(expected)
    if isinstance(expected, dict):
        assert list(got) == list(expected)
        got, expected = list(got.values()), list(expected.values())
    if isinstance(expected, tuple | list):
        for pair in zip(got, expected, strict=True):
            yield from _pair_up(*pair)
    elif isinstance(expected, np.ndarray | np.generic):
        yield np.asarray(got), np.asarray(expected)
    else:
        assert got == expected


def assert_matches(got, expected, ulps=None, atol=0.0):
    """The same classes, dtypes and shapes, and the same bits unless `ulps` is given."""
    __tracebackhide__ = True
    differences = []
    for index, (x, y) in enumerate(_pair_up(got, expected)):
        is_exact = ulps is None or y.dtype.kind in "biu"
        rtol = None if is_exact else ulps * float(np.spacing(y.dtype.type(1).real))
        x, y = (a.astype(a.dtype.newbyteorder("=")) for a in (x, y))
        differences.append((f"array {index}", difference(x, y, rtol=rtol, atol=atol)))
    report(differences)


def check(function, *args, ulps=None, atol=0.0, target="cpu", strict=True, **kwargs):
    """Compares the results, and what becomes of the arguments."""
    __tracebackhide__ = True
    ours, theirs = copy.deepcopy((args, kwargs)), copy.deepcopy((args, kwargs))
    # Otherwise tiny work that is not one program would be NumPy's on both sides.
    got = cwise.jit(function, target=target, strict=strict)(*ours[0], **ours[1])
    assert_matches((got, ours), (function(*theirs[0], **theirs[1]), theirs), ulps, atol)


class Traces:
    """Its length is how many specializations a function and its derivatives have been given."""

    def __init__(self, table):
        self.table = table

    def __len__(self):
        return self.table.count + sum(len(Traces(x)) for x in self.table.derived.values())


def counting(function, **options):
    jitted = cwise.jit(function, **options)
    return jitted, Traces(jitted._table)


def uniform(*shape, low=0.5, high=2.0, dtype=np.float64, seed=0):
    return np.random.default_rng([seed, *shape]).uniform(low, high, shape).astype(dtype)


def run_python(source, python=sys.executable, cwd=None, timeout=300, **environment):
    """What a new process prints."""
    process = subprocess.run(
        [python, "-c", textwrap.dedent(source)],
        env=os.environ | environment,
        cwd=cwd,
        capture_output=True,
        text=True,
        timeout=timeout,
    )
    assert process.returncode == 0, process.stderr
    return process.stdout.strip()


def explain_launches(function, *args):
    """What the runtime says of each launch of a call."""
    # The extension's handle also finds the symbols of the libraries that it loads.
    set_explainer = ctypes.CDLL(cwise._core.__file__).cwiseExplainLaunches
    parts = []
    explainer = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_char_p)(
        lambda _, text: parts.append(text.decode())
    )
    set_explainer(explainer, None)
    try:
        function(*args)
    finally:
        set_explainer(None, None)
    return "".join(parts)
