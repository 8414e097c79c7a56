"""Builds programs, runs them through the commands, and compares what they return."""

from .commands import (
    CPU_ARCHITECTURES,
    EXAMPLES,
    Target,
    command,
    compile_to,
    error_of,
    optimize,
    output_of,
)
from .compare import assert_close, assert_same
from .program import Program

__all__ = [
    "CPU_ARCHITECTURES",
    "EXAMPLES",
    "Program",
    "Target",
    "assert_close",
    "assert_same",
    "command",
    "compile_to",
    "error_of",
    "optimize",
    "output_of",
]
