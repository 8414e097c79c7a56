"""What is particular to the opencl target: its devices, their lacks, and emitted kernels."""

import collections
import itertools
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from harness import EXAMPLES, Program, Target, assert_same, command, values
from harness.commands import BIN, compile_to, error_of, output_of
from harness.library import Library
from oracle.elements import array

SOFTMAX = EXAMPLES / "softmax.mlir"
DEVICE_ERROR = 4


def lacking(*features):
    return Target("opencl", {"LAYER_LACKS": " ".join(features)})


def binary(name, element, count=5):
    p = Program("dynamic")
    x, y = (p.argument(values.random_bits((count,), element, seed)) for seed in (0, 1))
    return p, p.op(name, x, y)


def list_devices(**environment):
    return command("cwise-run", "--target=opencl", "--list-devices", env=environment)


def run_python(script, **environment):
    preamble = "import gc, os, threading, cwise, numpy as np\n"
    return output_of(command(sys.executable, "-c", preamble + script, env=environment))


def test_without_a_driver(cpu, tmp_path):
    """Compiling needs none. This holds with or without a loader."""
    nothing = {"OCL_ICD_VENDORS": str(tmp_path)}
    p, total = binary("add", "f32")
    assert "no OpenCL" in p.error(Target("opencl", nothing), total)
    assert "no OpenCL" in error_of(list_devices(**nothing))
    output = tmp_path / "softmax.spv"
    output_of(command("cwise-compile", SOFTMAX, "--target=opencl", "-o", output, env=nothing))
    assert output.read_bytes()[:4] == (0x07230203).to_bytes(4, "little")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--emit=spirv"], "needs the opencl target"),
        (["--target=opencl", "--emit=ptx"], "needs the cuda target"),
        (["--target=opencl", "--arch=sm_90"], "unknown OpenCL architecture 'sm_90'"),
    ],
)
def test_flags_that_do_not_go_together(cpu, tmp_path, flags, cause):
    assert cause in error_of(command("cwise-compile", SOFTMAX, "-o", tmp_path / "out", *flags))


def test_choosing_a_device(opencl):
    listing = output_of(list_devices())
    assert "subgroup size: 16\n" in listing
    (chosen,) = (line for line in listing.splitlines() if line.startswith("* "))
    _, number, name = chosen.split(" ", 2)
    p, total = binary("add", "f32")
    for choice in (number, name[1:7].swapcase()):
        assert output_of(list_devices(CWISE_OPENCL_DEVICE=choice)) == listing
        p.check(Target("opencl", {"CWISE_OPENCL_DEVICE": choice}), total)
    for choice in ("99", "abacus"):
        assert "*" not in output_of(list_devices(CWISE_OPENCL_DEVICE=choice))
        message = p.error(Target("opencl", {"CWISE_OPENCL_DEVICE": choice}), total)
        assert f"'{choice}', but no OpenCL device" in message


@pytest.mark.parametrize(
    ("feature", "cause"),
    [("spirv", "take SPIR-V"), ("svm", "no shared virtual memory"), ("items", "256 items")],
)
def test_a_device_that_can_run_nothing(opencl, feature, cause):
    p, total = binary("add", "i32")
    assert cause in p.error(lacking(feature), total)
    assert cause in output_of(list_devices(LAYER_LACKS=feature))


@pytest.mark.parametrize(
    ("features", "refused", "served", "cause"),
    [
        (["f64"], ("add", "f64"), ("add", "f16"), "has no f64"),
        (["subnormals"], ("mul", "f32"), ("mul", "f64"), "has no subnormals"),
        (["f64", "division"], ("div", "f32"), ("mul", "f32"), "no correctly rounded division"),
        (["memory"], ("add", "i64", 17), ("add", "i64", 16), "136 bytes"),
    ],
)
def test_a_device_refuses_only_what_it_lacks(opencl, features, refused, served, cause):
    p, result = binary(*refused)
    assert cause in p.error(lacking(*features), result)
    p, result = binary(*served)
    p.check(lacking(*features), result)


@pytest.mark.parametrize(
    ("feature", "cause"), [("local", f"{2**30} bytes"), ("registers", "it 128")]
)
def test_a_kernel_that_is_too_large_for_a_work_group(opencl, feature, cause):
    p, total = binary("add", "i32")
    assert cause in p.error(lacking(feature), total)


def test_a_kernel_that_fails_while_it_runs(opencl):
    p, total = binary("add", "i32")
    assert "clWaitForEvents failed" in p.error(lacking("completion"), total)


@pytest.mark.parametrize("way", ["folder", "file", "name in a folder", "library"])
def test_each_way_of_naming_a_driver(opencl, tmp_path, way):
    """With nothing cached, a driver that has not been kept from our LLVM crashes."""
    file = next(Path(os.environ.get("OCL_ICD_VENDORS", "/etc/OpenCL/vendors")).glob("*.icd"))
    vendors = {"folder": "", "file": str(file), "name in a folder": file.name}
    environment = {
        "OCL_ICD_VENDORS": vendors.get(way, file.read_text().strip()),
        "OPENCL_VENDOR_PATH": str(file.parent if "folder" in way else tmp_path),
        "POCL_CACHE_DIR": str(tmp_path),
    }
    p, total = binary("add", "i32")
    p.check(Target("opencl", environment), total)


