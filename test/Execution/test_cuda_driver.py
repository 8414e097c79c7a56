"""What only a simulated driver shows: the traffic of each launch, and failures on demand."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

from cases import LARGE_CASES
from harness import Program, Target
from mlir_text import write_program

# Enough rows that what is not full-size is small beside what is.
ROWS = {"nchw_affine_relu": 2, "max_backward": 2, "rgb_normalize": 8}


def read_counters(simulator):
    lines = Path(simulator.environment["PTXSIM_STATS"]).read_text().splitlines()
    *launches, at_exit = map(json.loads, lines)
    assert at_exit["leaked_bytes"] == 0
    assert at_exit["allocations"] == at_exit["frees"]
    return launches, at_exit


def run_case(simulator, case, style):
    arrays = case.make_arrays(ROWS.get(case.name, 16))
    source = write_program(case, arrays, style == "dynamic")
    flags = ["--vjp"] * case.backward
    return arrays, simulator.run(source, *arrays, results=1 + case.backward, flags=flags)


@pytest.mark.parametrize("case", [c for c in LARGE_CASES if not c.backward], ids=lambda c: c.name)
@pytest.mark.parametrize("style", ["static", "dynamic"])
def test_forward_traffic(simulator, case, style):
    arrays, [result] = run_case(simulator, case, style)
    (*hoisted, main), _ = read_counters(simulator)

    small_bytes = sum(x.nbytes for x in arrays if x.size < result.size)
    assert sum(launch["global_store_bytes"] for launch in hoisted) <= small_bytes
    assert main["global_store_bytes"] == result.nbytes

    # The counter is a share of all bytes, small operands' included, and those that are as long as
    # a row move 16 bytes at a time too.
    full_bytes = result.nbytes + sum(x.nbytes for x in arrays if x.size == result.size)
    moved = main["global_load_bytes"] + main["global_store_bytes"]
    assert main["wide_share"] * moved >= 0.9 * full_bytes
    assert main["coalescing"] >= 0.9
    assert main["int_divrem_64"] == 0
    assert main["int_divrem"] <= (2 * result.size if case.name == "int_floor_div" else 0)


@pytest.mark.parametrize("case", [c for c in LARGE_CASES if c.backward], ids=lambda c: c.name)
def test_both_gradients_come_from_one_pass(simulator, case):
    (a, b, cotangent), (by_a, _) = run_case(simulator, case, "static")
    (main, *finishers), at_exit = read_counters(simulator)
    assert by_a.nbytes <= main["global_store_bytes"] < 1.5 * by_a.nbytes
    assert all(launch["global_load_bytes"] < cotangent.nbytes / 2 for launch in finishers)
    assert all(launch["global_atomic_bytes"] == 0 for launch in [main, *finishers])
    assert at_exit["peak_bytes"] < 3.5 * a.nbytes


@pytest.mark.parametrize(
    ("lhs", "rhs"),
    [
        (np.ones((96, 160), "f4"), np.ones((160, 96), "f4").T),
        (np.ones((160, 96), "f4").T, np.ones((160, 96), "f4").T),
        (np.ones((64, 1001), "f4"), np.ones(1001, "f4")),
    ],
    ids=["one transposed", "both transposed", "odd rows"],
)
def test_awkward_layouts_coalesce(simulator, lhs, rhs):
    program = Program("dynamic")
    x, y = (program.argument(np.cumsum(a, axis=-1, out=a.copy("K"))) for a in (lhs, rhs))
    program.check(simulator, program.op("broadcast_sub", x, y))
    [launch], _ = read_counters(simulator)
    assert launch["coalescing"] >= 0.9


def test_sums_do_not_depend_on_the_order_of_blocks(simulator):
    program = Program()
    x = program.argument(np.random.default_rng(0).normal(size=(301, 517)).astype(np.float32))
    sums = [program.reduce("reduce_sum", x, axes) for axes in ([0], [1], [0, 1])]
    runs = [program.run(Target("cuda", {"PTXSIM_SEED": seed}), *sums) for seed in "12"]
    assert [x.tobytes() for x in runs[0]] == [x.tobytes() for x in runs[1]]


def add(lhs, rhs):
    program = Program("dynamic")
    x, y = (program.argument(np.ones(shape, np.float32)) for shape in (lhs, rhs))
    return program, program.op("broadcast_add", x, y)


def test_shape_error_comes_before_any_launch(simulator):
    program, total = add((2, 3), (5,))
    assert "2x3 with 5" in program.error(simulator, total)
    assert read_counters(simulator)[0] == []


@pytest.mark.parametrize(
    ("setting", "cause", "advice"),
    [
        ({"PTXSIM_DEVICES": "0"}, "no CUDA device", "nvidia-smi"),
        ({"PTXSIM_SM": "70"}, "sm_70, which is too old", "sm_75 or later"),
        ({"PTXSIM_MEMORY": "1000000"}, "out of device memory", "smaller tensors"),
    ],
)
def test_unfit_device(simulator, setting, cause, advice):
    program, total = add((1000, 1), (1000,))
    message = program.error(Target("cuda", simulator.environment | setting), total)
    assert cause in message
    assert advice in message


def test_program_for_a_newer_gpu(simulator):
    program, total = add((4,), (4,))
    older = Target("cuda", {"PTXSIM_SM": "80"})
    assert "compile it for sm_80" in program.error(older, total, flags=["--arch=sm_90"])


def test_no_driver():
    without = Target("cuda", {"LD_LIBRARY_PATH": ""})
    if b"libcuda.so.1" in subprocess.check_output(["/sbin/ldconfig", "-p"]):
        pytest.skip("a CUDA driver is installed")
    program, total = add((4,), (4,))
    message = program.error(without, total)
    assert "no CUDA driver" in message
    assert "install NVIDIA's driver" in message
