"""Runs the CUDA conformance tests and the GPU benchmark, from the kit's folder."""

import argparse
import importlib.util
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

KIT = Path(__file__).resolve().parent
sys.path.append(str(KIT / "bench"))

import journal  # noqa: E402

TESTS = (
    "test/Python/test_device_arrays.py",
    "test/Python/test_torch_on_gpu.py",
    "test/Execution",
)
# The end of the budget is left for reporting, and for deleting gigabytes of files.
RESERVED_SECONDS = 20


def main() -> int:
    start = time.monotonic()
    parser = argparse.ArgumentParser(description=__doc__, epilog="Others go to bench/gpu.py.")
    parser.add_argument("--only", choices=("tests", "bench", "pytorch"))
    parser.add_argument("--select", default="", help="run the tests that match, as pytest's -k")
    parser.add_argument(
        "--budget", type=float, default=480, help="seconds for the whole run (default: 480)"
    )
    options, bench_options = parser.parse_known_args()
    # So that the part at work is ended too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))

    pytest = [sys.executable, "-m", "pytest", "--quiet", "-rN", "--numprocesses=auto"]
    pytest += ["-p", "no:cacheprovider", "-p", "journal_plugin"]
    parts = {
        "tests": [
            *pytest,
            "--exhaustive",
            "--targets=cuda",
            "--require-cuda",
            "-k",
            options.select,
            *TESTS,
        ],
        "bench": [sys.executable, "bench/gpu.py", *bench_options],
    }
    if options.only == "pytorch" or importlib.util.find_spec("torch"):
        parts["pytorch"] = [sys.executable, "bench/pytorch.py", "--device=cuda"]
    if options.only:
        parts = {options.only: parts[options.only]}

    os.chdir(KIT)
    with tempfile.TemporaryDirectory() as packages:
        install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-deps"]
        wheels = map(str, KIT.glob("wheels/*.whl"))
        subprocess.check_call([*install, "--no-compile", f"--target={packages}", *wheels])
        folders = [packages, str(KIT / "bench"), os.environ.get("PYTHONPATH")]
        environment = os.environ | {
            "CWISE_BIN": str(Path(packages, "cwise", "bin")),
            "PYTHONPATH": os.pathsep.join(filter(None, folders)),
        }
        deadline = start + options.budget - min(RESERVED_SECONDS, options.budget / 4)
        return 0 if journal.run_parts(parts, deadline, environment) else 1


if __name__ == "__main__":
    sys.exit(main())
