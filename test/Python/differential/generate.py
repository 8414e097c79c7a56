"""Seeded Python functions on arrays: state, views, aliasing, branches, exceptions, foreign calls.

They use only operations that are exact, so that every difference is a fault.
"""

import random
import textwrap

# Each function is compiled with these. It takes the arrays a, b and c, the float s, the int n,
# and an object.
PRELUDE = """
import contextlib, dataclasses, functools, math, operator
import numpy as np

def scale(x, k=2):
    return x * k + GAIN

def bump(x):
    x += 1
    return x

def rows(x):
    for k in range(2):
        yield x * k

class Base:
    def shift(self, x):
        return x + self.step

class State(Base):
    def shift(self, x):
        return super().shift(x) - 1

    @property
    def peak(self):
        return self.u.max()

class Witness:
    def __init__(self, x):
        self.x = x

    def __del__(self):
        LOG.append(self.x.copy())

@contextlib.contextmanager
def watching(x):
    yield
    LOG.append(x.copy())

halve = functools.partial(scale, k=0.5)
"""

VIEWS = [
    "{}[::-1]",
    "{}[:, ::-1]",
    "{}[...]",
    "{}.T.T",
    "{}[1]",
    "{}[:1]",
    "{}[:, 2:3]",
    "{}[0, 1]",
]
# Pairs of keys that give equal shapes.
WINDOWS = [
    ("1:", ":-1"),
    (":-1", "1:"),
    (":, 1:", ":, :-1"),
    ("::2", "1::2"),
    ("0", "-1"),
    ("...", "::-1"),
    (":", ":"),
    ("1, 2", "0, 0"),
]
PURE = [
    *("({} + {})", "({} - {})", "({} * {})", "({} + {})", "({} * {})", "(-{})", "abs({})"),
    *("({} > {})", "({} / 4)", "({} ** 2)", "np.sqrt(abs({} * 1.0))", "np.where({} > 1, {}, {})"),
    *("np.maximum({}, {})", "np.clip({}, 0, 3)", "np.copy({})", "np.asarray({})", "scale({})"),
    *("halve({})", "({} + np.max({}))", "({} - np.min({}, axis=0))", "({} + np.sum({} > 1))"),
    *(
        "np.float32({})",
        "np.zeros_like({})",
        "sum(x * 2 for x in ({}, {}))",
        "({} if s > 1 else {})",
    ),
    *("operator.add(*[x + 1 for x in ({}, {})])", "(lambda y: y + {})({})", "np.multiply({}, {})"),
    *("np.roll({}, -1, 0)", "np.roll({}, (1, 2), axis=(0, -1))"),
    *("np.flip({} + 1, 1)", "np.tril({} + a)", "np.tile(({} + a)[:2], (len(a) // 2, 1))"),
    *("np.concatenate([({} + a)[2:], ({} + a)[:2]])", "np.stack([{} + a, {} + a], -1)[..., 1]"),
    *("np.pad({} + a, 1)[2:, :-2]", "np.pad({} + a, (0, 3), 'reflect')[3:, 3:]"),
    *("np.diff({} + a, append=1)", "np.repeat(({} + a)[:, ::2], 2, axis=1)"),
    *("({} + a).reshape(-1, 2).max(1).repeat(2).reshape(a.shape)", "np.array([{} + a, a])[0]"),
    *("({} + np.arange(a.shape[1]))", "({} + np.eye(*a.shape))", "np.cumsum({} + a > 1, 1)"),
    *("np.minimum.accumulate({} + a)", "({} + np.argmax({} + a, 0))", "np.nanmax([{} + a, a], 0)"),
    *("np.take({} + a, np.int8({} > 2) + n)", "np.array([3, 1, 4, 1])[np.int8({} + a > 2) + n]"),
    *("({} + a)[np.arange(len(a)) - 2 * n]", "np.take_along_axis({} + a, np.int8(a > 2) - n, 1)"),
]
METHODS = [".copy()", ".astype(np.float32)", ".max(1, keepdims=True)", ".clip(1, 4)", ".T.copy().T"]
IMPURE = [
    *("np.roll({}, 1)", "(np.median({}) + {})", "state.shift({})", "bump({} + 1)", "bump({})"),
    *("sum(rows({}))", "({} + rng.integers(3, size=a.shape))", "eval('a + 1')", "np.sort({}, 0)"),
    *("({} + state.peak)", "np.asfortranarray({})", "({} if np.any({} > 4) else {})"),
    *("({} + np.ones(a.shape))", "({} + float(np.max({})))", "np.ma.masked_less({}, 2).filled(0)"),
]
NUMBERS = [
    "2",
    "0.5",
    "s",
    "n",
    "GAIN",
    "math.sqrt(s)",
    "np.float32(s)",
    "a.shape[1]",
    "len(b)",
    "300",
]


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.is_pure = self.random.random() < 0.3
        self.names = ["a", "b", "c"]

    def array(self):
        held = [] if self.is_pure else ["state.u", "G"]
        return self.random.choice(self.names + self.names[-1:] + held)

    def expression(self, depth=2, may_be_number=False):
        choose, roll = self.random.choice, self.random.random()
        if may_be_number and roll < 0.3:
            return choose(NUMBERS)
        if depth == 0 or roll < 0.2:
            return (
                choose(VIEWS).format(self.array()) if self.random.random() < 0.15 else self.array()
            )
        if roll < 0.3:
            return self.expression(depth - 1) + choose(METHODS)
        form = choose(IMPURE if roll > 0.85 and not self.is_pure else PURE)
        return form.format(*(self.expression(depth - 1, at > 0) for at in range(3)))

    def bounded(self):
        """Within every dtype's range, so that a cast of it is defined."""
        return f"np.fmin(np.fmax({self.expression(1)}, 0), 99)"

    def block(self, depth):
        names = list(self.names)
        lines = [self.statement(depth - 1) for _ in range(self.random.randint(1, 2))]
        self.names = names
        return textwrap.indent("\n".join(lines), "    ")

    def define(self):
        value = self.expression()
        self.names.append(f"t{len(self.names)}")
        return f"{self.names[-1]} = {value}"

    def statement(self, depth=2):
        choose, x = self.random.choice, self.array()
        first, second = choose(WINDOWS)
        operator = choose(["+=", "-=", "*="])
        local = choose(self.names)
        simple = [
            *[self.define] * 4,
            lambda: f"{local} = {self.expression()}",
            lambda: f"{local} {operator} {self.expression(1, True)}",
            lambda: f"{x}[{first}] {operator} {self.array()}[{second}]",
            lambda: f"{x}[{first}] = {self.bounded()}[{second}]",
            lambda: f"np.add({self.expression(1)}, 1, out={x})",
            lambda: f"{x}[{self.array()} > 2] = {choose(['0', 'n', self.bounded() + '[0, 0]'])}",
            lambda: f"mask = {self.array()} > 2\n{x}[mask] {operator} {self.array()}[mask]",
            lambda: f"{x}[np.arange(len({x})) // 2 + n * n] = {self.bounded()}",
            lambda: (
                f"np.add.at({x}, np.arange(len({x})) // 2 - n * n, {choose(['1', x + ' > 2'])})"
            ),
            lambda: f"{local}, {self.names[0]} = {self.names[0]}, {self.expression(1)}",
        ]
        effects = [
            lambda: f"state.u = {self.expression()}",
            lambda: f"state.u {operator} {self.expression(1, True)}",
            lambda: "state.step += 1",
            lambda: f"G {operator} {self.expression(1, True)}",
            lambda: f"LOG.append({self.expression(1)})",
            lambda: f"LOG.append(f'{{np.max({self.expression(0)}) + 0}} {{type({x})}}')",
            lambda: f"{x}.fill(n)",
            lambda: f"{x}[{x} > 3] = 1",
            lambda: f"witness = Witness({x})\n{x} += 1\ndel witness",
            lambda: f"memoryview({x})",
        ]
        compound = [
            lambda: f"for _ in range({choose(['2', 'n', 'n + 7'])}):\n{self.block(depth)}",
            lambda: f"for s in (0.25, s):\n{self.block(depth)}",
            lambda: f"if n > 1:\n{self.block(depth)}\nelse:\n{self.block(depth)}",
            lambda: f"if np.max({self.expression(1)}) > 6:\n{self.block(depth)}",
            lambda: f"while n < 3:\n    n += 1\n{self.block(depth)}\n    if s > 2: break",
            lambda: (
                f"if n == 2:\n    {choose(['raise KeyError(n)', f'return {x}', '1 / (n - 2)'])}"
            ),
            lambda: f"try:\n{self.block(depth)}\nexcept Exception:\n{self.block(depth)}",
            lambda: f"try:\n{self.block(depth)}\nfinally:\n{self.block(depth)}",
            lambda: f"with watching({x}):\n{self.block(depth)}",
            lambda: f"with np.errstate(invalid='raise'):\n    np.sqrt({x} - 2.0)",
        ]
        if self.is_pure:
            return choose(simple[:6] * 3 + simple + compound[1:3] * 2 * bool(depth))()
        return choose(simple + effects * (self.random.random() < 0.6) + compound * bool(depth))()

    def function(self):
        lines = [self.statement() for _ in range(self.random.randint(1, 4))]
        results = [self.expression(1) for _ in range(self.random.randint(1, 2))]
        form = self.random.choice(["{}", "{}", "[{}]", "{{'r': ({},)}}"])
        body = "\n".join(["global G", *lines, "return " + form.format(", ".join(results))])
        return "def function(a, b, c, s, n, state):\n" + textwrap.indent(body, "    ") + "\n"
