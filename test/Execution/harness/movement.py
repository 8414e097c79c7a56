"""Adds to a program the ops that move elements, scans and positions.

A count is an int, which is written as a constant, or a value of rank 1, whose extent it is.
"""

import functools
import math

import numpy as np

from oracle import casts, movement
from oracle.elements import DTYPES, signless
from oracle.shapes import Numpy

from .program import literal, tensor_type


def _unknown(x):
    return (None,) * len(x.shape)


def _emit(program, text, element, shape, compute, *operands, setup=()):
    """For an op that is written with its functional type."""
    signature = f"({', '.join(x.type for x in operands)}) -> {tensor_type(shape, element)}"
    text = f"{text} : {signature}"
    return program.emit(text, element, shape, compute, *operands, setup=setup)


class _Counts:
    """Defines %_n0, %_n1 and so on."""

    def __init__(self, *counts):
        self.counts = counts
        self.operands = [x for x in counts if not isinstance(x, int)]
        self.setup = ["%_zero = arith.constant 0 : index"] + [
            f"%_n{at} = arith.constant {x} : index"
            if isinstance(x, int)
            else f"%_n{at} = tensor.dim {x.name}, %_zero : {x.type}"
            for at, x in enumerate(counts)
        ]

    def read(self, arrays):
        lengths = map(len, arrays)
        return [x if isinstance(x, int) else next(lengths) for x in self.counts]

    def emit(self, program, text, x, shape, compute, setup=()):
        return program.emit(
            text,
            x.element,
            shape,
            lambda array, *others: compute(array, *self.read(others)),
            x,
            *self.operands,
            setup=[*self.setup, *setup],
        )


def iota(program, like, axis):
    def compute(array):
        return casts.cast(np.indices(array.shape)[axis], signless(like.element))

    text = f"cwise.iota {like.name} {{axis = {axis}}}"
    return _emit(program, text, like.element, like.shape, compute, like)


def broadcast_to(program, like, x, mode=None):
    def compute(like, x):
        return np.broadcast_to((mode or Numpy()).align(like, x)[1], like.shape).copy()

    attribute = f" {{mode = {mode.attribute}}}" if mode else ""
    text = f"cwise.broadcast_to {like.name}, {x.name}{attribute}"
    return _emit(program, text, x.element, like.shape, compute, like, x)


def roll(program, x, shift, axis):
    text = f"cwise.roll {x.name} by %_n0 {{axis = {axis}}} : {x.type}"
    return _Counts(shift).emit(program, text, x, x.shape, functools.partial(np.roll, axis=axis))


def pad(program, x, boundary, low, high, axis):
    def compute(array, low, high):
        sources = np.pad(np.arange(array.shape[axis]), (low, high), boundary)
        return np.take(array, sources, axis)

    shape = tuple(None if at == axis else n for at, n in enumerate(x.shape))
    text = (
        f"cwise.pad {boundary} {x.name} by %_n0, %_n1 {{axis = {axis}}}"
        f" : {x.type} to {tensor_type(shape, x.element)}"
    )
    return _Counts(low, high).emit(program, text, x, shape, compute)


def pad_with(program, x, value, lows, highs):
    rank = len(x.shape)
    scalar = np.array(value, DTYPES[signless(x.element)])

    def compute(array, *counts):
        return np.pad(
            array, list(zip(counts[:rank], counts[rank:], strict=True)), constant_values=scalar
        )

    names = [f"%_n{at}" for at in range(2 * rank)]
    position = ", ".join(f"%_i{axis}: index" for axis in range(rank))
    text = (
        f"tensor.pad {x.name} low[{', '.join(names[:rank])}] high[{', '.join(names[rank:])}]"
        f" {{ ^bb0({position}): tensor.yield %_value : {x.element} }}"
        f" : {x.type} to {tensor_type(_unknown(x), x.element)}"
    )
    setup = [
        f"%_scalar = cwise.constant {literal(scalar, x.element)}",
        f"%_value = tensor.extract %_scalar[] : tensor<{x.element}>",
    ]
    return _Counts(*lows, *highs).emit(program, text, x, _unknown(x), compute, setup)


