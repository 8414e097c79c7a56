"""A quick slice of the random programs. `make fuzz` runs many more."""

import itertools
import math
import os
import signal
import subprocess
import sys

import pytest

from fuzz import find_mismatch, generate, save, shrink
from fuzz.random_graphs import Generator
from harness import Program, optimize
from harness.commands import BIN

SLICE = 10
# The first seed of each target, and its number of slices. The CPU is quickest, so it takes most.
SEEDS = {"cpu": (0, 4), "gpu-emu": (1000, 1), "cuda": (2000, 1), "opencl": (3000, 1)}
# The most elements that one block of GPU threads maps.
BLOCK = 4096


def check(seed, target):
    mismatch = find_mismatch(generate(seed), [target])
    assert not mismatch, f"python -m fuzz --first={seed} --count=1 --targets={target.name}"


def spans_blocks(seed):
    generator = Generator(seed)
    # The space is known at once, where the graph costs a run of the oracle.
    return math.prod(generator.space) > BLOCK and any(
        result.array.size > BLOCK for result in generator.generate().results
    )


@pytest.mark.parametrize("first", range(0, 40, SLICE))
@pytest.mark.sweep(one_in=2)
def test_every_way_agrees(target, first):
    start, count = SEEDS[target.name]
    for seed in range(start + first * count, start + (first + SLICE) * count):
        check(seed, target)


def test_every_way_agrees_past_one_block(target):
    """Such programs are too rare for a short run of seeds to hold one."""
    for seed in itertools.islice(filter(spans_blocks, itertools.count()), SLICE):
        check(seed, target)


@pytest.mark.parametrize("lowering", ["cpu", "gpu-emu"])
def test_every_pass_leaves_valid_ir(cpu, lowering):
    """The other commands save the time of verifying between passes."""
    for seed in range(60):
        graph, program = generate(seed), Program()
        values = graph.write(program)
        text = program.text(*(values[node] for node in graph.results))
        flags = ["--cwise-vjp"] * graph.is_differentiated
        assert "llvm.func" in optimize(text, *flags, f"--cwise-lower-to-{lowering}")


def test_failure_shrinks_to_the_op_at_fault(cpu, tmp_path):
    def count_sums(graph):
        return sum(node.freedom == "sum" for node in graph.nodes())

    graph = next(g for g in map(generate, range(1000)) if count_sums(g) and len(g.nodes()) > 20)
    save(shrink(graph, count_sums), "a planted\nfailure", tmp_path / "small.mlir")
    text = (tmp_path / "small.mlir").read_text()
    assert text.startswith("// a planted\n// failure\n")
    assert text.count(" = cwise.") - text.count(" = cwise.constant") == 1


READ_ONE_BYTE = """
import ctypes, sys
data = ctypes.c_void_p()
assert ctypes.CDLL(sys.argv[1]).cwiseAllocate(1, ctypes.c_size_t(12), ctypes.byref(data)) == 0
ctypes.c_char.from_address(data.value + int(sys.argv[2])).value
"""


@pytest.mark.parametrize(("side", "inside", "outside"), [("before", 0, -1), ("after", 11, 12)])
def test_guard_pages_catch_one_byte(cpu, side, inside, outside):
    def read(offset):
        runtime = BIN.parent / "lib" / "libcwise_runtime.so"
        command = [sys.executable, "-c", READ_ONE_BYTE, runtime, str(offset)]
        return subprocess.call(command, env=os.environ | {"CWISE_GUARD_PAGES": side})

    assert (read(inside), read(outside)) == (0, -signal.SIGSEGV)
