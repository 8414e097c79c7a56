"""Each transcendental op at the arguments that are built to be hardest, against mpmath."""

import re
import subprocess
import sys

import numpy as np
import pytest

import hard_arguments
import oracle
from hard_arguments import ELEMENTS, OPS
from hard_arguments.unary import near_quarter_turns
from harness import (
    CPU_ARCHITECTURES,
    Program,
    assert_close,
    assert_same,
    compile_to,
    output_of,
    values,
)
from harness.commands import BIN, ROOT
from harness.compare import difference, report

CROSS = BIN.parent / "aarch64"
# Between these arguments, the CUDA C++ Programming Guide gives no bound for libdevice's lgamma.
UNBOUNDED_LGAMMA = {"f32": (-10.001, -2.264), "f64": (-23.0001, -2.2637)}


def judge(results, element, target="cpu"):
    __tracebackhide__ = True

    def judge_op(name, got):
        truth = hard_arguments.truth(name, element)
        operands = hard_arguments.operands(name, element)
        if target == "cuda" and name == "lgamma":
            low, high = UNBOUNDED_LGAMMA[element]
            is_unbounded = (low < operands[0]) & (operands[0] < high) & np.isfinite(got)
            got = np.where(is_unbounded & ~truth.prescribed, truth.nearest, got)
        return name, difference(got, truth, target=target, operands=operands)

    report(judge_op(*pair) for pair in zip(OPS, results, strict=True))


@pytest.mark.parametrize("element", ELEMENTS)
def test_every_target(target, element):
    judge(
        hard_arguments.run(target, OPS, element),
        element,
        "cpu" if target.name == "gpu-emu" else target.name,
    )


@pytest.mark.parametrize("arch", CPU_ARCHITECTURES[1:])
@pytest.mark.parametrize("element", ELEMENTS)
def test_older_instruction_sets(cpu, element, arch):
    judge(hard_arguments.run(cpu, OPS, element, [f"--arch={arch}"]), element)


@pytest.mark.parametrize("element", ELEMENTS)
def test_aarch64(cpu, tmp_path, element):
    if not (CROSS / "lib" / "libcwise_runtime.so").exists():
        pytest.skip("needs `make runtime-aarch64`")

    def shell(*arguments):
        output_of(subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True))

    source, inputs = hard_arguments.write_program(OPS, element)
    compile_to(tmp_path / "ops.o", source, "--arch=aarch64")
    libraries = (CROSS / "lib", CROSS / "root" / "usr" / "lib" / "aarch64-linux-gnu")
    search = [flag for path in libraries for flag in (f"-L{path}", f"-Wl,-rpath,{path}")]
    driver = ROOT / "test" / "Execution" / "hard_arguments" / "driver.c"
    link = ["ops.o", *search, "-lcwise_runtime", "-lsleef", "-lm"]
    shell("aarch64-linux-gnu-gcc", f"-I{ROOT / 'include'}", driver, *link, "-o", "driver")

    results = [np.zeros_like(hard_arguments.operands(name, element)[0]) for name in OPS]
    paths = [tmp_path / f"{index}.raw" for index in range(len(inputs) + len(results))]
    for array, path in zip([*inputs, *results], paths, strict=True):
        array.tofile(path)
    qemu = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]
    shell(*qemu, "./driver", element[1:], str(len(inputs)), *paths)
    judge([np.fromfile(path, inputs[0].dtype) for path in paths[len(inputs) :]], element)


def test_continued_fractions_find_the_closest_angles():
    assert 6381956970095103 * 2.0**797 in np.abs(near_quarter_turns("f64"))
    assert 16367173 * 2.0**72 in np.abs(near_quarter_turns("f32"))


def test_angles_that_math_libraries_miss(target):
    p = Program()
    x = p.argument(np.array([72117343705628.75, 563416747700.2246]))
    sines, tangents = target.run(p.text(p.op("sin", x), p.op("tan", x)), *p.inputs, results=2)
    assert_close(sines[:1], [-1.9214366261626648e-15], rtol=4e-16)
    assert_close(tangents[1:], [6.661682111037462e16], rtol=4e-16)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_hypot_of_the_largest_float_is_finite(target, dtype):
    p = Program()
    largest = np.full(3, np.finfo(dtype).max)
    result = p.op("hypot", p.argument(np.array([0, 1, 1e30], dtype)), p.argument(-largest))
    assert_same(*target.run(p.text(result), *p.inputs), largest)


@pytest.mark.parametrize("element", ELEMENTS)
def test_no_op_takes_the_fast_modes_of_libdevice(ptxas, tmp_path, element):
    """The simulator rounds approximate instructions correctly, so only the text can tell."""

    def to_ptx(names):
        p = Program("dynamic")
        pair = [p.argument(values.uniform(4, element)) for _ in range(2)]
        source = p.text(*(p.op(name, *pair[: 1 + (name in oracle.BINARY)]) for name in names))
        flags = ["--target=cuda", "--arch=sm_90"]
        return compile_to(tmp_path / "ops.ptx", source, *flags).read_text()

    assert ".approx" not in to_ptx(["hypot"])
    # What __CUDA_PREC_SQRT = 0, __CUDA_PREC_DIV = 0 and __CUDA_FTZ = 1 would select.
    assert not re.findall(r"\b(?:sqrt\.approx|div\.full|(?:fma|sqrt|div)\.rn\.ftz)\S*", to_ptx(OPS))


def test_the_table_of_make_accuracy(cpu):
    command = [sys.executable, "-m", "hard_arguments", "acos", "--types=bf16,f32", "--quick"]
    process = subprocess.run(
        command, cwd=ROOT / "test" / "Execution", capture_output=True, text=True
    )
    header, _, row = output_of(process).strip().splitlines()
    assert header == "| Op | `f32` |"
    assert 0.4 < float(row.removeprefix("| `acos` |").strip(" |")) <= 2