def concat(program, parts, axis):
    text = f"tensor.concat dim({axis}) {', '.join(x.name for x in parts)}"
    first = parts[0]
    return _emit(
        program, text, first.element, _unknown(first), lambda *xs: np.concatenate(xs, axis), *parts
    )


def _group(rank, axis):
    """The reassociation in which `axis` and the next form one group."""
    return [[at, at + 1] if at == axis else [at + (at > axis)] for at in range(rank)]


def split(program, x, axis, outer, inner):
    """Gives `axis` as two, of these counts."""
    x = program.retype(x, _unknown(x))
    rank = len(x.shape)
    setup = [
        line
        for at in range(rank)
        for line in (
            f"%_axis{at} = arith.constant {at} : index",
            f"%_size{at} = tensor.dim {x.name}, %_axis{at} : {x.type}",
        )
    ]
    sizes = ", ".join("%_n0, %_n1" if at == axis else f"%_size{at}" for at in range(rank))
    shape = (None,) * (rank + 1)
    text = (
        f"tensor.expand_shape {x.name} {_group(rank, axis)} output_shape [{sizes}]"
        f" : {x.type} into {tensor_type(shape, x.element)}"
    )

    def compute(array, outer, inner):
        return array.reshape(*array.shape[:axis], outer, inner, *array.shape[axis + 1 :])

    return _Counts(outer, inner).emit(program, text, x, shape, compute, setup)


def join(program, x, axis):
    """Gives `axis` and the next as one."""

    def merge(shape):
        pair = shape[axis : axis + 2]
        return (*shape[:axis], None if None in pair else math.prod(pair), *shape[axis + 2 :])

    shape = merge(x.shape)
    text = (
        f"tensor.collapse_shape {x.name} {_group(len(shape), axis)}"
        f" : {x.type} into {tensor_type(shape, x.element)}"
    )
    return program.emit(text, x.element, shape, lambda array: array.reshape(merge(array.shape)), x)


def gather(program, x, indices, axis=0):
    rank = len(x.shape) - len(indices) + max(len(index.shape) for index in indices)
    text = f"cwise.gather {x.name}[{', '.join(i.name for i in indices)}] {{axis = {axis}}}"

    def compute(array, *indices):
        return movement.gather(array, indices, axis)

    return _emit(program, text, x.element, (None,) * rank, compute, x, *indices)


def scatter(program, name, dest, indices, updates, axis=0):
    listed = ", ".join(index.name for index in indices)
    text = f"cwise.{name} {dest.name}[{listed}], {updates.name} {{axis = {axis}}}"

    def compute(dest, *rest):
        return movement.scatter(name, dest, rest[:-1], rest[-1], axis)

    return _emit(program, text, dest.element, dest.shape, compute, dest, *indices, updates)


def scan(program, name, x, axis, reverse=False):
    text = f"cwise.scan_{name} {x.name} {{axis = {axis}{', reverse' * reverse}}}"
    compute = functools.partial(movement.scan, name, axis=axis, reverse=reverse)
    return _emit(program, text, x.element, x.shape, compute, x)


def position(program, name, x, axis, keepdims=False):
    shape = (*x.shape[:axis], *[1] * keepdims, *x.shape[axis + 1 :])
    text = f"cwise.reduce_arg{name} {x.name} {{axis = {axis}{', keepdims' * keepdims}}}"
    compute = functools.partial(movement.position, name, axis=axis, keepdims=keepdims)
    return _emit(program, text, "i64", shape, compute, x)


def use_every_op(program, x):
    """Each op that moves, scans or finds a position, on a matrix of at least two columns."""
    indices = program.constant(np.array([1, -1, 0, 1]))
    picked = gather(program, x, [indices], 1)
    return [
        *(iota(program, x, 1), broadcast_to(program, x, program.reduce("reduce_max", x, [0]))),
        *(roll(program, x, 1, 1), picked),
        *(pad(program, x, name, 4, 5, 1) for name in ("edge", "reflect", "symmetric", "wrap")),
        *(scatter(program, name, x, [indices], picked, 1) for name in ("scatter", "scatter_add")),
        *(scan(program, name, x, 1, name == "min") for name in ("sum", "prod", "min", "max")),
        *(position(program, name, x, 1, name == "min") for name in ("min", "max")),
    ]
