"""Runs a program's `_vjp`, and finds what it should return by finite differences."""

import numpy as np

import oracle
from oracle.elements import COMPLEX, FLOATS

from . import values
from .commands import with_types
from .compare import difference, report

STEP = 1e-6


def differentiable(ops):
    """The names of the ops from floats to floats, but `trigamma`, which has no derivative."""
    names = oracle.ops_taking("f64", ops)
    return [n for n in names if oracle.result_element(n, "f64") == "f64" and n != "trigamma"]


def smooth_operand(name, shape, position=0, element="f64"):
    """Values well inside the domain of an op, and of both signs where it allows."""
    if name in ("asin", "acos", "atanh", "log1p"):
        return values.uniform(shape, element, -0.9, 0.9)
    if name in ("log", "log2", "log10", "sqrt", "rsqrt", "acosh") or (name, position) == ("pow", 0):
        return values.uniform(shape, element, 1.1, 3)
    sizes = values.uniform(shape, element, 0.2, 2.8, seed=(name, position))
    return np.where(values.random_bits(shape, "i1", seed=(name, position)), sizes, -sizes)


def floats(candidates):
    return [value for value in candidates if value.element in FLOATS + COMPLEX]


def random_cotangents(results):
    return [
        values.uniform(oracle.nearest(result.expected()).shape, result.element, seed=100 + i)
        for i, result in enumerate(floats(results))
    ]


def run_vjp(target, program, results, cotangents):
    """One gradient for each float argument."""
    __tracebackhide__ = True
    variables, source = floats(program.arguments), program.text(*results)
    inputs = *program.inputs, *cotangents
    gradients = target.run(source, *inputs, results=len(variables), flags=["--vjp"])
    return with_types(gradients, variables)


def finite_differences(argument, results, cotangents):
    """Moves one element at a time through the oracle, so it knows no rule and no broadcast mode."""
    every_pair = zip(floats(results), cotangents, strict=True)
    pairs = [(result, g) for result, g in every_pair if result.depends_on(argument)]
    point = argument.expected()

    def weighted(index, step):
        moved = point.copy()
        moved[index] += step
        known = {argument: moved}
        return sum(np.vdot(g, oracle.nearest(result.expected(known))).real for result, g in pairs)

    gradient = np.zeros_like(point)
    for index in np.ndindex(point.shape):
        for unit in (1, 1j)[: 1 + (argument.element in COMPLEX)]:
            rise = weighted(index, unit * STEP) - weighted(index, -unit * STEP)
            gradient[index] += unit * rise / (2 * STEP)
    return gradient


def check_gradients(target, program, *results):
    """For programs in f64 whose inputs are away from kinks."""
    __tracebackhide__ = True
    cotangents = random_cotangents(results)
    gradients = run_vjp(target, program, results, cotangents)

    def judge(argument, got):
        users = [result.label for result in results if result.depends_on(argument)]
        expected = finite_differences(argument, results, cotangents)
        return f"{argument.name} in {users[:1]}", difference(got, expected, rtol=1e-6, atol=1e-6)

    report(judge(*pair) for pair in zip(floats(program.arguments), gradients, strict=True))
