"""Writes ops.md and passes.md from the TableGen records. Run it as `make docs`."""

import json
import re
import subprocess
import sys
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
# In the order in which a program meets them.
LIBRARIES_WITH_PASSES = ["Import", "Transforms", "Checks", "Conversion", "Fusion", "Vectorize"]
LIBRARIES_WITH_PASSES += ["Host", "Target/Cpu", "Target/Gpu", "Target/Cuda", "Target/Spirv"]
LIBRARIES_WITH_PASSES += ["Target/Emulator"]
NOTICE = "<!-- Written by `make docs` from include/cwise. -->\n"
Record = dict[str, Any]

# The classes of element type, by the names of their constraints.
ELEMENTS = {"Bool": "bool", "Int": "int", "Float": "float", "Complex": "complex", "Any": "any"}
ELEMENTS |= {"Bits": "bool, int", "Real": "int, float", "Inexact": "float, complex"}
ELEMENTS |= {"Ordered": "bool, int, float", "Number": "int, float, complex", "Part": "`f32`, `f64`"}

OPS_PREFACE = """# Ops

Operands are tensors of any rank up to 64: static, with `?` extents, or unranked. `x` is the first
operand and `y` the second, and both have one element type, except that `mul` and `div` take a
complex number with a real. [Numerics](numerics.md) has the types
and the edge cases, and [Broadcasting](broadcasting.md) the shapes.

```mlir
// syntax.mlir
func.func @main(%m: tensor<4x3xf32>, %row: tensor<3xf32>, %column: tensor<4xf32>) -> tensor<4xf32> {
  %0 = cwise.broadcast_add %m, %row : (tensor<4x3xf32>, tensor<3xf32>) -> tensor<4x3xf32>
  %1 = cwise.broadcast_mul %0, %column {mode = #cwise.pdpd<0>}
      : (tensor<4x3xf32>, tensor<4xf32>) -> tensor<4x3xf32>
  %2 = cwise.tanh %1 : tensor<4x3xf32>
  %3 = cwise.approx_equal %1, %2 {tolerance = 1.0e-3}
      : (tensor<4x3xf32>, tensor<4x3xf32>) -> tensor<4x3xi1>
  %4 = cwise.select %3, %0, %2 : tensor<4x3xi1>, tensor<4x3xf32>
  %5 = cwise.reduce_sum %4 {axes = array<i64: 1>} : (tensor<4x3xf32>) -> tensor<4xf32>
  return %5 : tensor<4xf32>
}
```

Every elementwise op and reduction takes the functional type. One type is enough where all are
the same. A result type may be more or less precise than the inferred one, but may
not contradict it.

An op may carry attributes that it does not know, unless one holds a mode or nearly spells an
attribute of its own, as `keepdim` does.
"""

PASSES_PREFACE = """# Passes

`cwise-opt` has these beside upstream's. [Architecture](architecture.md) shows how they follow one
another, and [Commands](commands.md) lists the pipelines.
"""


def load(llvm: Path, source: str) -> dict[str, Any]:
    command = [str(llvm / "bin/llvm-tblgen"), "--dump-json", f"include/cwise/{source}"]
    return json.loads(
        subprocess.check_output([*command, "-Iinclude", f"-I{llvm}/include"], cwd=ROOT)
    )


def find(records: dict[str, Any], kind: str) -> list[Record]:
    """The records of a class, in the order of their rows."""

    def get_line(record: Record) -> int:
        return int(record["!locs"][-1].rpartition(":")[2])

    return sorted((records[name] for name in records["!instanceof"].get(kind, [])), key=get_line)


def table(head: str, rows: Iterable[Iterable[str]]) -> str:
    lines = (" | ".join(cell.replace("|", "\\|") for cell in row) for row in rows)
    rule = " | ".join(["---"] * (head.count("|") + 1))
    return "".join(f"| {line} |\n" for line in (head, rule, *lines))


def prose(record: Record) -> str:
    return textwrap.dedent(record["description"]).strip()


def describe_elements(records: dict[str, Any], op: Record) -> str:
    names = {f"{records[f'Cwise_{key}']['summary']} values": name for key, name in ELEMENTS.items()}
    names[f"{records['I64']['summary']} values"] = "`i64`"

    def describe(dag: Record) -> list[str]:
        summaries = (records[x["def"]]["summary"] for x, key in dag["args"] if key != "condition")
        return [names[x.partition("tensor of ")[2]] for x in summaries if "tensor of " in x]

    first_operand, result = describe(op["arguments"])[:1], describe(op["results"])
    return " → ".join(dict.fromkeys(first_operand + result))


def write_ops(llvm: Path) -> Iterator[str]:
    yield OPS_PREFACE
    records = load(llvm, "IR/ElementwiseOps.td")
    others = load(llvm, "IR/TensorOps.td")
    moves = load(llvm, "IR/MovementOps.td")

    def tabulate(source: dict[str, Any], ops: list[Record]) -> str:
        rows = ((f"`{x['opName']}`", describe_elements(source, x), x["summary"]) for x in ops)
        return table("Op | Elements | Value", rows)

    pairwise = [x for x in find(records, "BinaryForm") if not x["opName"].startswith("broadcast_")]
    yield "## Binary ops\n"
    yield "Each is pairwise as `cwise.NAME`, and broadcasts as `cwise.broadcast_NAME`.\n"
    yield tabulate(records, pairwise)
    yield "## Unary ops\n"
    yield tabulate(records, find(records, "Unary"))
    yield "## Ternary ops\n"
    listed = find(records, "BinaryForm") + find(records, "Unary")
    yield tabulate(records, [x for x in find(records, "Op") if x not in listed])
    yield "## Constants, reductions and scans\n"
    yield tabulate(others, find(others, "Op"))
    yield "## Moving data\n"
    yield "Slices, concatenations, reshapes and constant pads are those of upstream's `tensor`.\n"
    yield tabulate(moves, find(moves, "Op"))
    yield "## Details\n"
    described: dict[str, list[str]] = {}
    for op in filter(prose, find(records, "Op") + find(others, "Op") + find(moves, "Op")):
        described.setdefault(prose(op), []).append(f"`{op['opName']}`")
    for text, names in described.items():
        yield f"### {', '.join(names)}\n\n{text}\n"


def write_passes(llvm: Path) -> Iterator[str]:
    yield PASSES_PREFACE
    for library in LIBRARIES_WITH_PASSES:
        records = load(llvm, f"{library}/Passes.td")
        for record in find(records, "Pass"):
            yield (
                f"### `--{record['argument']}`\n\n{record['summary']}.\n{prose(record)}".strip()
                + "\n"
            )
            if options := [records[option["def"]] for option in record["options"]]:
                rows = (
                    (f"`{x['argument']}`", x["defaultValue"].strip('"'), x["description"])
                    for x in options
                )
                yield table("Option | Default | Meaning", rows)


def main(folder: Path) -> None:
    found = re.search(r"^MLIR_DIR:\w+=(.*)$", (ROOT / "build/CMakeCache.txt").read_text(), re.M)
    assert found
    for name, write in (("ops.md", write_ops), ("passes.md", write_passes)):
        (folder / name).write_text("\n".join([NOTICE, *write(Path(found[1]).parents[2])]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
