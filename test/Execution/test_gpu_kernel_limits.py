"""Fused groups that meet a GPU's limits on a kernel's parameters and shared memory."""

import functools
import re

import numpy as np
import pytest

from harness import Program, Target, compile_to


def sum_many_of_high_rank():
    """Has 32 operands with 127 strides each."""
    program = Program()
    shape = (2, *[1] * 62, 3)
    terms = [program.argument(np.arange(6).reshape(shape) * (i + 1)) for i in range(31)]
    total = functools.reduce(functools.partial(program.op, "add"), terms)
    return program, program.reduce("reduce_sum", total, [0])


def test_the_arguments_fit(tmp_path):
    program, result = sum_many_of_high_rank()
    ptx = compile_to(tmp_path / "kernels.ptx", program.text(result), "--target=cuda").read_text()
    signatures = re.findall(r"\.entry \w+\((.*?)\)", ptx, re.DOTALL)
    bits = [sum(map(int, re.findall(r"\.param \.[bu](\d+)", text))) for text in signatures]
    assert 0 < min(bits) <= max(bits) <= 8 * 32764


def test_the_values_are_right(cuda):
    program, result = sum_many_of_high_rank()
    # The simulator can do without ptxas, which takes half a minute over this kernel.
    program.check(Target("cuda", {"PTXSIM_PTXAS": "0"}), result)


@pytest.mark.parametrize("others", [(40,), (40, 40)])
def test_tiles_of_many_types_fit_shared_memory(target, others):
    program = Program("dynamic")
    x = program.argument(np.arange(3200, dtype="f4").reshape(2, 40, 40).transpose(0, 2, 1))
    total = program.cast(x, "f64")
    for dtype in ("f8", "i8", "i4"):
        term = program.cast(program.argument(np.ones(others, dtype)), "f64")
        total = program.op("broadcast_add", total, term)
    program.check(target, total)
