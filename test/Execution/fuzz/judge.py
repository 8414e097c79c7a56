"""Runs a graph every way that must agree."""

import numpy as np

import oracle
from harness import Program, Target
from harness.compare import difference, report
from harness.gradients import floats, random_cotangents, run_vjp
from harness.values import FOLD_LIMIT, uniform
from oracle.elements import limits, widen

from .graph import CanonicalizedProgram, UnfusedProgram

CPU = Target("cpu")


def guard(target, side):
    """On the CPU, an access on that side of any array is then a crash."""
    return Target("cpu", {"CWISE_GUARD_PAGES": side}) if target.name == "cpu" else target


def judge_step(node, value, got, known, target="cpu"):
    """Holds one op to the oracle, given the operands that it really had."""
    operands = value.operand_arrays(known)
    expected = value.compute(*operands)
    if node.freedom != "sum":
        return difference(got, expected, target=target, operands=operands if value.align else ())
    with np.errstate(all="ignore"):
        magnitudes = widen(value.compute(np.asarray(abs(operands[0])), *operands[1:]))
        slack = 16 * float(limits(node.element).eps) * magnitudes
        # Near overflow, the order decides even whether the sum is finite.
        is_right = ~(magnitudes < float(limits(node.element).max) / 2)
        is_right |= abs(widen(got) - widen(expected)) <= slack
    return difference(np.where(is_right, expected, got).astype(got.dtype), expected)


def run_unfused(graph):
    """The value of every node, each checked by the oracle."""
    program = UnfusedProgram()
    values = graph.write(program, "static")
    ops = [node for node in values if node.build]
    arrays = {node: node.array for node in values}
    arrays |= zip(
        ops, program.run(guard(CPU, "before"), *(values[node] for node in ops)), strict=True
    )
    known = {values[node]: array for node, array in arrays.items()}
    report(
        (f"unfused {values[node].label}", judge_step(node, values[node], arrays[node], known))
        for node in ops
    )
    return arrays


def check_values(graph, reference, target, style=None, kind=Program):
    program = kind()
    values = graph.write(program, style)
    known = {values[node]: array for node, array in reference.items()}
    freedoms = ("sum", "transcendental") if target.name in ("cuda", "opencl") else ("sum",)
    is_prescribed = {}
    for node in values:
        is_prescribed[node] = node.freedom not in freedoms and all(
            is_prescribed[x] for x in node.operands
        )

    def judge(node, got):
        if is_prescribed[node] or got.shape != node.shape:
            return difference(got, reference[node])
        if all(is_prescribed[x] for x in node.operands):
            return judge_step(node, values[node], got, known, target.name)
        return None

    results = program.run(target, *(values[node] for node in graph.results))
    report(
        (f"{kind.__name__} {style or target.name} {values[node].label}", judge(node, got))
        for node, got in zip(graph.results, results, strict=True)
    )


def check_gradients(graph, targets, kind=Program):
    """Against the oracle's slope in one random direction for each argument."""
    program = kind()
    values = graph.write(program)
    results = [values[node] for node in graph.results]
    cotangents = random_cotangents(results)

    def get_slope(argument, direction, step):
        def weigh(distance):
            known = {argument: argument.expected() + distance * direction}
            moved = (oracle.nearest(result.expected(known)) for result in results)
            return sum(np.sum(g * x) for g, x in zip(cotangents, moved, strict=True))

        return (weigh(step) - weigh(-step)) / (2 * step)

    runs = {target.name: run_vjp(target, program, results, cotangents) for target in targets}
    for index, argument in enumerate(floats(program.arguments)):
        direction = uniform(argument.expected().shape, "f64", seed=index)
        slope = get_slope(argument, direction, 1e-6)
        for name, gradients in runs.items():
            assert gradients[index].shape == direction.shape, f"{name} {argument.name}: wrong shape"
            terms = gradients[index] * direction
            slack = 1e-4 * (1 + abs(terms).sum())
            # The longer step may have crossed a kink.
            if not abs(terms.sum() - slope) < slack:
                slope = get_slope(argument, direction, 3e-8)
            assert abs(terms.sum() - slope) < slack, (
                f"{name} gradient of {argument.name}: slope {terms.sum()}, expected {slope}"
            )


def find_mismatch(graph, targets, rewrites=True):
    """Says what is wrong, or returns None. `rewrites` also has it canonicalized, and folded."""
    guarded = [guard(target, "after") for target in targets]
    other = guard(targets[0], "before")
    try:
        if graph.is_differentiated:
            check_gradients(graph, guarded)
            return check_gradients(graph, [other], CanonicalizedProgram) if rewrites else None
        reference = run_unfused(graph)
        for target in guarded:
            check_values(graph, reference, target)
        if not rewrites:
            return None
        check_values(graph, reference, other, kind=CanonicalizedProgram)
        if CPU in targets and all(x.array.size <= FOLD_LIMIT for x in reference):
            check_values(graph, reference, CPU, "constant")
    except AssertionError as error:
        return str(error)
    return None
