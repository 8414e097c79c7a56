"""Runs the commands, which are found in $CWISE_BIN or in build/bin."""

import dataclasses
import os
import platform
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from oracle.elements import DTYPES

ROOT = Path(__file__).resolve().parents[3]
EXAMPLES = ROOT / "examples"
BIN = Path(os.environ.get("CWISE_BIN", ROOT / "build" / "bin")).resolve()
TIMEOUT_SECONDS = 300
# Older sets too, since they take other paths: v3 has no tables in f64, and v2 no FMA.
CPU_ARCHITECTURES = ["native", *["x86-64-v2", "x86-64-v3"] * (platform.machine() == "x86_64")]


def command(tool, *arguments, cwd=None, env=None):
    return subprocess.run(
        [str(BIN / tool), *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=TIMEOUT_SECONDS,
        check=False,
    )


def output_of(process, source=""):
    """The standard output of a command that must have succeeded."""
    __tracebackhide__ = True
    assert process.returncode == 0, f"exit status {process.returncode}\n{process.stderr}\n{source}"
    return process.stdout


def error_of(process):
    """The `error:` lines of a command that must have failed cleanly."""
    __tracebackhide__ = True
    assert process.returncode == 1, f"exit status {process.returncode}\n{process.stderr}"
    lines = [line for line in process.stderr.splitlines() if "error:" in line]
    assert lines, f"no error line in:\n{process.stderr}"
    return "\n".join(lines)


def optimize(source, *passes):
    """The program after the given cwise-opt flags."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "program.mlir").write_bytes(source.encode())
        return output_of(command("cwise-opt", "program.mlir", *passes, cwd=folder), source)


def compile_to(output, source, *flags):
    """Has cwise-compile write `output`, whose extension says what to emit."""
    program = output.with_suffix(".mlir")
    program.write_text(source)
    output_of(command("cwise-compile", program, "-o", output, *flags), source[:4000])
    return output


def load(path):
    """A file does not tell the 8-bit floats apart, so they come as bytes of no type."""
    result = np.load(path)
    return result.view(DTYPES["bf16"]) if result.dtype == "V2" else result


def with_types(arrays, values):
    """Gives such bytes the element type of their value in the program."""
    pairs = zip(arrays, values, strict=True)
    return [x.view(DTYPES[value.element]) if x.dtype == "V1" else x for x, value in pairs]


@dataclasses.dataclass(frozen=True)
class Target:
    """cwise-run on one target. An input is an array, or a string that is passed as it is."""

    name: str
    environment: dict = dataclasses.field(default_factory=dict)

    @property
    def is_gpu(self):
        return self.name != "cpu"

    def run(self, source, *inputs, results=1, flags=()):
        """The list of the program's results."""
        __tracebackhide__ = True
        with tempfile.TemporaryDirectory() as folder:
            output_of(self._launch(folder, source, inputs, results, flags), source[:4000])
            return [load(Path(folder, f"result{i}.npy")) for i in range(results)]

    def error(self, source, *inputs, results=1, flags=()):
        """The error lines of a run that must fail and leave no file behind."""
        __tracebackhide__ = True
        with tempfile.TemporaryDirectory() as folder:
            message = error_of(self._launch(folder, source, inputs, results, flags))
            left = [
                name for name in os.listdir(folder) if not name.startswith(("input", "program"))
            ]
            assert not left, f"a failed run left {left}"
            return message

    def _launch(self, folder, source, inputs, results, flags):
        Path(folder, "program.mlir").write_bytes(source.encode())
        arguments = ["program.mlir", f"--target={self.name}", *flags]
        for i, value in enumerate(inputs):
            if not isinstance(value, str):
                np.save(Path(folder, f"input{i}.npy"), value)
                value = f"input{i}.npy"
            arguments.append(f"--input={value}")
        arguments += [f"--output=result{i}.npy" for i in range(results)]
        return command("cwise-run", *arguments, cwd=folder, env=self.environment)
