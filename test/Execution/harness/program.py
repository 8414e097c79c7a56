"""Builds the text of a function, and beside it the oracle's way to compute each value."""

import dataclasses
from collections.abc import Callable

import numpy as np

import oracle
from oracle import casts, reductions
from oracle.elements import COMPLEX, FLOATS, bits, element_of, signless
from oracle.shapes import Equal, Numpy

from .commands import with_types
from .compare import difference, report


def tensor_type(shape, element):
    """In a shape None stands for `?`; a shape of None is unranked."""
    extents = ["*"] if shape is None else ["?" if n is None else str(n) for n in shape]
    return f"tensor<{'x'.join([*extents, element])}>"


def written_shape(shape, style):
    """The shape that a type shows for an array: a style's name, or the shape itself."""
    if not isinstance(style, str):
        return style
    return {
        "static": shape,
        "dynamic": (None,) * len(shape),
        "even_axes_dynamic": tuple(n if axis % 2 else None for axis, n in enumerate(shape)),
        "odd_axes_dynamic": tuple(None if axis % 2 else n for axis, n in enumerate(shape)),
        "unranked": None,
    }[style]


def literal(array, element=None):
    """A dense literal. Floats are written in hexadecimal, which keeps every bit."""

    def text(item):
        if item.ndim:
            return f"[{', '.join(map(text, item))}]"
        if element_of(item) in COMPLEX:
            return f"({text(item.real)}, {text(item.imag)})"
        return f"0x{bits(item):X}" if element_of(item) in FLOATS else str(item.item()).lower()

    body = text(array) if array.size else ""
    return f"dense<{body}> : {tensor_type(array.shape, element or element_of(array))}"


@dataclasses.dataclass(eq=False)
class Value:
    name: str
    element: str
    shape: tuple | None
    label: str
    compute: Callable
    operands: tuple = ()
    align: Callable | None = None

    @property
    def type(self):
        return tensor_type(self.shape, self.element)

    def depends_on(self, other):
        return self is other or any(x.depends_on(other) for x in self.operands)

    def expected(self, known=None):
        """The oracle's value. `known` maps values to theirs, and so can replace an argument."""
        known = {} if known is None else known
        if self not in known:
            known[self] = self.compute(*self.operand_arrays(known))
        return known[self]

    def operand_arrays(self, known):
        arrays = [oracle.nearest(x.expected(known)) for x in self.operands]
        return self.align(*arrays) if self.align else arrays


