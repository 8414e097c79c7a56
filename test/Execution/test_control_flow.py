"""Gradients and unranked values through scf.if and scf.for, and elements that steer them."""

import numpy as np
import pytest

from harness import assert_close, assert_same, optimize

RANDOM = np.random.default_rng(0)
X, W, G = RANDOM.uniform(-1, 1, (3, 2, 5))
INDICES = "\n".join(f"%c{n} = arith.constant {n} : index" for n in range(4))


def assert_gradients(target, source, function, *others, x=X, w=W):
    """The oracle takes a complex step in each element of `x` and `w`."""
    cotangent = RANDOM.uniform(-1, 1, function(x, w).shape)
    got = target.run(source, x, w, *others, cotangent, results=2, flags=["--vjp"])
    for position, gradient in enumerate(got):
        expected = np.empty([x, w][position].shape)
        for index in np.ndindex(expected.shape):
            moved = [x + 0j, w + 0j]
            moved[position][index] += 1e-30j
            expected[index] = (function(*moved).imag * cotangent).sum() * 1e30
        assert_close(gradient, expected, rtol=1e-11, atol=1e-13)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_branch_on_data(target, sign):
    source = """!t = tensor<?x?xf64>
    func.func @main(%x: !t, %w: !t) -> !t {
      %total = cwise.reduce_sum %x {axes = array<i64: 0, 1>} : (!t) -> tensor<f64>
      %test = cwise.signbit %total : (tensor<f64>) -> tensor<i1>
      %isNegative = tensor.extract %test[] : tensor<i1>
      %y, %z = scf.if %isNegative -> (!t, !t) {
        %0 = cwise.mul %x, %w : !t
        scf.yield %0, %x : !t, !t
      } else {
        %0 = cwise.sin %x : !t
        scf.yield %0, %0 : !t, !t
      }
      %r = cwise.mul %y, %z : !t
      return %r : !t
    }"""
    function = (lambda x, w: x * w * x) if sign < 0 else (lambda x, _: np.sin(x) ** 2)
    assert_gradients(target, source, function, x=sign * abs(X))


@pytest.mark.parametrize("end", [0, 2, 8])
@pytest.mark.parametrize(
    ("shape", "mul"), [("2x5", "mul"), ("?x?", "mul"), ("?x?", "broadcast_mul")]
)
def test_a_loop(target, shape, mul, end):
    """It swaps two values, carries a counter, and has a branch inside."""
    source = f"""!t = tensor<{shape}xf64>
    func.func @main(%x: !t, %w: !t, %end: index) -> !t {{
      {INDICES}
      %r:3 = scf.for %i = %c1 to %end step %c2 iter_args(%a = %x, %b = %w, %sum = %c0)
          -> (!t, !t, index) {{
        %0 = cwise.{mul} %a, %w : !t
        %isEarly = arith.cmpi slt, %sum, %c3 : index
        %1 = scf.if %isEarly -> !t {{
          %2 = cwise.sin %0 : !t
          scf.yield %2 : !t
        }} else {{
          scf.yield %0 : !t
        }}
        %next = arith.addi %sum, %i : index
        scf.yield %b, %1, %next : !t, !t, index
      }}
      %y = cwise.mul %r#0, %r#1 : !t
      %z = cwise.mul %y, %w : !t
      return %z : !t
    }}"""

    def function(x, w):
        a, b, total = x, w, 0
        for i in range(1, end, 2):
            a, b, total = b, np.sin(a * w) if total < 3 else a * w, total + i
        return a * b * w

    assert_gradients(target, source, function, str(end))


def test_a_loop_whose_tensor_grows(target):
    source = f"""!t = tensor<?x?xf64>
    func.func @main(%x: !t, %w: !t) -> !t {{
      {INDICES}
      %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %x) -> !t {{
        %0 = cwise.tanh %a : !t
        %1 = tensor.concat dim(0) %0, %w : (!t, !t) -> !t
        scf.yield %1 : !t
      }}
      return %r : !t
    }}"""

    def function(x, w):
        for _ in range(3):
            x = np.concatenate([np.tanh(x), w])
        return x

    assert_gradients(target, source, function)


