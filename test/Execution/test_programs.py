"""Whole programs: several results, calls, control flow, scalars and other dialects."""

import numpy as np
import pytest

from harness import Program, assert_close, assert_same, values
from oracle.elements import array


def assert_all_same(results, *expected):
    for i, (got, wanted) in enumerate(zip(results, expected, strict=True)):
        assert_same(got, wanted, f"result {i}")


@pytest.mark.parametrize("style", ["static", "dynamic", "unranked"])
@pytest.mark.parametrize("element", ["i1", "ui16", "f32"])
def test_results_that_need_no_kernel_or_share_one(target, element, style):
    p = Program(style)
    x, y = (p.argument(values.random_bits((3, 19), element, seed)) for seed in range(2))
    p.argument(values.uniform(4))
    less, constant = p.op("less", x, y), p.constant(values.special(element))
    p.check(target, x, less, less, x, constant, constant, p.op("copy", x, y))


def test_large_constant(target):
    p = Program()
    table = p.constant(values.uniform((3, 701)))
    p.check(
        target, p.op("broadcast_mul", table, p.argument(values.uniform(701))), p.op("neg", table)
    )


def test_long_formula(target):
    p = Program("dynamic")
    x, y = p.argument(values.uniform((3, 19), low=-1, high=1)), p.argument(values.uniform(19))
    total = x
    for _ in range(100):
        total = p.op("broadcast_add", p.op("broadcast_mul", total, x), y)
    p.check(target, total)


def test_repeated_calls_start_afresh(target):
    p = Program("dynamic")
    x, y = p.argument(values.small_integers((7, 19))), p.argument(values.small_integers(19))
    product = p.op("broadcast_mul", x, y)
    p.check(target, product, p.reduce("reduce_sum", product, [0]), flags=["--repeat=3"])


def test_no_arguments_and_no_results(target):
    assert target.run("func.func @main() { return }", results=0) == []


def test_scalars(target):
    source = """
      func.func @main(%x: tensor<?xf32>, %scale: f32, %n: i32, %flag: i1)
          -> (tensor<?xf32>, tensor<?xf32>, f32, i64, i1) {
        %c0 = arith.constant 0 : index
        %twice = arith.addf %scale, %scale : f32
        %boxed = tensor.from_elements %twice : tensor<f32>
        %scaled = cwise.broadcast_mul %x, %boxed : (tensor<?xf32>, tensor<f32>) -> tensor<?xf32>
        %size = tensor.dim %scaled, %c0 : tensor<?xf32>
        %filled = tensor.splat %scale[%size] : tensor<?xf32>
        %shifted = cwise.sub %x, %filled : tensor<?xf32>
        %count = arith.index_cast %size : index to i64
        %wide = arith.extsi %n : i32 to i64
        %total = arith.addi %count, %wide : i64
        return %scaled, %shifted, %twice, %total, %flag : tensor<?xf32>, tensor<?xf32>, f32, i64, i1
      }"""
    x, scale = values.uniform(19), array(1.5, "f32")
    results = target.run(source, x, scale, array(-20, "i32"), np.array(True), results=5)
    assert_all_same(results, x * 3, x - scale, array(3, "f32"), array(-1, "i64"), np.array(True))


NESTED_CALLS = """
  !t = tensor<?x?xui8>
  func.func private @divide(%x: !t, %y: !t) -> (!t, !t) {
    %q = cwise.broadcast_div %x, %y : (!t, !t) -> !t
    return %q, %x : !t, !t
  }
  func.func private @twice(%x: !t, %y: !t) -> (!t, !t) {
    %q, %same = call @divide(%x, %y) : (!t, !t) -> (!t, !t)
    %r, %unused = call @divide(%same, %q) : (!t, !t) -> (!t, !t)
    return %r, %same : !t, !t
  }
  func.func @entry(%x: !t, %y: !t) -> (!t, !t) {
    %r, %same = call @twice(%x, %y) : (!t, !t) -> (!t, !t)
    return %r, %same : !t, !t
  }"""


