"""Calls a function several times in two equal worlds, in one of which it is jitted."""

import contextlib
import random
import warnings
from unittest import mock

import numpy as np

import cwise

from .generate import PRELUDE, Generator

CALLS = 3
# Tiny ones are for the calls that are one program, and large ones for those whose Python runs.
SHAPES = [(4, 6), (64, 1600), (64, 1600)]
DTYPES = ["f8", "f8", "f4", "f4", "i4", "i8", "u1"]
_PRELUDE = compile(PRELUDE, "<prelude>", "exec")


class World:
    def __init__(self, seed, code, is_pure):
        self.choices = choices = random.Random(seed)
        self.rng = np.random.default_rng(seed)
        self.shape = choices.choice(SHAPES)
        dtype, self.orders = choices.choice(DTYPES), choices.choice(["C", "C", "CCF"])
        a, b, c, u, g = (self.make(dtype if choices.random() < 0.8 else None) for _ in range(5))
        b = choices.choice([b, b, b, b, a, a[::-1], g, b[0]])
        self.scope = {"__name__": "generated", "G": g, "GAIN": 1, "LOG": [], "rng": self.rng}
        exec(_PRELUDE, self.scope)
        exec(code, self.scope)
        self.state = self.scope["State"]()
        self.state.u, self.state.step = u, 1
        self.arrays = [a, b, c]
        self.passed_state = None if is_pure else self.state

    def make(self, dtype):
        order = self.choices.choice(self.orders)
        numbers = self.rng.integers(0, 6, self.shape, np.uint8)
        return numbers.astype(dtype or self.choices.choice(DTYPES), order=order)

    def call(self, function):
        """Returns all that can be seen of the call, and changes the world for the next."""
        s, n = self.choices.choice([0.25, 1.0, 4.0]), self.choices.randrange(4)
        try:
            result = function(*self.arrays, s, n, self.passed_state)
        except Exception as error:
            result = type(error).__name__, str(error)
        scope = self.scope
        seen = [result, self.arrays, vars(self.state), scope["G"], scope["LOG"]]
        described = describe([*seen, int(self.rng.integers(1 << 30))], [])
        scope["LOG"].clear()
        scope["GAIN"] = self.choices.choice([1, 2, 0.5])
        return described


def describe(value, arrays):
    """Each array with its order, and with the earlier ones that it is or may overlap."""
    if isinstance(value, dict | list | tuple):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return type(value), [(key, describe(item, arrays)) for key, item in items]
    if not isinstance(value, np.ndarray | np.generic):
        return type(value), value
    # The sign of a zero from `maximum` is unspecified, and so is that of a NaN.
    elements = np.where(value != value, np.nan, value + 0.0) if value.dtype.kind == "f" else value
    facts = [type(value), value.dtype, value.shape, hash(np.asarray(elements).tobytes())]
    if isinstance(value, np.ndarray):
        facts += [step for step, size in zip(value.strides, value.shape, strict=True) if size > 1]
        facts += [
            value.flags.writeable,
            [(x is value, np.may_share_memory(x, value)) for x in arrays],
        ]
        arrays.append(value)
    return facts


@contextlib.contextmanager
def poisoning():
    """So that a read of an unfilled array cannot find the right values there by chance."""
    make_empty = cwise._core.make_empty

    def make_poisoned(*layout):
        array = make_empty(*layout)
        array[...] = 77
        return array

    with mock.patch.object(cwise._core, "make_empty", make_poisoned):
        yield


def find_first(ours, theirs, path="seen"):
    if type(ours) is tuple and type(theirs) is tuple and isinstance(ours[1], list):
        for (key, x), (_, y) in zip(ours[1], theirs[1], strict=False):
            if x != y:
                return find_first(x, y, f"{path}[{key!r}]")
    return f"{path} is\n  {ours}\nbut without cwise\n  {theirs}"


def check(seed):
    """A description of the first difference, or None."""
    generator = Generator(seed)
    source = generator.function()
    with warnings.catch_warnings(action="ignore"), poisoning():
        code = compile(source, f"<function {seed}>", "exec")
        plain, decorated = (World(seed, code, generator.is_pure) for _ in range(2))
        jitted = cwise.jit(decorated.scope["function"])
        for index in range(CALLS):
            theirs, ours = plain.call(plain.scope["function"]), decorated.call(jitted)
            if ours != theirs:
                return f"seed {seed}, call {index}:\n{source}{find_first(ours, theirs)}"
    return None


def same(scenario, x):
    """`scenario` takes a decorator and an array, and returns all that it has seen."""
    __tracebackhide__ = True
    ours, theirs = (scenario(jit, x.copy()) for jit in (cwise.jit, lambda f: f))
    assert describe(ours, []) == describe(theirs, [])
