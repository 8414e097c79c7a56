"""Prints a program with every row of ElementwiseOps.td, and the checks that go with it.

`roundtrip` uses each op in each form. `pairwise` uses each broadcasting op in each mode, once
where nothing can stretch and once where something may.
"""

import re
import sys
from pathlib import Path

ROWS = Path(__file__).resolve().parents[3] / "include" / "cwise" / "IR" / "ElementwiseOps.td"
MODES = ["numpy", "none", "pdpd<-1>", "pdpd<0>", "dims<[0, 1]>"]


def rows(form):
    """The name, operand element and result element of each op of a form."""
    found = re.findall(form + r'<"(\w+)", (\w+),', ROWS.read_text())
    assert found, f"no {form} rows in {ROWS}"
    for name, kind in found:
        element = "i32" if kind in ("OnBits", "OnIntegers") else "f32"
        result = "complex<f32>" if kind == "FromParts" else element
        yield name, element, "i1" if kind.startswith("Test") else result


def print_function(label, op, operands, result, check, mode=None):
    names = ["%x", "%y"][: len(operands)]
    arguments = ", ".join(f"{n}: tensor<{t}>" for n, t in zip(names, operands, strict=True))
    types = ", ".join(f"tensor<{t}>" for t in operands)
    attributes = f"{{mode = #cwise.{mode}}}" if mode else ""
    print(f"""
// CHECK-LABEL: @"{label}"(
// CHECK-NEXT: {check}
func.func @"{label}"({arguments}) -> tensor<{result}> {{
  %0 = cwise.{op} {", ".join(names)} {attributes} : ({types}) -> tensor<{result}>
  return %0 : tensor<{result}>
}}""")


def roundtrip():
    for form, arity, prefix in [("Unary", 1, ""), ("Binary", 2, ""), ("Binary", 2, "broadcast_")]:
        for name, element, result in rows(form):
            op = prefix + name
            operands = [f"2x?x{element}"] * arity
            print_function(f"keeps {op}", op, operands, f"2x?x{result}", f"cwise.{op} %")


def pairwise():
    for name, element, result in rows("Binary"):
        op = "broadcast_" + name
        plain = name.removeprefix("reverse_")
        for mode in MODES:
            # A pairwise copy of equal static shapes folds further, to its second operand.
            check = "return %arg1" if name == "copy" else f"cwise.{plain} %{{{{[^{{]*$}}}}"
            operands = [f"2x3x{element}"] * 2
            print_function(f"{name} {mode}", op, operands, f"2x3x{result}", check, mode)
        for mode in ["numpy", "pdpd<1>", "dims<[1]>"]:
            check = f"cwise.broadcast_{name if mode == 'pdpd<1>' else plain} %"
            operands = [f"2x3x{element}", f"3x{element}"]
            print_function(f"{name} stretching {mode}", op, operands, f"2x3x{result}", check, mode)


{"roundtrip": roundtrip, "pairwise": pairwise}[sys.argv[1]]()
