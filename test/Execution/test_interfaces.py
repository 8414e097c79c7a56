"""Programs keep their values and their errors under upstream's tiling and range analysis."""

import re

import numpy as np
import pytest

from harness import assert_same, optimize
from oracle import BINARY, UNARY, ops_taking, result_element

RANDOM = np.random.default_rng(0)
X = RANDOM.integers(-9, 9, (7, 5)).astype(np.int32)
AT = np.array([4, -1, 0, 4], np.int32)


def scattered(x, y):
    result = x.copy()
    np.add.at(result, (slice(None), y), x[:, :1])
    return result


# The op, with `!x` for a matrix and `!y` for the type of `%y`, and then `y` and NumPy's answer.
TILED = {
    "pairwise": ("cwise.sub %n, %y : (!x, !y) -> !x", X[::-1], lambda x, y: x - y),
    "a column": ("cwise.broadcast_sub %n, %y : (!x, !y) -> !x", X[:, :1], lambda x, y: x - y),
    "a row": ("cwise.broadcast_sub %y, %n : (!y, !x) -> !x", X[0], lambda x, y: y - x),
    "dims": (
        "cwise.broadcast_sub %n, %y {mode = #cwise.dims<[0]>} : (!x, !y) -> !x",
        X[:, 0],
        lambda x, y: x - y[:, None],
    ),
    "pdpd": (
        "cwise.broadcast_sub %n, %y {mode = #cwise.pdpd<0>} : (!x, !y) -> !x",
        X[:, :1],
        lambda x, y: x - y,
    ),
    "broadcast_to": ("cwise.broadcast_to %n, %y : (!x, !y) -> !x", X[:1], lambda x, y: y + 0 * x),
    "iota": ("cwise.iota %n {axis = 1} : (!x) -> !x", X, lambda x, _: np.indices(x.shape)[1]),
    "reduction": (
        "cwise.reduce_sum %n {axes = array<i64: 1>, keepdims} : (!x) -> !x",
        X,
        lambda x, _: x.sum(1, keepdims=True),
    ),
    "sum_to": ("cwise.sum_to %n, %y : (!x, !y) -> !x", X[:1], lambda x, _: x.sum(0, keepdims=True)),
    "scan": ("cwise.scan_sum %n {axis = 0} : (!x) -> !x", X, lambda x, _: x.cumsum(0)),
    "roll": ("cwise.roll %n by %c2 {axis = 1} : !x", X, lambda x, _: np.roll(x, 2, 1)),
    "pad": (
        "cwise.pad reflect %n by %c2, %c2 {axis = 0} : !x to !x",
        X,
        lambda x, _: np.pad(x, [(2, 2), (0, 0)], "reflect"),
    ),
    "gather": ("cwise.gather %n[%y] {axis = 1} : (!x, !y) -> !x", AT, lambda x, y: x[:, y]),
    "scatter": (
        "cwise.scatter_add %n[%y], %column {axis = 1} : (!x, !y, tensor<?x1xi32>) -> !x",
        AT,
        scattered,
    ),
}


def tile(op, shape, last="cwise.bitwise_not %0"):
    """Tiles `last`, and fuses `op` and its producer into the loops."""
    source = f"""!x = tensor<?x?xi32>
    !y = tensor<{"".join(f"{size}x" for size in shape)}i32>
    module attributes {{transform.with_named_sequence}} {{
      func.func @main(%x: !x, %y: !y, %column: tensor<?x1xi32>) -> !x {{
        %c2 = arith.constant 2 : index
        %n = cwise.neg %x : !x
        %0 = {op}
        %1 = {last} : !x
        return %1 : !x
      }}
      transform.named_sequence @__transform_main(%root: !transform.any_op) {{
        %last = transform.structured.match ops{{["{last.split()[0]}"]}} in %root
          : (!transform.any_op) -> !transform.any_op
        %tiled:3 = transform.structured.fuse %last tile_sizes [3, 2]
          : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
        transform.yield
      }}
    }}"""
    passes = "--transform-interpreter", "--resolve-ranked-shaped-type-result-dims", "--canonicalize"
    function = re.search(r"(?s)(.*?)module.*?(func\.func.*?\n  })", optimize(source, *passes))
    # A `sum_to` that may sum any axis takes no slice, into which its producer could be fused.
    unfused = re.findall(r"= (cwise\.\w+)", function[2].split("scf.for")[0])
    assert unfused == ["cwise.neg"] * ("sum_to" in op and "?" in shape), function[2]
    return function[1] + function[2]


