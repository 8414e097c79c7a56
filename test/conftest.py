"""Runs each test that asks for `target` once per target, and of long sweeps a fixed slice."""

import os
import shutil
import zlib

import pytest

from harness import Target
from harness.driver import has_cuda_device, is_simulated
from harness.opencl import install_layer

TARGETS = ("cpu", "gpu-emu", "cuda", "opencl")
# The GPU targets share their kernels, and each takes another slice of the tests.
GPU_PERIOD = 6


def pytest_addoption(parser):
    parser.addoption(
        "--targets",
        default="cpu,gpu-emu,cuda",
        help="comma-separated targets to test (default: %(default)s)",
    )
    parser.addoption(
        "--require-cuda", action="store_true", help="fail, not skip, without a CUDA device"
    )
    parser.addoption(
        "--exhaustive", action="store_true", help="run every test, and not a fixed slice"
    )


def chosen_targets(config):
    return config.getoption("--targets").split(",")


def pytest_configure(config):
    # JAX would otherwise claim most of a GPU that other tests need.
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    for name in chosen_targets(config):
        if name not in TARGETS:
            raise pytest.UsageError(f"unknown target '{name}': choose from {', '.join(TARGETS)}")
    if config.getoption("--require-cuda") and not has_cuda_device():
        raise pytest.UsageError("no CUDA driver with a device")
    if "opencl" in chosen_targets(config):
        install_layer()


def pytest_generate_tests(metafunc):
    if "target" in metafunc.fixturenames:
        metafunc.parametrize("target", chosen_targets(metafunc.config), indirect=True)


def get_period(item):
    """Unless the run is exhaustive, one in this many of the test's cases runs."""
    marker = item.get_closest_marker("sweep")
    is_on_gpu = "target" in item.fixturenames and item.callspec.params["target"] != "cpu"
    return (marker.kwargs["one_in"] if marker else 1) * (GPU_PERIOD if is_on_gpu else 1)


def pytest_collection_modifyitems(config, items):
    def is_wanted(item):
        if "cpu" in item.fixturenames and "cpu" not in chosen_targets(config):
            return False
        is_named = any(item.name in argument for argument in config.args)
        is_in_slice = zlib.crc32(item.nodeid.encode()) % get_period(item) == 0
        return config.getoption("--exhaustive") or is_named or is_in_slice

    config.hook.pytest_deselected(items=[item for item in items if not is_wanted(item)])
    items[:] = filter(is_wanted, items)


@pytest.fixture
def target(request):
    return request.getfixturevalue("cuda") if request.param == "cuda" else Target(request.param)


@pytest.fixture
def cpu():
    """For what only the CPU offers, and for what does not depend on the target."""
    return Target("cpu")


@pytest.fixture
def cuda():
    return Target("cuda") if has_cuda_device() else pytest.skip("no CUDA driver with a device")


@pytest.fixture
def opencl(request):
    is_chosen = "opencl" in chosen_targets(request.config)
    return Target("opencl") if is_chosen else pytest.skip("`make test-opencl` runs this")


@pytest.fixture
def simulator(cuda, tmp_path):
    """The cuda target behind a simulated driver, which the PTXSIM variables configure."""
    if not is_simulated():
        pytest.skip("the CUDA driver is not the PTX simulator")
    return Target("cuda", {"PTXSIM_STATS": str(tmp_path / "counters.jsonl")})


@pytest.fixture
def hardware(cuda):
    """For libraries that bring their own machine code, which the simulator cannot run."""
    if is_simulated():
        pytest.skip("the CUDA driver is the PTX simulator")


@pytest.fixture
def ptxas():
    return shutil.which("ptxas") or pytest.skip("no CUDA toolkit on the path")
