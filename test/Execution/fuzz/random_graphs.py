"""Draws a graph from a seed."""

import functools
import math
import random

import numpy as np

import oracle
from harness import Program, movement, values
from harness.program import written_shape
from oracle.elements import COMPLEX, DTYPES, ELEMENTS, FLOATS, part_of
from oracle.shapes import Dims, Equal, Pdpd

from . import upstream
from .graph import Graph, Node
from .moves import Moves

MAX_OPS = 40
EXTENTS = (0, *[1] * 3, *[2, 3, 4, 5, 7, 8, 16, 17, 33, 64] * 2)
STYLES = ("static", "static", "dynamic", "dynamic", "even_axes_dynamic", "odd_axes_dynamic")
# What finite differences can follow, for any operands of moderate size.
SMOOTH = {"add", "sub", "mul", "reverse_sub", "squared_diff", "minimum", "maximum", "copy", "neg"}
SMOOTH |= {"square", "sin", "tanh"}
MODERATE = 30
INEXACT = FLOATS + COMPLEX


class Generator:
    """Every shape is the trailing axes of one space, with some shrunk to 1, so all broadcast."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.is_differentiated = self.chance(0.15)
        self.favourite = (
            "f64" if self.is_differentiated else self.random.choice(ELEMENTS + INEXACT + COMPLEX)
        )
        # A few are large enough to span tiles and blocks, and so keep to the quick oracles.
        self.is_large = not self.is_differentiated and self.chance(0.1)
        # Only many short axes, stretched in turn, leave a deep loop nest after merging.
        self.is_deep = self.chance(0.3)
        extents = (2, 2, 3, 4) if self.is_deep else EXTENTS + (130, 300) * 3 * self.is_large
        self.space = ()
        for _ in range(self.random.randint(4, 7) if self.is_deep else self.random.randint(0, 4)):
            extent = self.random.choice(extents)
            if math.prod(self.space) * extent <= (6000 if self.is_large else 140):
                self.space += (extent,)
        self.pool = []

    def chance(self, probability):
        return self.random.random() < probability

    def draw_shape(self):
        starts = [0, 0, 1] if self.is_deep else [0, 0, *range(len(self.space) + 1)]
        first = self.random.choice(starts)
        return tuple(1 if self.chance(0.25) else n for n in self.space[first:])

    def leaf(self, element, shape):
        seed = self.random.getrandbits(32)
        style = "constant" if self.chance(0.2) else self.random.choice(STYLES)
        if self.is_differentiated and element == "f64":
            return Node(values.uniform(shape, element, seed=seed), style=style)
        rng = np.random.default_rng(seed)
        plain = [0, 1, -1, -0.0] if element in INEXACT else [0, 1]
        if style == "constant" and self.chance(0.6):
            # A splat invites the identities.
            array = np.full(shape, self.random.choice(plain), DTYPES[element])
        else:
            usual = values.random_bits(shape, element, seed)
            if element != "i1" and self.chance(0.7):
                draw = values.uniform if element in INEXACT else values.small_integers
                usual = draw(shape, element, seed=seed)
            special = rng.choice(values.special(element), shape)
            array = np.where(rng.random(shape) < 0.2, special, usual).astype(DTYPES[element])
        return Node(array, style=style)

    def pick(self, element=None, shape=None):
        """Mostly a recent value, so that chains form and values are shared."""
        fit = [x for x in self.pool if element in (None, x.element) and shape in (None, x.shape)]
        if fit and self.chance(0.75):
            return fit[-1] if self.chance(0.5) else self.random.choice(fit)
        shape = self.draw_shape() if shape is None else shape
        self.pool.append(self.leaf(element or self.favourite, shape))
        return self.pool[-1]

    def node(self, build, *operands, freedom=None):
        program = Program()
        value = build(program, *(program.argument(x.array) for x in operands))
        return Node(np.asarray(oracle.nearest(value.expected())), build, operands, freedom=freedom)

    def op(self, name, *operands, mode=None):
        function = name.removeprefix("broadcast_")
        is_free = oracle.is_bounded(function, operands[0].element)
        node = self.node(
            lambda program, *xs: program.op(name, *xs, mode=mode),
            *operands,
            freedom="transcendental" if is_free else None,
        )
        if self.chance(0.15):
            # More or less precise than what is inferred, which invites a refinement and a cast.
            shape = written_shape(node.shape, self.random.choice(STYLES))
            node.build = lambda program, *xs: program.op(name, *xs, mode=mode, shape=shape)
        return node

    def cast(self, x, element):
        return self.node(lambda program, x: program.cast(x, element), x)

    def choose_function(self, table, element):
        names = oracle.ops_taking(element, table)
        if self.is_differentiated:
            return self.random.choice([name for name in names if name in SMOOTH])
        exact = [name for name in names if not oracle.is_bounded(name, element)]
        return self.random.choice(exact if self.is_large or self.chance(0.5) else names)

    def unary(self, x):
        name = self.choose_function(oracle.UNARY, x.element)
        # The sign of a computed NaN is unspecified, so only a leaf's is read.
        return self.op(name, self.leaf(x.element, x.shape) if name == "signbit" else x)

    def binary(self, x):
        name = self.choose_function(oracle.BINARY, x.element)
        form = self.random.choice(["numpy"] * 4 + ["pairwise", "none", "pdpd", "dims"])
        rank = len(x.shape)
        if form == "pdpd":
            start, end = sorted(self.random.randint(0, rank) for _ in range(2))
            shape = x.shape[start:end] + (1,) * self.random.randint(0, rank - end)
            mode = Pdpd(-1 if start + len(shape) == rank and self.chance(0.5) else start)
        elif form == "dims":
            mode = Dims(tuple(axis for axis in range(rank) if self.chance(0.5)))
            shape = tuple(x.shape[axis] for axis in mode.dims)
        else:
            shape = self.draw_shape() if form == "numpy" else x.shape
            mode = Equal() if form == "none" else None

        if name == "copysign" or form in ("pdpd", "dims"):
            y = self.leaf(x.element, shape)
        else:
            y = self.pick(x.element, None if form == "numpy" else shape)
        if form != "pdpd" and name != "copysign" and self.chance(0.5):
            x, y = y, x
        return self.op(name if form == "pairwise" else f"broadcast_{name}", x, y, mode=mode)

    def select(self, x):
        if x.element in FLOATS and not self.is_large and self.chance(0.3):
            return self.op("broadcast_fma", x, self.pick(x.element), self.pick(x.element))
        if self.chance(0.5):
            return self.op("select", self.pick("i1", x.shape), x, self.pick(x.element, x.shape))
        return self.op("broadcast_select", self.pick("i1"), self.pick(x.element), x)

    def convert(self, x):
        return self.cast(x, self.random.choice([self.favourite, *ELEMENTS, *COMPLEX]))

    def mix(self, x):
        """Takes floats into complex numbers, or scales those by a float and takes them apart."""
        if x.element in ("f32", "f64"):
            x = self.op("broadcast_complex", x, self.pick(x.element))
        elif x.element not in COMPLEX:
            return self.unary(x)
        factor = self.pick(part_of(x.element))
        divides = not self.is_differentiated and self.chance(0.3)
        x = self.op("broadcast_div" if divides else "broadcast_mul", x, factor)
        if self.is_differentiated or self.chance(0.5):
            x = self.op(self.random.choice(["conj", "square", "exp"][: 3 - self.is_large]), x)
            return self.op(self.random.choice(["real", "imag"]), x)
        return x

    def reduce(self, x, axes=None):
        name = self.random.choice(
            ["reduce_sum", "reduce_prod", "reduce_min", "reduce_max", "sum_to"]
        )
        if x.element == "i1":
            name = self.random.choice(["reduce_any", "reduce_all"])
        if x.element in COMPLEX and name == "reduce_prod":
            # The signs of its zeros depend on the order.
            x = self.cast(self.op("sign", self.cast(x, "i8")), x.element)
            return self.node(lambda p, x: p.reduce(name, x, axes or [], True), x, freedom="sum")
        if x.element in COMPLEX and name != "sum_to":
            name = "reduce_sum"
        freedom = "sum" if "sum" in name and x.element in INEXACT else None
        if freedom and not self.is_differentiated and self.chance(0.7):
            # Small integers sum exactly, so what follows can be compared too.
            x, freedom = self.cast(self.cast(x, "i8"), x.element), None
        if name == "reduce_prod" and x.element in FLOATS:
            # Signs multiply exactly, in any order.
            x = self.op("sign", x)
        if axes:
            name = "reduce_sum" if name == "sum_to" else name
            return self.node(lambda p, x: p.reduce(name, x, axes, True), x, freedom=freedom)
        if name == "sum_to":
            shape = x.shape[self.random.randint(0, len(x.shape)) :]
            like = self.leaf(x.element, tuple(1 if self.chance(0.4) else n for n in shape))
            return self.node(Program.sum_to, x, like, freedom=freedom)
        axes = [axis for axis in range(len(x.shape)) if self.chance(0.5)]
        keeps = axes != list(range(len(axes))) or self.chance(0.5)
        return self.node(lambda p, x: p.reduce(name, x, axes, keeps), x, freedom=freedom)

    def normalize(self, x):
        """Uses what it has reduced from each row, as a softmax does."""
        rank = len(x.shape)
        result = self.reduce(x, list(range(max(rank - self.random.choice([1, 1, 2]), 0), rank)))
        self.pool.append(self.unary(result) if self.chance(0.3) else result)
        names = ["bitwise_xor"] if x.element == "i1" else ["sub", "mul", "maximum"]
        names = oracle.ops_taking(x.element, {name: oracle.BINARY[name] for name in names})
        return self.op(f"broadcast_{self.random.choice(names)}", x, result)

    def retype(self, x):
        shape = written_shape(x.shape, self.random.choice(STYLES))
        if self.chance(0.2):
            return self.node(lambda p, x: p.retype(p.retype(x, None), shape), x)
        return self.node(lambda program, x: program.retype(x, shape), x)

    def counter(self):
        return self.leaf("i1", (self.random.randint(0, 3),))

    def loop(self, x):
        names = [
            name
            for name in oracle.ops_taking(x.element, oracle.BINARY)
            if name not in (*oracle.TRANSCENDENTAL, "copysign")
            and not oracle.is_bounded(name, x.element)
            and oracle.result_element(name, x.element) == x.element
        ]
        kind = self.random.choice(["for", "for", "while"])
        # The shape may change from trip to trip, but not the rank.
        y, x = sorted([self.pick(x.element), x], key=lambda node: len(node.shape))
        if self.chance(0.5) and x.array.size:
            x = self.take(x, [range(1)] * len(x.shape))
        build = functools.partial(upstream.loop, kind, self.random.choice(names))
        return self.node(build, x, y, self.counter())

    def branch(self, x):
        y = self.pick(x.element, tuple(1 if self.chance(0.4) else n for n in x.shape))
        return self.node(upstream.branch, *self.random.sample([x, y], 2), self.counter())

    def draw_span(self, extent, count):
        """`count` evenly spaced positions along an axis, forwards or backwards."""
        if count == 0:
            start = self.random.randrange(extent)
            return range(start, start)
        step = self.random.randint(1, min(3, max(1, (extent - 1) // max(count - 1, 1))))
        first = self.random.randint(0, extent - 1 - step * (count - 1))
        span = range(first, first + step * count, step)
        return span[::-1] if self.chance(0.3) else span

    def draw_window(self, x, shape):
        return list(map(self.draw_span, x.shape, shape))

    def take(self, x, window):
        if not window:
            return x
        like = self.leaf("i1", tuple(map(len, window)))
        return self.node(functools.partial(upstream.extract, window), x, like)

    def slice(self, x):
        """Has a shape that still broadcasts, and may come from a larger tensor."""
        if not (x.shape and x.array.size):
            return self.retype(x)
        shape = [1 if self.chance(0.3) else n for n in x.shape]
        if self.chance(0.4):
            axis = self.random.randrange(len(shape))
            y = self.pick(x.element, x.shape)
            x = self.node(lambda p, *parts: movement.concat(p, parts, axis), x, y)
        return self.take(x, self.draw_window(x, shape))

    def update(self, x):
        """`x[a] = f(x[b], x[c])`, as in a stencil, whose windows overlap."""
        if not (x.shape and x.array.size):
            return self.retype(x)
        shape = [self.random.randint(self.chance(0.9), n) for n in x.shape]
        reads = [self.take(x, self.draw_window(x, shape)) for _ in range(2)]
        part = self.op("bitwise_xor" if x.element == "i1" else "sub", *reads)
        part = self.random.choice([part, part, reads[0]])
        return self.node(functools.partial(upstream.insert, self.draw_window(x, shape)), part, x)

    def generate(self):
        steps = [self.unary] * 3 + [self.binary] * 8 + [self.select, self.reduce]
        steps += [self.convert] * 2 * (not self.is_differentiated)
        if self.chance(0.5):
            steps += [self.retype, self.slice, self.update] * 2
            steps += [self.loop, self.loop, self.loop, self.branch] * (not self.is_differentiated)
        if self.chance(0.5):
            steps += Moves(self).list_steps()
        steps += [self.mix] * 2 * (self.favourite in COMPLEX or self.chance(0.2))
        steps += [self.normalize] * 4 * self.chance(0.3)
        wanted = round(MAX_OPS ** self.random.random() ** 1.5)
        ops = []
        while len(ops) < wanted:
            x = self.pick("f64" if self.is_differentiated else None)
            node = self.random.choice(steps)(x)
            if not self.is_differentiated or (abs(node.array) < MODERATE).all():
                self.pool.append(node)
                ops.append(node)
        used = {x for node in ops for x in node.operands}
        results = tuple(node for node in ops if node not in used or self.chance(0.15))
        return Graph(results, self.is_differentiated)


def generate(seed):
    return Generator(seed).generate()
