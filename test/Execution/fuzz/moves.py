"""The steps of a random program that move elements, scan, or find positions.

Each ends in the shape that it began with, or with some axes shrunk to 1, so all still broadcast.
"""

import functools

import numpy as np

from harness import movement
from oracle.elements import COMPLEX, DTYPES, FLOATS

from . import upstream
from .graph import Node

BOUNDARIES = ("edge", "reflect", "symmetric", "wrap")


class Moves:
    def __init__(self, generator):
        self.draw = generator
        self.random = generator.random

    def list_steps(self):
        def guard(step):
            def take(x):
                if not (x.shape and x.array.size):
                    return self.stretch(x)
                return step(x, self.random.randrange(len(x.shape)))

            return take

        steps = [self.roll, self.stencil, self.stencil, self.splice, self.regroup, self.embed]
        steps += [self.gather, self.scatter, self.scan, self.iota, self.arithmetic]
        steps += [self.position] * (not self.draw.is_differentiated)
        return [self.stretch, *map(guard, steps)]

    def with_counts(self, build, x, *counts):
        """Each count is an extent, whose style decides whether the compiler knows it."""
        return self.draw.node(build, x, *(self.draw.leaf("i1", (n,)) for n in counts))

    def perhaps_compute(self, x):
        if self.draw.chance(0.5):
            return x
        return self.draw.op("bitwise_not" if x.element == "i1" else "square", x)

    def stretch(self, x):
        like = self.draw.leaf("i1", np.broadcast_shapes(x.shape, self.draw.draw_shape()))
        return self.draw.node(movement.broadcast_to, like, x)

    def roll(self, x, axis):
        shift = self.random.randint(-2 * x.shape[axis], 2 * x.shape[axis])
        if shift < 0:
            return self.draw.node(lambda p, x: movement.roll(p, x, shift, axis), x)
        return self.with_counts(lambda p, x, n: movement.roll(p, x, n, axis), x, shift)

    def pad(self, x, axis):
        if self.draw.chance(0.6):
            boundary = self.random.choice(BOUNDARIES)
            counts = [self.random.choice([0, 1, 1, 2, 7]) for _ in range(2)]
            return self.with_counts(
                lambda p, x, *n: movement.pad(p, x, boundary, *n, axis), x, *counts
            )
        value = self.random.choice([0, 1])
        rank = len(x.shape)
        counts = [self.random.randint(0, 2) * (at % rank in (0, axis)) for at in range(2 * rank)]
        return self.draw.node(
            lambda p, x: movement.pad_with(p, x, value, counts[:rank], counts[rank:]), x
        )

    def stencil(self, x, axis):
        padded = self.pad(x, axis)
        if self.draw.chance(0.3):
            padded = self.pad(padded, self.random.randrange(len(x.shape)))
        padded = self.perhaps_compute(padded)
        reads = [self.draw.take(padded, self.draw.draw_window(padded, x.shape)) for _ in range(2)]
        return self.draw.op("bitwise_xor" if x.element == "i1" else "sub", *reads)

    def splice(self, x, axis):
        """Joins parts of several tensors."""
        cuts = sorted(
            self.random.randint(0, x.shape[axis]) for _ in range(self.random.randint(1, 2))
        )
        parts = []
        for length in np.diff([0, *cuts, x.shape[axis]]).tolist():
            source = self.draw.pick(x.element, x.shape) if parts else x
            shape = [length if at == axis else n for at, n in enumerate(x.shape)]
            parts.append(
                self.perhaps_compute(self.draw.take(source, self.draw.draw_window(source, shape)))
            )
        return self.draw.node(lambda p, *parts: movement.concat(p, parts, axis), *parts)

    def regroup(self, x, axis):
        """Works on an axis as two, or on two as one."""
        if axis + 1 < len(x.shape) and self.draw.chance(0.5):
            joined = self.draw.node(lambda p, x: movement.join(p, x, axis), x)
            return self.split(self.perhaps_compute(joined), axis, *x.shape[axis : axis + 2])
        length = x.shape[axis]
        inner = self.random.choice([n for n in range(1, length + 1) if length % n == 0])
        parts = self.perhaps_compute(self.split(x, axis, length // inner, inner))
        return self.draw.node(lambda p, x: movement.join(p, x, axis), parts)

    def split(self, x, axis, *counts):
        return self.with_counts(lambda p, x, *n: movement.split(p, x, axis, *n), x, *counts)

    def embed(self, x, _):
        """Puts a part of x into a constant, as the gradient of a slice does."""
        shape = [self.random.randint(1, n) for n in x.shape]
        part = self.draw.take(x, self.draw.draw_window(x, shape))
        window = [
            range(start := self.random.randint(0, n - size), start + size)
            for n, size in zip(x.shape, shape, strict=True)
        ]
        ones = self.draw.node(
            movement.broadcast_to, x, Node(np.ones((), x.array.dtype), style="constant")
        )
        return self.draw.node(functools.partial(upstream.insert, window), part, ones)

    def draw_indices(self, x, axis):
        """For some axes from `axis` on. Together they have the shape of those axes."""
        extents = x.shape[axis : self.random.randint(axis + 1, len(x.shape))]
        rng = np.random.default_rng(self.random.getrandbits(32))
        indices = []
        for extent in extents:
            element = self.random.choice(["i64", "i64", "i16", "ui32"])
            shape = [1 if indices and self.draw.chance(0.4) else n for n in extents]
            array = rng.integers(0 if element == "ui32" else -extent, extent, shape)
            style = self.random.choice(["static", "dynamic", "constant"])
            indices.append(Node(array.astype(DTYPES[element]), style=style))
        return indices

    def gather(self, x, axis):
        return self.draw.node(
            lambda p, x, *at: movement.gather(p, x, at, axis), x, *self.draw_indices(x, axis)
        )

    def scatter(self, x, axis):
        name = self.random.choice(["scatter", "scatter_add"][: 1 + (x.element != "i1")])
        shape = x.shape[self.random.randint(0, len(x.shape)) :]
        updates = self.draw.pick(x.element, tuple(1 if self.draw.chance(0.2) else n for n in shape))

        def build(program, x, updates, *indices):
            return movement.scatter(program, name, x, indices, updates, axis)

        return self.draw.node(build, x, updates, *self.draw_indices(x, axis))

    def as_number(self, x):
        return self.draw.cast(x, "i32") if x.element == "i1" else x

    def scan(self, x, axis):
        names = ["sum", "prod"] if x.element in COMPLEX else ["sum", "prod", "min", "max"]
        name, reverse = self.random.choice(names), self.draw.chance(0.4)
        return self.draw.node(
            lambda p, x: movement.scan(p, name, x, axis, reverse), self.as_number(x)
        )

    def position(self, x, axis):
        x = self.draw.op("imag", x) if x.element in COMPLEX else x
        name, keeps = self.random.choice(["min", "max"]), axis > 0 or self.draw.chance(0.5)
        return self.draw.node(lambda p, x: movement.position(p, name, x, axis, keeps), x)

    def iota(self, x, axis):
        return self.draw.node(lambda p, x: movement.iota(p, x, axis), self.as_number(x))

    def arithmetic(self, x, axis):
        if self.draw.is_differentiated or x.element not in (*FLOATS, "i8", "i16", "i32", "i64"):
            return self.roll(x, axis)
        is_generic = self.draw.chance(0.5)
        y = (
            self.draw.leaf(x.element, x.shape[::-1])
            if is_generic
            else self.draw.pick(x.element, x.shape)
        )
        function = self.random.choice(list(upstream.ARITHMETIC))
        return self.draw.node(functools.partial(upstream.arithmetic, function, is_generic), x, y)
