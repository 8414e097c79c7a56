"""Writes a case as a program in MLIR, by calling it on stand-ins for its arrays."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from cases import Case, Shape

ELEMENTS = {"float32": "f32", "float64": "f64", "bfloat16": "bf16", "int32": "i32"}


@dataclasses.dataclass
class Value:
    writer: "Writer"
    name: str
    shape: Shape
    element: str

    def __str__(self) -> str:
        extents = ("?" if self.writer.is_dynamic else n for n in self.shape)
        return f"tensor<{''.join(f'{n}x' for n in extents)}{self.element}>"

    def apply(self, op: str, other: Any) -> "Value":
        return self.writer.apply(op, self, other)

    def __neg__(self) -> "Value":
        return self.writer.apply("neg", self)

    def sum(self, axis: int, keepdims: bool) -> "Value":
        return self.writer.reduce("sum", self, axis, keepdims)

    def mean(self, axis: int, keepdims: bool) -> "Value":
        return self.sum(axis, keepdims).apply("div", self.shape[axis])

    __add__ = __radd__ = functools.partialmethod(apply, "add")
    __mul__ = __rmul__ = functools.partialmethod(apply, "mul")
    __sub__ = functools.partialmethod(apply, "sub")
    __truediv__ = functools.partialmethod(apply, "div")
    __floordiv__ = functools.partialmethod(apply, "floor_div")
    __pow__ = functools.partialmethod(apply, "pow")
    __lt__ = functools.partialmethod(apply, "less")


class Writer:
    """The namespace that a case is given. Each function is the op of its name."""

    def __init__(self, is_dynamic: bool) -> None:
        self.is_dynamic = is_dynamic
        self.lines: list[str] = []

    def __getattr__(self, op: str) -> Callable[..., Value]:
        return functools.partial(self.apply, op)

    def max(self, x: Value, axis: int, keepdims: bool) -> Value:
        return self.reduce("max", x, axis, keepdims)

    def reduce(self, name: str, x: Value, axis: int, keepdims: bool) -> Value:
        axis %= len(x.shape)
        shape = (*x.shape[:axis], *[1] * keepdims, *x.shape[axis + 1 :])
        attributes = f"axes = array<i64: {axis}>" + ", keepdims" * keepdims
        return self.call(f"cwise.reduce_{name}", [x], shape, x.element, attributes)

    def clip(self, x: Value, low: float, high: None) -> Value:
        return self.apply("maximum", x, low)

    def apply(self, op: str, first: Value, *others: Value | float) -> Value:
        operands = [first, *(self.lift(x, first) for x in others)]
        shape = np.broadcast_shapes(*(x.shape for x in operands))
        name = f"cwise.{'broadcast_' if others else ''}{op}"
        return self.call(name, operands, shape, "i1" if op == "less" else first.element)

    def lift(self, x: Value | float, beside: Value) -> Value:
        if isinstance(x, Value):
            return x
        return self.constant("cwise.constant", "value", x, (), beside.element)

    def constant(self, op: str, key: str, number: float, shape: Shape, element: str) -> Value:
        literal = number if element.startswith("i") else f"{number:.17e}"
        value = f"{key} = dense<{literal}> : {Value(self, '', shape, element)}"
        return self.call(op, [], shape, element, value)

    def call(
        self, op: str, operands: Sequence[Value], shape: Shape, element: str, attributes: str = ""
    ) -> Value:
        result = Value(self, f"%{len(self.lines)}", shape, element)
        self.lines.append(
            f'{result.name} = "{op}"({", ".join(x.name for x in operands)}) {{{attributes}}}'
            f" : ({', '.join(map(str, operands))}) -> {result}"
        )
        return result

    def write(self, case: Case, arrays: Sequence[np.ndarray]) -> tuple[str, Value]:
        """The forward function as @main, and its result."""
        arguments = [
            Value(self, f"%arg{index}", x.shape, ELEMENTS[x.dtype.name])
            for index, x in enumerate(arrays[: len(case.inputs)])
        ]
        result = case.function(self, *arguments)
        signature = ", ".join(f"{x.name}: {x}" for x in arguments)
        body = "".join(f"  {line}\n" for line in [*self.lines, f"return {result.name} : {result}"])
        return f"func.func @main({signature}) -> {result} {{\n{body}}}\n", result


class TosaWriter(Writer):
    """The same in TOSA, whose operands all have one rank. A missing op is a LookupError."""

    ALIKE = ("abs", "add", "cos", "erf", "exp", "maximum", "pow", "sin", "sub")

    def apply(self, op: str, first: Value, *others: Value | float) -> Value:
        operands = [first, *(self.lift(x, first) for x in others)]
        shape = np.broadcast_shapes(*(x.shape for x in operands))
        if op == "less":
            return self.call("tosa.greater", operands[::-1], shape, "i1")
        if op == "neg":
            return first * -1
        if op == "div":
            divisor = operands[1]
            return first * self.call("tosa.reciprocal", [divisor], divisor.shape, first.element)
        if op == "mul":
            operands.append(self.constant("tosa.const", "values", 0, (1,), "i8"))
        elif op not in self.ALIKE:
            raise LookupError(f"TOSA has no {op}")
        return self.call(f"tosa.{op}", operands, shape, first.element)

    def lift(self, x: Value | float, beside: Value) -> Value:
        if isinstance(x, Value):
            return x
        return self.constant("tosa.const", "values", x, (1,) * len(beside.shape), beside.element)


def write_program(case: Case, arrays: Sequence[np.ndarray], is_dynamic: bool) -> str:
    """In the cwise dialect, with the arrays' extents or with every extent `?`."""
    return Writer(is_dynamic).write(case, arrays)[0]
