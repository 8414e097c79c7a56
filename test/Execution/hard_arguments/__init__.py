"""The arguments at which each transcendental op is hardest, which random samples would miss."""

import functools

import oracle
from harness import Program
from oracle import complex_numbers as complex_oracle
from oracle.elements import COMPLEX
from oracle.functions import FUNCTIONS

from . import binary, complex_numbers, unary

OPS = tuple(FUNCTIONS)
COMPLEX_OPS = tuple(name for name in complex_oracle.FUNCTIONS if name != "safe_div")
# A unary op of 16 bits is checked at every argument anyway.
ELEMENTS = ("f32", "f64")


@functools.cache
def operands(name, element):
    """One array for each operand of the op."""
    if element in COMPLEX:
        return complex_numbers.build(name, element, count=2000)
    return binary.build(name, element) if name in oracle.BINARY else (unary.build(name, element),)


@functools.cache
def truth(name, element):
    return oracle.evaluate(name, *operands(name, element))


def write_program(names, element):
    """The text of a function that returns each op's results, and its arguments."""
    program = Program("dynamic")
    results = [program.op(name, *map(program.argument, operands(name, element))) for name in names]
    return program.text(*results), program.inputs


def run(target, names, element, flags=()):
    source, inputs = write_program(names, element)
    return target.run(source, *inputs, results=len(names), flags=flags)