def test_quotients_and_roots_go_through_f64_where_they_must(opencl):
    p, quotient = binary("div", "f32", 20_000)
    root = p.op("sqrt", p.arguments[0])
    p.check(lacking("division"), quotient, root)
    for result in (quotient, root):
        message = p.error(lacking("division"), result, flags=["--arch=generic"])
        assert "--arch=divide-in-f64" in message


def test_every_f16_is_converted_without_the_type(opencl):
    halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    finite = np.sort(halves[np.isfinite(halves)].astype(np.float32))
    ties = np.append((finite[1:] + finite[:-1]) / 2, array([65520, -65520], "f32"))
    singles = np.concatenate([ties, np.nextafter(ties, np.inf), np.nextafter(ties, -np.inf)])
    p = Program("dynamic")
    wide, narrow = p.run(
        opencl, p.cast(p.argument(halves), "f32"), p.cast(p.argument(singles), "f16")
    )
    with np.errstate(all="ignore"):
        assert_same(wide, halves.astype(np.float32))
        assert_same(narrow, singles.astype(np.float16))


@pytest.mark.parametrize("source", ["f16", "i32", "ui64"])
def test_integer_casts_in_a_row(opencl, source):
    """LLVM's SPIR-V back end merges some of these wrongly."""
    p = Program()
    x = p.argument(values.random_bits((33,), source))
    pairs = itertools.product(["i1", "i8", "ui8", "ui16"], ["ui16", "i32", "ui64"])
    p.check(opencl, *(p.cast(p.cast(x, first), second) for first, second in pairs))


def test_parameters_beyond_the_limit_go_through_memory(opencl):
    p = Program()
    total = p.argument(values.small_integers((2, 3, 2, 5)))
    for seed in range(30):
        shape = [n if seed >> axis & 1 else 1 for axis, n in enumerate(total.shape)]
        total = p.op("broadcast_add", total, p.argument(values.small_integers(shape, seed=seed)))
    results = total, p.reduce("reduce_sum", total, [1, 3])
    lowered = compile_to_gpu_dialect(p.text(*results))
    assert "parameters_in_memory" in lowered
    p.check(opencl, *results)


def compile_to_gpu_dialect(source):
    flags = ["--cwise-lower-to-spirv", "--mlir-print-ir-after=cwise-map-to-gpu", "-o", "/dev/null"]
    run = subprocess.run([BIN / "cwise-opt", *flags], input=source, capture_output=True, text=True)
    return run.stderr


def test_the_layer_refuses_an_invalid_module(opencl, tmp_path):
    """Otherwise the other tests would say nothing of spirv-val."""
    p, total = binary("add", "i32")
    path = compile_to(tmp_path / "main.so", p.text(total), "--target=opencl")
    code = path.read_bytes()
    # This makes the bound on the module's ids 1.
    bound = code.index((0x07230203).to_bytes(4, "little")) + 12
    path.write_bytes(code[:bound] + bytes([1, 0, 0, 0]) + code[bound + 4 :])
    library = Library(path)
    assert library.run(p.inputs, [np.empty(5, np.int32)]) == DEVICE_ERROR
    assert "clCreateProgramWithIL" in library.last_error


def test_the_example_launches_an_emitted_kernel(opencl, tmp_path):
    folder = EXAMPLES / "opencl"
    compile_to(tmp_path / "kernels.spv", (folder / "kernels.mlir").read_text(), "--target=opencl")
    subprocess.check_call(["cc", folder / "main.c", "-o", tmp_path / "main", "-l:libOpenCL.so.1"])
    printed = subprocess.check_output([tmp_path / "main", tmp_path / "kernels.spv"])
    assert list(map(float, printed.split())) == [(x - 0.5) * x for x in range(6)]


def test_python_builds_once_and_frees_all(opencl, tmp_path):
    script = """
f = cwise.jit(lambda x: x - x.max(axis=1, keepdims=True), target="opencl")
def work(rows):
    x = np.arange(rows * 700, dtype=np.float32).reshape(rows, 700)
    right.append(np.array_equal(f(x), x - x.max(axis=1, keepdims=True)))
right = []
work(2)
threads = [threading.Thread(target=work, args=(rows,)) for rows in range(3, 11)]
for step in (threading.Thread.start, threading.Thread.join):
    list(map(step, threads))
assert right == [True] * 9
del f
cwise._cache.get_program.cache_clear()
gc.collect()
"""
    log = tmp_path / "log"
    run_python(script, LAYER_LOG=str(log), CWISE_CACHE_DIR=str(tmp_path))
    calls = collections.Counter(log.read_text().split())
    assert calls["build"] == calls["release"] == 1
    assert calls["allocate"] == calls["free"] > 0


def test_a_child_of_fork_gets_a_message(opencl, tmp_path):
    script = """
f = cwise.jit(lambda x: x + 1, target="opencl")
f(np.ones(3))
if os.fork() == 0:
    try:
        f(np.ones(3))
    except RuntimeError as error:
        print(error, flush=True)
    os._exit(0)
os.wait()
"""
    assert "child of fork" in run_python(script, CWISE_CACHE_DIR=str(tmp_path))
