"""Each law applies, and leaves the result as it was for every value of a small type.

The program that is compared with has each op in a function that is never inlined.
"""

import re

import numpy as np
import pytest

from harness import assert_same, optimize
from oracle.elements import DTYPES

INTEGERS, BITS, SIGNED = ("i8", "ui8"), ("i1", "i8", "ui8"), ("i8", "f16")
TESTS = ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal")
LOGICAL = ("logical_and", "logical_or", "logical_xor", "logical_nand")
ROUNDINGS = ("floor", "ceil", "trunc", "round", "round_even")
DIVISIONS = ("div", "floor_div", "trunc_div", "safe_div", "reverse_div", "mod", "floor_mod")
REORDERED = ("add", "mul", "minimum", "maximum", "bitwise_and", "bitwise_or", "bitwise_xor")
GIVE_BOOLS = {*TESTS, *LOGICAL, "logical_not", "is_nan", "is_inf", "is_finite"}

# An expression is `x`, `y`, a constant, or a tuple of an op and its operands. A cast is named by
# its type. With it stand the types of `x` and `y`, and how many ops may be left.
LAWS = [
    *(((op, "x", "x"), INTEGERS, 0) for op in ("sub", "reverse_sub", "squared_diff", *TESTS)),
    *(((op, "x", "x"), INTEGERS, 0) for op in ("mod", "floor_mod", "bitwise_xor", "logical_xor")),
    *(((op, "x", 0), INTEGERS, 0) for op in ("mul", "pow", "lcm", "bitwise_and", *DIVISIONS)),
    *(
        ((op, 0, "x"), INTEGERS, 0)
        for op in ("mul", "lcm", "shift_left", "shift_right", *DIVISIONS)
    ),
    *(((op, "x", 1), INTEGERS, 0) for op in ("mod", "floor_mod", "logical_or")),
    (("bitwise_or", "x", 255), INTEGERS, 0),
    *(((op, "x", 0), BITS, 0) for op in ("logical_and", "logical_nand")),
    *(((op, "x", bit), ["i1"], 0) for op in LOGICAL[:2] for bit in (0, 1, "x")),
    (("logical_xor", 0, "x"), ["i1"], 0),
    *(((op, (op, "x", 100), 77), INTEGERS, 1) for op in REORDERED),
    *(((op, 201, (op, 77, "x")), INTEGERS, 1) for op in REORDERED),
    (("bitwise_not", ("bitwise_not", "x")), BITS, 0),
    (("logical_not", ("logical_not", "x")), ["i1"], 0),
    (("select", ("logical_not", ("is_nan", "x")), "x", "y"), ["f16"], 2),
    (("select", "x", 1, 0), ["i1"], 0),
    *((("logical_not", (op, "x", "y")), BITS, 1) for op in TESTS),
    *((("bitwise_not", (op, "x", "y")), ["f16"], 1) for op in TESTS[:2]),
    *(((op, ("neg", "x")), SIGNED, 1) for op in ("abs", "square")),
    *(((op, ("neg", "x")), ["f16"], 1) for op in ("is_nan", "is_inf", "is_finite")),
    *(((outer, (inner, "x")), ["f16"], 1) for outer in ROUNDINGS for inner in ROUNDINGS),
    *(((own, (wide, "x")), [own], 0) for own in BITS for wide in ("ui8", "i32", "f16", "bf16")),
    *(((own, ("f32", "x")), [own], 0) for own in ("f16", "bf16", "i16")),
]
# These look like laws, but some value breaks each.
NO_LAWS = [
    (("sub", "x", "x"), ["f16"], 1),
    (("mul", "x", 0), ["f16"], 1),
    (("add", ("add", "x", 1), 2), ["f16"], 2),
    (("logical_not", ("less", "x", "y")), ["f16"], 2),
    (("abs", ("neg", "x")), ["ui8"], 2),
    (("logical_and", "x", 1), INTEGERS, 1),
    (("bf16", ("f16", "x")), ["bf16"], 2),
    (("f16", ("bf16", "x")), ["f16"], 2),
    (("i16", ("f16", "x")), ["i16"], 2),
    (("i8", ("i1", "x")), ["i8"], 2),
]


def all_values(element):
    """Every value of a 16-bit type, or every pair of a smaller one."""
    words = np.arange(2**16, dtype=np.uint16)
    if element in ("f16", "bf16", "i16"):
        return words.view(DTYPES[element]), np.roll(words, 1).view(DTYPES[element])
    mask = 1 if element == "i1" else 255
    return (words & mask).astype(DTYPES[element]), (words >> 8 & mask).astype(DTYPES[element])


