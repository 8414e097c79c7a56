"""Upstream's `linalg`, `arith` and `math` ops run in cwise's kernels, on every target."""

import numpy as np
import pytest

import oracle
from harness import Program, assert_close, assert_same, movement, optimize
from harness.values import uniform

X, Y = uniform((5, 70)), uniform((5, 70), seed=1)
PRELUDE = """!t = tensor<?x?xf32>
#same = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
"""
# The result's type, the ops that make it of %x and %y, and its value.
CASES = {
    "arith and math": (
        "!t",
        """%less = arith.cmpf olt, %x, %y : !t
        %size = math.absf %x : !t
        %root = math.sqrt %size : !t
        %sum = cwise.add %root, %y : !t
        %r = arith.select %less, %sum, %x : tensor<?x?xi1>, !t""",
        np.where(X < Y, np.sqrt(abs(X)) + Y, X),
    ),
    "named ops": (
        "!t",
        """%product = linalg.mul ins(%x, %y : !t, !t) outs(%x : !t) -> !t
        %shifted = cwise.sub %product, %y : !t
        %r = linalg.elementwise kind = #linalg.elementwise_kind<max_signed>
          ins(%shifted, %x : !t, !t) outs(%x : !t) -> !t""",
        np.maximum(X * Y - Y, X),
    ),
    "indices and a load": (
        "!t",
        """%r = linalg.generic {indexing_maps = [#same], iterator_types = ["parallel", "parallel"]}
            outs(%x : !t) {
        ^bb0(%old: f32):
          %i = linalg.index 0 : index
          %j = linalg.index 1 : index
          %least = arith.minui %i, %j : index
          %read = tensor.extract %y[%i, %least] : !t
          %new = arith.subf %old, %read : f32
          linalg.yield %new : f32
        } -> !t""",
        X - np.take_along_axis(Y, np.minimum(*np.ogrid[:5, :70]), 1),
    ),
    "a reduction": (
        "tensor<5xf32>",
        """%start = arith.constant dense<0.5> : tensor<5xf32>
        %r = linalg.generic {indexing_maps = [#same, #same, #row],
                             iterator_types = ["parallel", "reduction"]}
            ins(%x, %y : !t, !t) outs(%start : tensor<5xf32>) {
        ^bb0(%a: f32, %b: f32, %old: f32):
          %product = arith.mulf %a, %b : f32
          %new = arith.maximumf %old, %product : f32
          linalg.yield %new : f32
        } -> tensor<5xf32>""",
        (X * Y).max(1, initial=0.5),
    ),
}


def write(name):
    result, body, _ = CASES[name]
    head = f"func.func @main(%x: !t, %y: !t) -> {result}"
    return f"{PRELUDE}{head} {{\n{body}\nreturn %r : {result}\n}}"


@pytest.mark.parametrize("name", CASES)
def test_values(target, name):
    assert_same(target.run(write(name), X, Y)[0], CASES[name][2])


@pytest.mark.parametrize("name", list(CASES)[:3])
def test_they_share_one_kernel_with_ours(cpu, name):
    lower = "--cwise-lower-to-maps=absorb-upstream"
    text = optimize(write(name), lower, "--cwise-fuse-maps", "--cwise-outline-kernels")
    assert text.count("cwl.launch") == 1
    assert "linalg." not in text[text.index("func.func @main") :].split("return")[0]


def test_a_load_out_of_bounds_is_an_error(target):
    message = target.error(write("indices and a load"), X, Y[:3])
    assert "'tensor.extract' op" in message


@pytest.mark.parametrize("style", ["static", "dynamic"])
def test_what_is_converted_to_upstream_keeps_its_values(cpu, style):
    p = Program(style)
    results = movement.use_every_op(p, p.argument(uniform((4, 6))))
    z = p.argument(uniform((4, 6), "complex<f64>"))
    results += [p.op("mul", z, z), p.op("exp", z), p.reduce("reduce_prod", z, [1])]
    text = optimize(p.text(*results), "--convert-cwise-to-linalg")
    assert " cwise." not in text
    assert " cwl." not in text
    for got, result in zip(cpu.run(text, *p.inputs, results=len(results)), results, strict=True):
        assert_close(got, oracle.nearest(result.expected()), rtol=1e-6, label=result.label)