class Program:
    """The function `@main`. `style` says how the shapes of its arguments are written."""

    def __init__(self, style="static"):
        self.style = style
        self.arguments = []
        self.inputs = []
        self._lines = []

    def argument(self, array, style=None, element=None):
        shape = written_shape(array.shape, self.style if style is None else style)
        name = f"%arg{len(self.arguments)}"
        value = Value(name, element or element_of(array), shape, name, lambda: array)
        self.arguments.append(value)
        self.inputs.append(array)
        return value

    def constant(self, array, element=None):
        text = f"cwise.constant {literal(array, element)}"
        return self.emit(text, element or element_of(array), array.shape, lambda: array)

    def emit(self, text, element, shape, compute, *operands, setup=()):
        """Appends any op that has one tensor result, after the lines of `setup`.

        In both, a name that starts with `%_` is made unique.
        """
        name = f"%{len(self._lines)}"
        lines = "\n  ".join([*setup, f"{name} = {text}"])
        self._lines.append(lines.replace("%_", f"%t{len(self._lines)}_"))
        return Value(name, element, shape, f"{name} = {text[:140]}", compute, operands)

    def _cwise(self, name, operands, attributes, element, shape, compute):
        text = f"cwise.{name} {', '.join(x.name for x in operands)}"
        if attributes:
            text += f" {{{', '.join(attributes)}}}"
        text += f" : ({', '.join(x.type for x in operands)}) -> {tensor_type(shape, element)}"
        return self.emit(text, element, shape, compute, *operands)

    def op(self, name, *operands, mode=None, shape="inferred", **floats):
        """An elementwise op. Further keywords are f64 attributes."""
        function = name.removeprefix("broadcast_")
        rule = mode or (Equal() if function == name else Numpy())
        if shape == "inferred":
            shapes = [x.shape for x in operands]
            shape = None if None in shapes else rule.result_shape(*shapes)
        attributes = [f"{key} = {value:.17e}" for key, value in floats.items()]
        attributes += [f"mode = {mode.attribute}"] if mode else []
        widest = operands[0] if operands[0].element in COMPLEX else operands[-1]
        element = oracle.result_element(function, widest.element)

        def compute(*arrays):
            return oracle.evaluate(function, *arrays, **floats)

        value = self._cwise(name, operands, attributes, element, shape, compute)
        value.align = rule.align
        return value

    def cast(self, x, element):
        def compute(array):
            return casts.cast(array, signless(element))

        value = self._cwise("cast", [x], [], element, x.shape, compute)
        value.align = Equal().align
        return value

    def reduce(self, name, x, axes, keepdims=False):
        listed = f": {', '.join(map(str, axes))}" if axes else ""
        attributes = [f"axes = array<i64{listed}>"] + ["keepdims"] * keepdims
        shape = tuple(
            1 if axis in axes else n
            for axis, n in enumerate(x.shape)
            if keepdims or axis not in axes
        )

        def compute(array):
            return reductions.reduce(name, array, axes, keepdims)

        return self._cwise(name, [x], attributes, x.element, shape, compute)

    def sum_to(self, g, like):
        return self._cwise("sum_to", [g, like], [], g.element, like.shape, reductions.sum_to)

    def slice(self, x, *index):
        """`x[index]` as a tensor.extract_slice. Each axis takes an int or a bounded slice."""
        spans = [
            range(i, i + 1) if isinstance(i, int) else range(i.start, i.stop, i.step or 1)
            for i in index
        ]
        shape = tuple(len(s) for s, i in zip(spans, index, strict=True) if not isinstance(i, int))
        text = (
            f"tensor.extract_slice {x.name}{[s.start for s in spans]} {[len(s) for s in spans]} "
            f"{[s.step for s in spans]} : {x.type} to {tensor_type(shape, x.element)}"
        )
        return self.emit(text, x.element, shape, lambda array: np.asarray(array[index]), x)

    def retype(self, x, shape):
        text = f"tensor.cast {x.name} : {x.type} to {tensor_type(shape, x.element)}"
        return self.emit(text, x.element, shape, lambda array: array, x)

    def text(self, *results):
        arguments = ", ".join(f"{x.name}: {x.type}" for x in self.arguments)
        types = ", ".join(x.type for x in results)
        body = [*self._lines, f"return {', '.join(x.name for x in results)} : {types}"]
        return f"func.func @main({arguments}) -> ({types}) {{\n  " + "\n  ".join(body) + "\n}\n"

    def run(self, target, *results, flags=()):
        __tracebackhide__ = True
        arrays = target.run(self.text(*results), *self.inputs, results=len(results), flags=flags)
        return with_types(arrays, results)

    def check(self, target, *results, flags=(), **tolerances):
        """Runs the function, compares every result with the oracle's, and returns the results.

        What is computed from an inexact result needs `rtol`.
        """
        __tracebackhide__ = True
        arrays = self.run(target, *results, flags=flags)
        known = {}

        def judge(value, got):
            operands = value.operand_arrays(known) if value.align else ()
            expected = value.expected(known)
            return difference(got, expected, target=target.name, operands=operands, **tolerances)

        report((x.label, judge(x, got)) for x, got in zip(results, arrays, strict=True))
        return arrays

    def error(self, target, *results, flags=()):
        __tracebackhide__ = True
        return target.error(self.text(*results), *self.inputs, results=len(results), flags=flags)