def write(expressions, element, extent, is_opaque):
    lines, callees = [], []

    def tensor(own):
        return f"tensor<{extent}x{own}>"

    def emit(expression):
        """The name, the element and the type of its value."""
        if expression in ("x", "y"):
            return f"%{expression}", element, tensor(element)
        if isinstance(expression, int):
            text = (
                f"cwise.constant dense<{expression}{'.0' * ('f' in element)}> : tensor<{element}>"
            )
            lines.append(f"%v{len(lines)} = {text}")
            return f"%v{len(lines) - 1}", element, f"tensor<{element}>"
        op, *operands = expression
        names, elements, types = zip(*map(emit, operands), strict=True)
        own = op if op in DTYPES else "i1" if op in GIVE_BOOLS else elements[-1]
        op = "cast" if op in DTYPES else "broadcast_" * (len(operands) > 1) + op
        signature = f"({', '.join(types)}) -> {tensor(own)}"
        text = f"cwise.{op} {', '.join(names)} : {signature}"
        if is_opaque:
            arguments = ", ".join(f"%a{i}: {own_type}" for i, own_type in enumerate(types))
            callees.append(
                f"""func.func private @f{len(lines)}({arguments}) -> {tensor(own)}
                attributes {{no_inline}} {{
                  %r = cwise.{op} {", ".join(f"%a{i}" for i in range(len(types)))} : {signature}
                  return %r : {tensor(own)}
                }}"""
            )
            text = f"call @f{len(lines)}({', '.join(names)}) : {signature}"
        lines.append(f"%v{len(lines)} = {text}")
        return f"%v{len(lines) - 1}", own, tensor(own)

    names, _, types = zip(*map(emit, expressions), strict=True)
    body, results = "\n".join(lines), ", ".join(types)
    return f"""func.func @main(%x: {tensor(element)}, %y: {tensor(element)}) -> ({results}) {{
      {body}
      return {", ".join(names)} : {results}
    }}""" + "\n".join(callees)


ELEMENTS = sorted({element for _, elements, _ in LAWS + NO_LAWS for element in elements})


@pytest.mark.parametrize("element", ELEMENTS)
def test_every_value(cpu, element):
    expressions = [law for law, elements, _ in LAWS + NO_LAWS if element in elements]
    simplified, opaque = (
        cpu.run(source, *all_values(element), results=len(expressions))
        for source in (
            optimize(write(expressions, element, 2**16, False), "--canonicalize"),
            write(expressions, element, 2**16, True),
        )
    )
    for expression, got, expected in zip(expressions, simplified, opaque, strict=True):
        assert_same(got, expected, expression)


@pytest.mark.parametrize("extent", [4, "?"])
def test_the_ops_that_are_left(cpu, extent):
    cases = [(law, own, left) for law, elements, left in LAWS + NO_LAWS for own in elements]
    modules = "\n".join(f"module {{ {write([law], own, extent, False)} }}" for law, own, _ in cases)
    functions = optimize(modules, "--canonicalize").split("func.func")[1:]
    for (law, element, left), text in zip(cases, functions, strict=True):
        ops = re.findall(r"cwise\.(?!constant|broadcast_to)\w+", text)
        assert len(ops) == left, f"{law} on {element}:{text}"


def test_the_gradients_stay(cpu):
    laws = [law for law, elements, _ in LAWS if "f16" in elements]
    source = write(
        [law for law in laws if law[0] not in {*GIVE_BOOLS, "bitwise_not"}], "f16", 2**16, False
    )
    cotangents = [np.ones(2**16, np.float16)] * source.split("return")[1].count("%")
    # Differentiation comes before the command's own canonicalization.
    before, after = (
        cpu.run(text, *all_values("f16"), *cotangents, results=2, flags=["--vjp"])
        for text in (source, optimize(source, "--canonicalize"))
    )
    for got, expected in zip(after, before, strict=True):
        assert_same(got, expected)


@pytest.mark.parametrize(
    ("producer", "complaint"),
    [
        ("cwise.gather %x[%y] {axis = 0} : (!x, tensor<4xi32>) -> tensor<4xi32>", "out of bounds"),
        ("cwise.add %x, %y : (!x, tensor<4xi32>) -> tensor<4xi32>", "cannot pair"),
    ],
)
def test_an_ignored_operand_keeps_its_error(cpu, producer, complaint):
    source = f"""!x = tensor<?xi32>
    func.func @main(%x: !x, %y: tensor<4xi32>) -> tensor<4xi32> {{
      %0 = {producer}
      %1 = cwise.sub %0, %0 : tensor<4xi32>
      return %1 : tensor<4xi32>
    }}"""
    arguments = np.zeros(3, np.int32), np.arange(4, dtype=np.int32)
    assert complaint in cpu.error(optimize(source, "--canonicalize"), *arguments)