NESTED = f"""!t = tensor<2x5xf64>
func.func @power(%x: !t) -> !t {{
  {INDICES}
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %x) -> !t {{
    %s = scf.for %j = %c0 to %i step %c1 iter_args(%b = %a) -> !t {{
      %0 = cwise.mul %b, %x : !t
      scf.yield %0 : !t
    }}
    scf.yield %s : !t
  }}
  return %r : !t
}}"""


def test_the_first_and_second_derivatives_of_nested_loops(target):
    assert_close(target.run(NESTED, X, G, flags=["--vjp"])[0], 4 * X**3 * G, rtol=1e-14)
    flags = ["--entry=power_vjp", "--vjp"]
    by_x, by_g = target.run(optimize(NESTED, "--cwise-vjp"), X, G, W, results=2, flags=flags)
    assert_close(by_x, 12 * X**2 * G * W, rtol=1e-14)
    assert_close(by_g, 4 * X**3 * W, rtol=1e-14)


def test_a_body_that_stores_is_not_run_again(cpu):
    source = f"""!t = tensor<2x5xf64>
    func.func @main(%x: !t) -> !t {{
      {INDICES}
      %cell = memref.alloca() : memref<index>
      %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %x) -> !t {{
        memref.store %i, %cell[] : memref<index>
        %0 = cwise.sin %a : !t
        scf.yield %0 : !t
      }}
      return %r : !t
    }}"""
    assert "'scf.for' op has no derivative" in cpu.error(source, X, G, flags=["--vjp"])


UNRANKED = f"""!u = tensor<*xf64>
func.func @main(%x: !u, %w: !u, %trips: index, %flag: i1) -> !u {{
  {INDICES}
  %first = scf.if %flag -> !u {{
    %0 = cwise.sin %x : !u
    scf.yield %0 : !u
  }} else {{
    scf.yield %w : !u
  }}
  %r = scf.for %i = %c0 to %trips step %c1 iter_args(%a = %first) -> !u {{
    %0 = cwise.broadcast_mul %a, %w : !u
    scf.yield %0 : !u
  }}
  %y = cwise.broadcast_add %r, %w : !u
  %z = cwise.broadcast_add %y, %x : !u
  return %z : !u
}}"""


@pytest.mark.parametrize(("trips", "flag"), [(0, True), (3, True), (2, False)])
@pytest.mark.parametrize("x", [X, X[0]], ids=["one rank", "two ranks"])
def test_unranked_values(target, x, trips, flag):
    def function(x, w):
        return (np.sin(x) if flag else w) * w**trips + w + x

    others = str(trips), str(flag).lower()
    assert_close(target.run(UNRANKED, x, W, *others)[0], function(x, W), rtol=1e-13, atol=1e-15)
    assert_gradients(target, UNRANKED, function, *others, x=x)


@pytest.mark.parametrize("dtype", [np.bool_, np.uint8, np.int16, np.float16, np.float64])
def test_the_host_reads_a_computed_element(target, dtype):
    name = {"b": "i1", "u": "ui8", "i": "i16", "f": f"f{np.dtype(dtype).itemsize * 8}"}[
        np.dtype(dtype).kind
    ]
    source = f"""func.func @main(%x: tensor<?x?xf64>, %i: index) -> {name} {{
      %0 = cwise.cast %x : (tensor<?x?xf64>) -> tensor<?x?x{name}>
      %1 = tensor.extract %0[%i, %i] : tensor<?x?x{name}>
      return %1 : {name}
    }}"""
    x = np.array([[0.0, 0.0, 0.0], [0.0, 200.0, 0.0]])
    assert_same(target.run(source, x, "1")[0], np.asarray(200).astype(dtype))
    assert "'tensor.extract' op" in target.error(source, x, "2")