def test_nested_calls(target):
    x, y = values.random_bits((3, 19), "ui8") | 128, array([[2], [7], [100]], "ui8")
    assert_all_same(target.run(NESTED_CALLS, x, y, results=2), x // (x // y), x)


def test_error_inside_a_call(target):
    x, y = np.ones((2, 3), np.uint8), np.ones((2, 5), np.uint8)
    message = target.error(NESTED_CALLS, x, y, results=2)
    assert all(part in message for part in ("program.mlir:4:", "broadcast_div", "2x3", "2x5"))


def test_unranked_callee_at_two_ranks(target):
    source = """
      func.func private @square(%x: tensor<*xf32>) -> tensor<*xf32> {
        %y = cwise.mul %x, %x : tensor<*xf32>
        return %y : tensor<*xf32>
      }
      func.func @main(%x: tensor<*xf32>, %y: tensor<*xf32>) -> (tensor<*xf32>, tensor<*xf32>) {
        %a = call @square(%x) : (tensor<*xf32>) -> tensor<*xf32>
        %b = call @square(%y) : (tensor<*xf32>) -> tensor<*xf32>
        return %a, %b : tensor<*xf32>, tensor<*xf32>
      }"""
    x, y = values.uniform(5), values.uniform((2, 3))
    assert_all_same(target.run(source, x, y, results=2), x * x, y * y)


RECURSION = """
  !t = tensor<?xui32>
  func.func private @power(%x: !t, %y: !t, %n: i32) -> !t {
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %done = arith.cmpi eq, %n, %zero : i32
    %result = scf.if %done -> !t {
      scf.yield %x : !t
    } else {
      %m = arith.subi %n, %one : i32
      %rest = func.call @power(%x, %y, %m) : (!t, !t, i32) -> !t
      %product = cwise.broadcast_mul %rest, %y : (!t, !t) -> !t
      scf.yield %product : !t
    }
    return %result : !t
  }
  func.func @main(%x: !t, %y: !t, %n: i32) -> !t {
    %result = call @power(%x, %y, %n) : (!t, !t, i32) -> !t
    return %result : !t
  }"""


@pytest.mark.parametrize("depth", [0, 5])
def test_recursion(target, depth):
    x, y = (values.random_bits(19, "ui32", seed) for seed in range(2))
    assert_same(*target.run(RECURSION, x, y, str(depth)), x * y**depth)


def test_error_inside_a_recursion(target):
    assert "broadcast_mul" in target.error(RECURSION, np.ones(3, "u4"), np.ones(5, "u4"), "4")


FIBONACCI = """
  !t = tensor<?xui8>
  !b = tensor<?xi1>
  func.func @main(%a0: !t, %b0: !t, %seen0: !b, %n: i32) -> (!t, !t, !b, !t) {
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %r:3 = scf.for %i = %zero to %n step %one
        iter_args(%a = %a0, %b = %b0, %seen = %seen0) -> (!t, !t, !b) : i32 {
      %sum = cwise.broadcast_add %a, %b : (!t, !t) -> !t
      %wrapped = cwise.broadcast_less %sum, %a : (!t, !t) -> !b
      %any = cwise.broadcast_logical_or %seen, %wrapped : (!b, !b) -> !b
      scf.yield %b, %sum, %any : !t, !t, !b
    }
    return %r#0, %r#1, %r#2, %a0 : !t, !t, !b, !t
  }"""


@pytest.mark.parametrize("trips", [0, 1, 6])
def test_loop_whose_tensors_swap_and_grow(target, trips):
    inputs = a, b, seen = array([9], "ui8"), np.arange(67, dtype=np.uint8), np.array([False])
    for _ in range(trips):
        a, b, seen = b, a + b, seen | (a + b < a)
    results = target.run(FIBONACCI, *inputs, str(trips), results=4)
    assert_all_same(results, a, b, seen, inputs[0])


INVARIANT_IN_A_LOOP = """
  !t = tensor<?xf32>
  func.func @main(%x: !t, %y: !t, %n: i32) -> !t {
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %r = scf.for %i = %zero to %n step %one iter_args(%total = %x) -> !t : i32 {
      %invariant = cwise.mul %x, %y : !t
      %next = cwise.add %total, %invariant : !t
      scf.yield %next : !t
    }
    return %r : !t
  }"""


def test_mismatch_in_a_loop_counts_only_if_the_loop_runs(target):
    x, y = values.uniform(3), values.uniform(5)
    assert_same(*target.run(INVARIANT_IN_A_LOOP, x, y, "0"), x)
    assert "'cwise.mul' op" in target.error(INVARIANT_IN_A_LOOP, x, y, "2")


BRANCH = """
  !t = tensor<?xi16>
  func.func @main(%flag: i1, %x: !t, %y: !t) -> !t {
    %r = scf.if %flag -> !t {
      %difference = cwise.broadcast_sub %x, %y : (!t, !t) -> !t
      scf.yield %difference : !t
    } else {
      scf.yield %x : !t
    }
    %doubled = cwise.add %r, %r : !t
    return %doubled : !t
  }"""


def test_branch_decides_the_shape(target):
    x, y = values.random_bits(1, "i16"), values.random_bits(19, "i16")
    assert_same(*target.run(BRANCH, np.array(True), x, y), 2 * (x - y))
    assert_same(*target.run(BRANCH, np.array(False), x, y), 2 * x)


def test_mismatch_in_a_branch_counts_only_if_it_is_taken(target):
    x, y = values.random_bits(3, "i16"), values.random_bits(5, "i16")
    assert_same(*target.run(BRANCH, np.array(False), x, y), 2 * x)
    assert "'cwise.broadcast_sub' op" in target.error(BRANCH, np.array(True), x, y)


def test_while_loop(target):
    source = """
      !t = tensor<19xui16>
      !b = tensor<19xi1>
      func.func @main(%x0: !t, %odd0: !b, %limit: i32) -> (!t, !b, i32) {
        %one = arith.constant 1 : i32
        %three = cwise.constant dense<3> : !t
        %r:3 = scf.while (%x = %x0, %odd = %odd0, %n = %one) : (!t, !b, i32) -> (!t, !b, i32) {
          %more = arith.cmpi slt, %n, %limit : i32
          scf.condition(%more) %x, %odd, %n : !t, !b, i32
        } do {
        ^bb0(%x: !t, %odd: !b, %n: i32):
          %third = cwise.div %x, %three : !t
          %next = cwise.select %odd, %third, %x : !b, !t
          %even = cwise.logical_not %odd : (!b) -> !b
          %doubled = arith.addi %n, %n : i32
          scf.yield %next, %even, %doubled : !t, !b, i32
        }
        return %r#0, %r#1, %r#2 : !t, !b, i32
      }"""
    x, odd = values.random_bits(19, "ui16"), values.random_bits(19, "i1")
    results = target.run(source, x, odd, "7", results=3)
    assert_all_same(results, np.where(odd, x // 9, x // 3), ~odd, array(8, "i32"))


def test_insert_slice_leaves_its_source_alone(target):
    source = """
      !m = tensor<4x19xf32>
      !row = tensor<19xf32>
      func.func @main(%x: !m, %row: !row) -> (!m, !m, !m) {
        %negated = cwise.neg %row : (!row) -> !row
        %patched = tensor.insert_slice %negated into %x[2, 0] [1, 19] [1, 1] : !row into !m
        %change = cwise.sub %patched, %x : !m
        %empty = tensor.empty() : !m
        %copied = tensor.insert_slice %x into %empty[0, 0] [4, 19] [1, 1] : !m into !m
        return %patched, %change, %copied : !m, !m, !m
      }"""
    x, row = values.uniform((4, 19)), values.uniform(19)
    patched = x.copy()
    patched[2] = -row
    assert_all_same(target.run(source, x, row, results=3), patched, patched - x, x)


@pytest.mark.parametrize("order", "CF")
def test_reshapes(target, order):
    source = """
      !m = tensor<?x?xf32>
      func.func @main(%x: !m, %y: tensor<?xf32>) -> (!m, tensor<?xf32>) {
        %c0 = arith.constant 0 : index
        %n = tensor.dim %y, %c0 : tensor<?xf32>
        %column = tensor.expand_shape %y [[0, 1]] output_shape [%n, 1]
            : tensor<?xf32> into tensor<?x1xf32>
        %scaled = cwise.broadcast_mul %x, %column : (!m, tensor<?x1xf32>) -> !m
        %a = tensor.collapse_shape %scaled [[0, 1]] : !m into tensor<?xf32>
        %b = tensor.collapse_shape %x [[0, 1]] : !m into tensor<?xf32>
        %flat = cwise.sub %a, %b : tensor<?xf32>
        return %scaled, %flat : !m, tensor<?xf32>
      }"""
    x, y = np.asarray(values.uniform((5, 7)), order=order), values.uniform(5)
    scaled = x * y[:, None]
    assert_all_same(target.run(source, x, y, results=2), scaled, (scaled - x).ravel())


DENSE_LAYER = """
  !m = tensor<?x?xf32>
  func.func @main(%x: !m, %w: !m, %bias: tensor<?xf32>) -> !m {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0.0 : f32
    %rows = tensor.dim %x, %c0 : !m
    %columns = tensor.dim %w, %c1 : !m
    %zeros = tensor.splat %zero[%rows, %columns] : !m
    %product = linalg.matmul ins(%x, %w : !m, !m) outs(%zeros : !m) -> !m
    %biased = cwise.broadcast_add %product, %bias : (!m, tensor<?xf32>) -> !m
    %activated = cwise.tanh %biased : (!m) -> !m
    return %activated : !m
  }"""

ELEMENT_ACCESS = """
  func.func @main(%x: tensor<5xf32>) -> f32 {
    %c3 = arith.constant 3 : index
    %squares = cwise.mul %x, %x : tensor<5xf32>
    %element = tensor.extract %squares[%c3] : tensor<5xf32>
    return %element : f32
  }"""


def test_matmul_then_bias_and_activation(target):
    x, w, bias = values.uniform((7, 5)), values.uniform((5, 19)), values.uniform(19)
    expected = np.tanh(x.astype(float) @ w + bias)
    assert_close(*target.run(DENSE_LAYER, x, w, bias), expected, rtol=1e-5, atol=2e-6)


def test_reading_one_element(target):
    x = values.uniform(5)
    assert_same(*target.run(ELEMENT_ACCESS, x), x[3] * x[3])


def test_generated_and_padded_tensors(cpu):
    source = """
      func.func @main(%x: tensor<17xi32>) -> tensor<20xi32> {
        %zero = arith.constant 0 : i32
        %ramp = tensor.generate {
        ^bb0(%i: index):
          %value = arith.index_cast %i : index to i32
          tensor.yield %value : i32
        } : tensor<20xi32>
        %negated = cwise.neg %x : (tensor<17xi32>) -> tensor<17xi32>
        %padded = tensor.pad %negated low[1] high[2] {
        ^bb0(%i: index):
          tensor.yield %zero : i32
        } : tensor<17xi32> to tensor<20xi32>
        %sum = cwise.add %ramp, %padded : tensor<20xi32>
        return %sum : tensor<20xi32>
      }"""
    x = values.random_bits(17, "i32")
    assert_same(*cpu.run(source, x), np.arange(20, dtype=np.int32) + np.pad(-x, (1, 2)))