@pytest.mark.parametrize("is_dynamic", [False, True])
@pytest.mark.parametrize("name", TILED)
def test_tiling_with_fusion(cpu, name, is_dynamic):
    op, y, function = TILED[name]
    source = tile(op, "?" * y.ndim if is_dynamic else y.shape)
    assert_same(cpu.run(source, X, y, -X[:, :1])[0], ~function(-X, y).astype(np.int32))


def test_a_loop_without_tiles_keeps_a_shape_error(cpu):
    source = tile(TILED["pairwise"][0], "??", last="cwise.add %0, %y")
    assert "aligned sizes must be equal" in cpu.error(source, X[:0], X, X[:, :1])


def test_tiles_keep_a_shape_error(cpu):
    source = tile(TILED["pairwise"][0], "??")
    assert "aligned sizes must be equal" in cpu.error(source, X[:5], X, X[:, :1])


@pytest.mark.parametrize("element", ["i8", "ui8"])
@pytest.mark.parametrize("bounds", [(3, 9, 0, 5), (-20, 9, -3, 2), (100, 127, -128, -120)], ids=str)
@pytest.mark.sweep(one_in=3)
def test_integer_ranges_hold_every_value(cpu, element, bounds):
    """Each op is compared with many constants, and the comparisons that the ranges decide fold."""
    dtype = {"i8": np.int8, "ui8": np.uint8}[element]
    if element == "ui8":
        bounds = [bound + 128 * (min(bounds) < 0) for bound in bounds]
    marks = np.array([-128, -100, -21, -1, 0, 1, 2, 4, 10, 46, 100, 127]).astype(dtype)
    functions = [
        (name, arity)
        for table, arity in ((UNARY, 1), (BINARY, 2))
        for name in ops_taking(element, table)
        if result_element(name, element) == element
    ]
    lines = [f"%b{i} = cwise.constant dense<{bound}> : !t" for i, bound in enumerate(bounds)] + [
        f"%m{i} = cwise.constant dense<{mark}> : !t" for i, mark in enumerate(marks)
    ]
    for i, name in enumerate("xy"):
        lines += [
            f"%{name}0 = cwise.maximum %{name}, %b{2 * i} : !t",
            f"%{name}1 = cwise.minimum %{name}0, %b{2 * i + 1} : !t",
        ]
    tests = []
    for name, arity in functions:
        lines.append(f"%{name} = cwise.{name} {', '.join(['%x1', '%y1'][:arity])} : !t")
        for i in range(len(marks)):
            tests.append(f"%{name}.{i}")
            lines.append(f"{tests[-1]} = cwise.less %{name}, %m{i} : (!t, !t) -> !b")
    body, result = "\n".join(lines), f"tensor<{len(tests) * 1024}xi1>"
    source = f"""!t = tensor<1024x{element}>
    !b = tensor<1024xi1>
    func.func @main(%x: !t, %y: !t) -> {result} {{
      {body}
      %all = tensor.concat dim(0) {", ".join(tests)}
        : ({", ".join(["!b"] * len(tests))}) -> {result}
      return %all : {result}
    }}"""
    decided = optimize(source, "--int-range-optimizations")
    assert decided.count("cwise.less") < len(tests) * 0.7
    x, y = (np.indices((32, 32)).reshape(2, -1) + np.array(bounds[::2])[:, None]).astype(dtype)
    assert_same(cpu.run(decided, x, y)[0], cpu.run(source, x, y)[0])
