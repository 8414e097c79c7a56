"""The PTX itself, as NVIDIA's assembler sees it. No driver is needed."""

import re
import subprocess

import numpy as np
import pytest

import oracle
from cases import LARGE_CASES
from harness import EXAMPLES, Program, compile_to
from mlir_text import write_program
from oracle.elements import DTYPES

ARCHITECTURES = ["sm_75", "sm_80", "sm_90", "sm_100"]


def to_ptx(folder, source, arch, *flags):
    return compile_to(folder / "kernels.ptx", source, "--target=cuda", f"--arch={arch}", *flags)


def assemble(ptxas, ptx, arch):
    """What ptxas reports of each kernel."""
    flags = ["-v", f"-arch={arch}", "-o", ptx.with_suffix(".cubin")]
    process = subprocess.run([ptxas, *flags, ptx], capture_output=True, text=True, check=False)
    assert process.returncode == 0, process.stderr
    return process.stderr


def exact_ops(element):
    program = Program()
    x, y = (program.argument(np.zeros(64, DTYPES[element])) for _ in range(2))
    results = [
        program.op(name, *operands)
        for table, operands in ((oracle.UNARY, [x]), (oracle.BINARY, [x, y]))
        for name, elements in table.items()
        if element in elements and name not in oracle.TRANSCENDENTAL
    ]
    return program.text(*results)


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_each_architecture_takes_maps_math_and_sums(ptxas, tmp_path, arch):
    ptx = to_ptx(tmp_path, (EXAMPLES / "bias_gelu.mlir").read_text(), arch, "--vjp")
    assert f".target sm_{min(int(arch[3:]), 90)}\n" in ptx.read_text()
    assert "Compiling entry function" in assemble(ptxas, ptx, arch)


@pytest.mark.parametrize(
    ("element", "arch"), list(zip(["bf16", "f16", "f32", "f64"], ARCHITECTURES, strict=True))
)
def test_exact_ops_are_neither_approximate_nor_contracted(ptxas, tmp_path, element, arch):
    ptx = to_ptx(tmp_path, exact_ops(element), arch)
    text = ptx.read_text()
    assert re.search(r"sqrt\.rn\.f\d+", text)
    assert re.search(r"div\.rn\.f\d+", text)
    assert not re.findall(r"\S*\.(?:approx|full|ftz)\S*", text)
    # Without a rounding mode, ptxas is free to fuse these.
    assert not re.findall(r"\b(?:add|sub|mul)\.b?f\d+\S*", text)
    assemble(ptxas, ptx, arch)


@pytest.mark.parametrize("case", LARGE_CASES, ids=lambda case: case.name)
@pytest.mark.parametrize("style", ["static", "dynamic"])
def test_benchmark_kernels_do_not_spill(ptxas, tmp_path, case, style):
    source = write_program(case, case.make_arrays(2), style == "dynamic")
    ptx = to_ptx(tmp_path, source, "sm_90", *["--vjp"] * case.backward)
    spills = re.findall(r"(\d+) bytes spill", assemble(ptxas, ptx, "sm_90"))
    assert set(spills) == {"0"}


def test_a_later_gpu_gets_no_paired_ops_which_ptxas_would_fuse(ptxas, tmp_path):
    source = (EXAMPLES / "bias_gelu.mlir").read_text()
    assert "f32x2" not in to_ptx(tmp_path, source, "sm_100").read_text()
    cubin = compile_to(tmp_path / "kernels.cubin", source, "--target=cuda", "--arch=sm_100")
    assert b"-arch sm_100" in cubin.read_bytes()


def count_registers(ptxas, ptx):
    report = assemble(ptxas, ptx, "sm_90")
    pairs = re.findall(r"entry function '(\w+)'.*?Used (\d+) registers", report, re.DOTALL)
    return {name: int(count) for name, count in pairs}


@pytest.mark.parametrize("name", ["add", "row_bias", "column_scale", "nchw_affine_relu", "sum"])
def test_maps_and_plain_sums_leave_room_for_many_threads(ptxas, tmp_path, name):
    if name == "sum":
        program = Program("dynamic")
        source = program.text(
            program.reduce("reduce_sum", program.argument(np.ones((2, 2), "f4")), [1])
        )
    else:
        [case] = (case for case in LARGE_CASES if case.name == name)
        source = write_program(case, case.make_arrays(2), is_dynamic=True)
    assert count_registers(ptxas, to_ptx(tmp_path, source, "sm_90"))["cwise_kernel_wide"] <= 40


def test_other_sums_leave_room_for_more_blocks(ptxas, tmp_path):
    """A multiprocessor holds three blocks of this gradient, and five of a sum of odd rows."""
    [case] = (case for case in LARGE_CASES if case.name == "max_backward")
    ptx = to_ptx(tmp_path, write_program(case, case.make_arrays(2), True), "sm_90", "--vjp")
    assert max(n for name, n in count_registers(ptxas, ptx).items() if "wide" in name) <= 80

    program = Program("dynamic")
    total = program.reduce("reduce_sum", program.argument(np.ones((2, 2), "f4")), [1])
    ptx = to_ptx(tmp_path, program.text(total), "sm_90")
    assert count_registers(ptxas, ptx)["cwise_kernel_i32"] <= 48


def test_bf16_is_rounded_by_the_hardware(tmp_path):
    program = Program()
    x = program.argument(np.zeros(64, DTYPES["bf16"]))
    assert (
        "cvt.rn.bf16"
        in to_ptx(tmp_path, program.text(program.op("square", x)), "sm_90").read_text()
    )


@pytest.mark.parametrize(("element", "suffix"), [("f8E4M3FN", "e4m3x2"), ("f8E5M2", "e5m2x2")])
@pytest.mark.parametrize("arch", ["sm_80", "sm_90"])
def test_the_hardware_rounds_to_bytes_where_it_can(ptxas, tmp_path, element, suffix, arch):
    program = Program()
    x = program.argument(np.zeros(64, np.float32))
    ptx = to_ptx(tmp_path, program.text(program.cast(x, element)), arch)
    assert (f"cvt.rn.satfinite.{suffix}.f32" in ptx.read_text()) == (arch == "sm_90")
    assemble(ptxas, ptx, arch)
