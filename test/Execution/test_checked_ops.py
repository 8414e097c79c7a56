"""What upstream leaves undefined in its ops is an error here, at the op and with the extents."""

import dataclasses
import re

import numpy as np
import pytest

from harness import assert_same, optimize
from harness.program import tensor_type
from oracle.elements import element_of

TYPES = """!v = tensor<?xf32>
!m = tensor<?x?xf32>
!i = tensor<?xi32>
!b = memref<?xf32>
!view = memref<?xf32, strided<[?], offset: ?>>
"""
CONSTANTS = """%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%nine = arith.constant 9.0 : f32
"""
LOWEST = -(2**63)


def ramp(*shape):
    return np.arange(1, 1 + np.prod(shape), dtype=np.float32).reshape(shape)


def ints(*elements):
    return np.int32(elements)


@dataclasses.dataclass
class Case:
    """`body` defines %r, and marks the op under test with `// here`."""

    signature: str
    body: str
    # Each is the inputs, and then the result or a part of the message.
    runs: list
    on_gpu: bool = False

    def function(self, name):
        result = self.signature.split(" -> ")[1]
        return (
            f"{TYPES}func.func {name}{self.signature} {{\n"
            f"{CONSTANTS}{self.body}\nreturn %r : {result}\n}}\n"
        )

    def dynamic(self, inputs):
        """The program, and what to pass to it."""
        return self.function("@main"), [str(x) if isinstance(x, int) else x for x in inputs]

    def static(self, inputs):
        """Likewise, with every extent and number in sight of the canonicalizer."""
        parameters, result = self.signature.split(" -> ")
        types = re.findall(r": ([^,)]+)", parameters)
        arguments, lines = [], []
        for i, (x, written) in enumerate(zip(inputs, types, strict=True)):
            if isinstance(x, int):
                lines.append(f"%{i} = arith.constant {x} : {written}")
            else:
                precise = tensor_type(x.shape, element_of(x))
                arguments.append(f"%arg{i}: {precise}")
                lines.append(f"%{i} = tensor.cast %arg{i} : {precise} to {written}")
        operands = ", ".join(f"%{i}" for i in range(len(inputs)))
        lines.append(f"%r = call @f({operands}) : ({', '.join(types)}) -> {result}")
        main = f"func.func @main({', '.join(arguments)}) -> {result} {{\n" + "\n".join(lines)
        source = f"{self.function('private @f')}{main}\nreturn %r : {result}\n}}\n"
        return source, [x for x in inputs if not isinstance(x, int)]


def generic(index, operand="%x : !v", loops="d0"):
    """Copies x[index] to each position of %y."""
    kinds = ", ".join(['"parallel"'] * len(loops.split(",")))
    written = "!m" if "," in loops else "!v"
    return f"""%r = linalg.generic {{iterator_types = [{kinds}], // here
        indexing_maps = [affine_map<({loops}) -> ({index})>, affine_map<({loops}) -> ({loops})>]}}
        ins({operand}) outs(%y : {written}) {{
      ^bb0(%element: f32, %old: f32):
        linalg.yield %element : f32
    }} -> {written}"""


def in_buffer(body):
    """`body` has a copy of %x as %buffer, which is then the result."""
    return f"""%size = tensor.dim %x, %c0 : !v
    %buffer = memref.alloc(%size) : !b
    bufferization.materialize_in_destination %x in writable %buffer : (!v, !b) -> ()
    {body}
    %r = bufferization.to_tensor %buffer restrict : !b to !v"""


X = ramp(6)
OUTSIDE = "which is out of bounds for the shape 6"
CROWDED = "by the strides [0], which puts several elements in one place"
MISFIT = "which do not fit its indexing maps"
SLICES = {
    "slice": Case(
        "(%x: !v, %at: index, %n: index) -> !v",
        "%r = tensor.extract_slice %x[%at][%n][1] : !v to !v // here",
        [
            (X, 2, 4, X[2:]),
            (X, 6, 0, X[6:]),
            (ramp(0), 0, 0, ramp(0)),
            (X, 3, 4, f"has the slice [3][4][1], {OUTSIDE}"),
            (X, -1, 2, OUTSIDE),
            (X, 2, -1, OUTSIDE),
            (X, 7, 0, OUTSIDE),
        ],
        on_gpu=True,
    ),
    "strided slice": Case(
        "(%x: !v, %at: index, %n: index, %step: index) -> !v",
        "%r = tensor.extract_slice %x[%at][%n][%step] : !v to !v // here",
        [
            (X, 1, 3, 2, X[1::2]),
            (X, 4, 3, -2, X[4::-2]),
            (X, 5, 7, 0, X[[5] * 7]),
            (X, 2, 3, 2, f"has the slice [2][3][2], {OUTSIDE}"),
            (X, 3, 3, -2, OUTSIDE),
            (X, 6, 1, -1, OUTSIDE),
            (X, 0, -1, 0, OUTSIDE),
            # The last index wraps round to 0.
            (X, 0, 5, 2**62, OUTSIDE),
        ],
        on_gpu=True,
    ),
    "slice of a result": Case(
        "(%x: !m, %y: !v) -> tensor<2xf32>",
        """%sum = cwise.broadcast_add %x, %y : (!m, !v) -> !m
        %r = tensor.extract_slice %sum[1, 1][1, 2][1, 1] : !m to tensor<2xf32> // here""",
        [(ramp(2, 1), ramp(3), ramp(3)[1:] + 2), (ramp(2, 1), ramp(2), "for the shape 2x2")],
        on_gpu=True,
    ),
    "insert_slice": Case(
        "(%x: !v, %y: !m, %row: index, %n: index) -> !m",
        "%r = tensor.insert_slice %x into %y[%row, 0][1, %n][1, 1] : !v into !m // here",
        [
            (ramp(2), ramp(2, 2), 1, 2, np.float32([[1, 2], [1, 2]])),
            (ramp(2), ramp(2, 2), 2, 2, "[2, 0][1, 2][1, 1], which is out of bounds"),
            (ramp(3), ramp(2, 2), 1, 3, "for the shape 2x2"),
            (ramp(1), ramp(2, 2), 1, 2, "cannot insert 1 into a slice of shape 1x2"),
        ],
        on_gpu=True,
    ),
    "strided insert_slice": Case(
        "(%x: tensor<2xf32>, %y: !v, %step: index) -> !v",
        "%r = tensor.insert_slice %x into %y[0][2][%step] : tensor<2xf32> into !v // here",
        [(ramp(2), ramp(3), 2, np.float32([1, 2, 2])), (ramp(2), ramp(3), 0, CROWDED)],
        on_gpu=True,
    ),
    "strided copy": Case(
        "(%x: tensor<2xf32>, %step: index) -> tensor<2xf32>",
        """%from = bufferization.to_buffer %x : tensor<2xf32> to memref<2xf32>
        %all = memref.alloc() : memref<2xf32>
        %to = memref.subview %all[0][2][%step] : memref<2xf32> to memref<2xf32, strided<[?]>>
        memref.copy %from, %to : memref<2xf32> to memref<2xf32, strided<[?]>> // here
        %r = bufferization.to_tensor %all restrict : memref<2xf32> to tensor<2xf32>""",
        [(ramp(2), 1, ramp(2)), (ramp(2), 0, CROWDED)],
    ),
    "slice of what was just inserted": Case(
        "(%x: tensor<2xf32>, %y: !v, %at: index) -> tensor<2xf32>",
        """%0 = tensor.insert_slice %x into %y[%at][2][1] : tensor<2xf32> into !v // here
        %r = tensor.extract_slice %0[%at][2][1] : !v to tensor<2xf32>""",
        [(ramp(2), X, 4, ramp(2)), (ramp(2), X, 5, OUTSIDE)],
    ),
    "parallel_insert_slice": Case(
        "(%x: tensor<1xf32>, %y: !v, %n: index) -> !v",
        """%r = scf.forall (%k) in (%n) shared_outs(%out = %y) -> !v {
          scf.forall.in_parallel {
            tensor.parallel_insert_slice %x into %out[%k][1][1] : tensor<1xf32> into !v // here
          }
        }""",
        [(ramp(1), X, 6, X * 0 + 1), (ramp(1), X, 7, OUTSIDE)],
    ),
    "extract": Case(
        "(%x: !m, %row: index) -> f32",
        "%r = tensor.extract %x[%row, %c1] : !m // here",
        [
            (ramp(2, 3), 1, np.float32(5)),
            (ramp(2, 3), 2, "has the index [2, 1], which is out of bounds for the shape 2x3"),
            (ramp(2, 3), -1, "[-1, 1]"),
        ],
    ),
    "extract from a splat": Case(
        "(%at: index) -> f32",
        """%0 = tensor.splat %nine : tensor<6xf32>
        %r = tensor.extract %0[%at] : tensor<6xf32> // here""",
        [(5, np.float32(9)), (6, OUTSIDE)],
    ),
    "extract in a generic": Case(
        "(%x: !v, %at: !i, %y: !v) -> !v",
        """%r = linalg.map ins(%at : !i) outs(%y : !v) (%word: i32, %old: f32) {
          %k = arith.index_cast %word : i32 to index
          %element = tensor.extract %x[%k] : !v // here
          linalg.yield %element : f32
        }""",
        [(X, ints(5, 0), ramp(2), X[[5, 0]]), (X, ints(5, 6), ramp(2), f"[6], {OUTSIDE}")],
    ),
    "insert": Case(
        "(%x: !v, %at: index) -> !v",
        "%r = tensor.insert %nine into %x[%at] : !v // here",
        [(ramp(2), 1, np.float32([1, 9])), (X, 6, OUTSIDE)],
    ),
    "dim": Case(
        "(%x: !m, %axis: index) -> index",
        "%r = tensor.dim %x, %axis : !m // here",
        [(ramp(2, 3), 1, np.int64(3)), (ramp(2, 3), 2, "asks for axis 2 at rank 2")],
        on_gpu=True,
    ),
}

SHAPES = {
    "concat": Case(
        "(%x: !m, %y: !m) -> !m",
        "%r = tensor.concat dim(1) %x, %y : (!m, !m) -> !m // here",
        [
            (ramp(4, 2), ramp(4, 1), np.hstack([ramp(4, 2), ramp(4, 1)])),
            (ramp(4, 2), ramp(2, 2), "cannot join 4x2 with 2x2 along axis 1"),
            (ramp(2, 2), ramp(4, 0), "cannot join 2x2 with 4x0 along axis 1"),
        ],
        on_gpu=True,
    ),
    "concat of a stated length": Case(
        "(%x: !v) -> tensor<4xf32>",
        "%r = tensor.concat dim(0) %x, %x : (!v, !v) -> tensor<4xf32> // here",
        [(ramp(2), np.tile(ramp(2), 2)), (X, "has a result of shape 12, but its type says 4")],
        on_gpu=True,
    ),
    "concat of lengths that wrap": Case(
        "(%x: !v, %n: index) -> !v",
        """%0 = tensor.extract_slice %x[0][%n][0] : !v to !v
        %r = tensor.concat dim(0) %0, %0, %0, %0 : (!v, !v, !v, !v) -> !v // here""",
        [(X, 2**62, "overflows in adding the extents")],
    ),
    "expand_shape": Case(
        "(%x: !v, %rows: index, %columns: index) -> !m",
        "%r = tensor.expand_shape %x [[0, 1]] output_shape [%rows, %columns] : !v into !m // here",
        [
            (X, 2, 3, ramp(2, 3)),
            (X, 4, 2, "cannot expand 6 into 4x2"),
            (X, -2, -3, "cannot expand 6 into -2x-3"),
            (ramp(0), -2, 0, "cannot expand 0 into -2x0"),
            (ramp(0), 2**32, 2**32, "cannot expand 0 into"),
        ],
        on_gpu=True,
    ),
    "expand_shape that does not divide": Case(
        "(%x: !v, %rows: index) -> !v",
        """%0 = tensor.expand_shape %x [[0, 1]] output_shape [%rows, 4] // here
            : !v into tensor<?x4xf32>
        %r = tensor.collapse_shape %0 [[0, 1]] : tensor<?x4xf32> into !v""",
        [(ramp(8), 2, ramp(8)), (X, 1, "cannot expand 6 into 1x4")],
    ),
    "expand_shape from rank 0": Case(
        "(%n: index) -> !v",
        """%0 = tensor.from_elements %nine : tensor<f32>
        %r = tensor.expand_shape %0 [] output_shape [%n] : tensor<f32> into !v // here""",
        [(1, np.float32([9])), (3, "cannot expand [] into 3")],
    ),
    "collapse_shape to rank 0": Case(
        "(%x: !v) -> tensor<f32>",
        "%r = tensor.collapse_shape %x [] : !v into tensor<f32> // here",
        [(ramp(1), np.float32(1)), (ramp(0), "cannot collapse 0 into []")],
    ),
    "reshape": Case(
        "(%x: !v, %rows: i32, %columns: i32) -> tensor<?x3xf32>",
        """%shape = tensor.from_elements %rows, %columns : tensor<2xi32>
        %r = tensor.reshape %x(%shape) : (!v, tensor<2xi32>) -> tensor<?x3xf32> // here""",
        [
            (X, 2, 3, ramp(2, 3)),
            (X, 3, 3, "cannot give 6 elements the shape 3x3"),
            (X, 3, 2, "has a result of shape 3x2, but its type says ?x3"),
        ],
    ),
    "reshape at an unknown rank": Case(
        "(%x: !m, %n: index) -> !v",
        """%0 = cwise.neg %x : (!m) -> tensor<*xf32>
        %shape = tensor.from_elements %n : tensor<1xindex>
        %r = tensor.reshape %0(%shape) : (tensor<*xf32>, tensor<1xindex>) -> !v // here""",
        [(ramp(2, 3), 6, -X), (ramp(2, 3), 7, "cannot give 6 elements the shape 7")],
    ),
    "pad": Case(
        "(%x: !v, %before: index) -> tensor<4xf32>",
        """%r = tensor.pad %x low[%before] high[1] { // here
          ^bb0(%k: index):
            tensor.yield %nine : f32
        } : !v to tensor<4xf32>""",
        [
            (ramp(2), 1, np.float32([9, 1, 2, 9])),
            (X, -3, "cannot pad 6 by [-3] and [1]"),
            (X, 1, "has a result of shape 8, but its type says 4"),
        ],
    ),
    "empty": Case(
        "(%n: index) -> index",
        """%0 = tensor.empty(%n) : tensor<2x?xf32> // here
        %r = tensor.dim %0, %c1 : tensor<2x?xf32>""",
        [(0, np.int64(0)), (-3, "has a negative extent in the shape 2x-3")],
        on_gpu=True,
    ),
    "splat": Case(
        "(%n: index) -> !v",
        "%r = tensor.splat %nine[%n] : !v // here",
        [(2, np.float32([9, 9])), (-1, "has a negative extent in the shape -1")],
        on_gpu=True,
    ),
    "generate": Case(
        "(%n: index) -> !v",
        """%r = tensor.generate %n { // here
          ^bb0(%k: index):
            tensor.yield %nine : f32
        } : !v""",
        [(2, np.float32([9, 9])), (-1, "has a negative extent")],
    ),
    "cast of a slice": Case(
        "(%x: !v, %n: index) -> tensor<4xf32>",
        """%0 = tensor.extract_slice %x[0][%n][1] : !v to !v
        %r = tensor.cast %0 : !v to tensor<4xf32> // here""",
        [(X, 4, X[:4]), (X, 2, "has a result of shape 2, but its type says 4")],
        on_gpu=True,
    ),
    "cast of a fill": Case(
        "(%n: index) -> tensor<2xf32>",
        """%0 = tensor.empty(%n) : !v
        %1 = linalg.fill ins(%nine : f32) outs(%0 : !v) -> !v
        %r = tensor.cast %1 : !v to tensor<2xf32> // here""",
        [(2, np.float32([9, 9])), (3, "has a result of shape 3, but its type says 2")],
    ),
    "cast to another rank": Case(
        "(%x: !m) -> !v",
        """%0 = cwise.neg %x : (!m) -> tensor<*xf32>
        %r = tensor.cast %0 : tensor<*xf32> to !v // here""",
        [(ramp(2, 3), "has a result of rank 2, but its type says ?")],
        on_gpu=True,
    ),
    "arith on tensors": Case(
        "(%x: !v, %y: !v) -> !v",
        "%r = arith.addf %x, %y : !v // here",
        [(X, X, X + X), (X, ramp(1), "needs operands of one shape, but has 6 and 1")],
    ),
    "materialize_in_destination": Case(
        "(%x: !v, %n: index) -> !v",
        """%0 = bufferization.alloc_tensor(%n) : !v
        %r = bufferization.materialize_in_destination %x in %0 : (!v, !v) -> !v // here""",
        [(X, 6, X), (X, 2, "needs operands of one shape, but has 6 and 2")],
    ),
}

STRUCTURED = {
    "matmul": Case(
        "(%x: !m, %y: !m, %z: !m) -> !m",
        "%r = linalg.matmul ins(%x, %y : !m, !m) outs(%z : !m) -> !m // here",
        [
            (ramp(4, 2), ramp(2, 3), ramp(4, 3), ramp(4, 2) @ ramp(2, 3) + ramp(4, 3)),
            (ramp(4, 3), ramp(2, 3), ramp(4, 3), f"the shapes 4x3, 2x3, 4x3, {MISFIT}"),
            (ramp(4, 2), ramp(2, 3), ramp(1, 3), MISFIT),
        ],
    ),
    "transpose": Case(
        "(%x: !m, %y: !m) -> !m",
        "%r = linalg.transpose ins(%x : !m) outs(%y : !m) permutation = [1, 0] // here",
        [(ramp(2, 3), ramp(3, 2), ramp(2, 3).T), (ramp(2, 3), ramp(2, 3), f"2x3, 2x3, {MISFIT}")],
        on_gpu=True,
    ),
    "convolution": Case(
        "(%x: !v, %w: !v, %y: !v) -> !v",
        "%r = linalg.conv_1d ins(%x, %w : !v, !v) outs(%y : !v) -> !v // here",
        [
            (X, ramp(3), ramp(4), np.correlate(X, ramp(3)) + ramp(4)),
            (ramp(1), ramp(3), ramp(0), ramp(0)),
            (X, ramp(3), ramp(5), MISFIT),
        ],
    ),
    "falling index": Case(
        "(%x: !v, %y: !m) -> !m",
        generic("d0 - d1 + 1", loops="d0, d1"),
        [
            (ramp(3), ramp(2, 2), np.float32([[2, 1], [3, 2]])),
            (X, ramp(3, 3), MISFIT),
            (ramp(2), ramp(2, 2), MISFIT),
        ],
    ),
    "cyclic index": Case(
        "(%x: !v, %y: !v) -> !v",
        generic("d0 mod 3"),
        [(ramp(3), ramp(4), X[[0, 1, 2, 0]]), (ramp(2), ramp(4), MISFIT)],
    ),
}

ZERO = "divides by zero"
OVERFLOW = "overflows in dividing the lowest integer by -1"
SCALARS = {
    name: Case(
        "(%x: index, %y: index) -> index",
        f"%r = {name} %x, %y {': index' * name.startswith('arith')} // here",
        [(7, 2, np.int64(right)), (7, 0, ZERO), *[(LOWEST, -1, OVERFLOW)] * is_signed],
        on_gpu=name == "arith.divsi",
    )
    for is_signed, names in {
        True: {"divsi": 3, "ceildivsi": 4, "floordivsi": 3, "remsi": 1},
        False: {"divui": 3, "ceildivui": 4, "remui": 1},
    }.items()
    for stem, right in names.items()
    for name in (f"arith.{stem}", f"index.{stem[:-1]}")
} | {
    "quotient next to overflow": Case(
        "(%x: index, %y: index) -> index",
        "%r = index.floordivs %x, %y // here",
        [(LOWEST + 1, -1, np.int64(-LOWEST - 1))],
    ),
    "division of tensors": Case(
        "(%x: !i, %y: !i) -> !i",
        "%r = arith.divsi %x, %y : !i // here",
        [
            (ints(7, 8), ints(2, -1), ints(3, -8)),
            (ints(7, 8), ints(2, 0), ZERO),
            (ints(-(2**31)), ints(-1), OVERFLOW),
        ],
    ),
    "linalg.div": Case(
        "(%x: !i, %y: !i) -> !i",
        "%r = linalg.div ins(%x, %y : !i, !i) outs(%x : !i) -> !i // here",
        [(ints(7, 8), ints(2, 4), ints(3, 2)), (ints(7, 8), ints(2, 0), ZERO)],
    ),
    "affine.apply": Case(
        "(%x: index, %y: index) -> index",
        "%r = affine.apply affine_map<()[a, b] -> (a mod b)>()[%x, %y] // here",
        [(7, 2, np.int64(1)), (7, 0, ZERO)],
    ),
    "division that is not reached": Case(
        "(%x: index, %y: index) -> index",
        """%divides = arith.cmpi ne, %y, %c0 : index
        %r = scf.if %divides -> index {
          %quotient = arith.divsi %x, %y : index // here
          scf.yield %quotient : index
        } else {
          scf.yield %x : index
        }""",
        [(7, 0, np.int64(7))],
    ),
    "step of scf.for": Case(
        "(%x: !v, %n: index, %step: index) -> !v",
        """%r = scf.for %k = %c0 to %n step %step iter_args(%a = %x) -> !v { // here
          %twice = cwise.add %a, %a : !v
          scf.yield %twice : !v
        }""",
        [(X, 3, 2, 4 * X), (X, 3, 0, "needs a positive step, but has 0"), (X, 3, -1, "has -1")],
        on_gpu=True,
    ),
    "step past the highest integer": Case(
        "(%first: i8, %end: i8, %step: i8) -> i8",
        """%r = scf.for %k = %first to %end step %step iter_args(%a = %first) -> i8 : i8 { // here
          scf.yield %k : i8
        }""",
        [
            (1, 127, 63, np.int8(64)),
            (127, 0, 64, np.int8(127)),
            (0, 127, 64, "overflows in stepping from 64 by 64"),
        ],
    ),
    "step of scf.parallel": Case(
        "(%x: !v, %step: index) -> !v",
        in_buffer("""scf.parallel (%k) = (%c0) to (%size) step (%step) { // here
          memref.store %nine, %buffer[%k] : !b
        }"""),
        [(ramp(3), 2, np.float32([9, 2, 9])), (X, 0, "needs a positive step, but has 0")],
    ),
}

BUFFERS = {
    "store": Case(
        "(%x: !v, %at: index) -> !v",
        in_buffer("memref.store %nine, %buffer[%at] : !b // here"),
        [(ramp(2), 1, np.float32([1, 9])), (X, 6, OUTSIDE)],
    ),
    "affine.load": Case(
        "(%x: !v, %at: index) -> !v",
        in_buffer("""%element = affine.load %buffer[symbol(%at) + 1] : !b // here
        memref.store %element, %buffer[%c0] : !b"""),
        [(ramp(2), 0, np.float32([2, 2])), (X, 5, f"[6], {OUTSIDE}")],
    ),
    "subview": Case(
        "(%x: !v, %n: index) -> !v",
        in_buffer("""%part = memref.subview %buffer[%c1][%n][%c1] : !b to !view // here
        linalg.fill ins(%nine : f32) outs(%part : !view)"""),
        [(ramp(3), 1, np.float32([1, 9, 3])), (X, 6, OUTSIDE)],
    ),
    "copy": Case(
        "(%x: !v, %n: index) -> !v",
        in_buffer("""%nines = memref.alloca(%n) : !b
        linalg.fill ins(%nine : f32) outs(%nines : !b)
        memref.copy %nines, %buffer : !b to !b // here"""),
        [(X, 6, X * 0 + 9), (X, 2**24, "needs operands of one shape, but has 16777216 and 6")],
    ),
    "cast of a buffer": Case(
        "(%x: !v, %at: index, %n: index) -> !v",
        in_buffer("""%part = memref.subview %buffer[%at][%n][%c1] : !b to !view
        %pair = memref.cast %part : !view to memref<2xf32> // here
        memref.store %nine, %pair[%c1] : memref<2xf32>"""),
        [
            (ramp(3), 0, 2, np.float32([1, 9, 3])),
            (X, 0, 1, "has a result of shape 1, but its type says 2"),
            (X, 3, 2, "has the strides [1] and the offset 3, which contradict its type"),
        ],
    ),
}

CASES = SLICES | SHAPES | STRUCTURED | SCALARS | BUFFERS


def check(target, source, inputs, expected):
    if not isinstance(expected, str):
        return assert_same(target.run(source, *inputs)[0], np.asarray(expected))
    line = source[: source.index("// here")].count("\n") + 1
    message = target.error(source, *inputs)
    assert f"program.mlir:{line}:" in message
    assert expected in message


@pytest.mark.parametrize("style", [Case.dynamic, Case.static])
@pytest.mark.parametrize("name", CASES)
def test_on_the_cpu(cpu, name, style):
    for *inputs, expected in CASES[name].runs:
        check(cpu, *style(CASES[name], inputs), expected)


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.on_gpu])
def test_on_every_target(target, name):
    """The checks are host code that all targets share, so one error of each op will do."""
    runs = {isinstance(run[-1], str): run for run in reversed(CASES[name].runs)}
    for *inputs, expected in runs.values():
        check(target, *CASES[name].dynamic(inputs), expected)


@pytest.mark.parametrize("name", ["slice", "concat", "matmul", "cast of a slice", "linalg.div"])
def test_checks_outlast_printing_and_canonicalization(cpu, name):
    *inputs, expected = CASES[name].runs[-1]
    source, inputs = CASES[name].dynamic(inputs)
    assert expected in cpu.error(
        optimize(source, "--cwise-insert-checks", "--canonicalize"), *inputs
    )


@pytest.mark.parametrize("name", ["cast of a slice", "cast of a fill"])
def test_a_cast_that_a_cwise_op_relies_on_outlasts_canonicalization(cpu, name):
    *inputs, expected = CASES[name].runs[-1]
    source, inputs = CASES[name].dynamic(inputs)
    source = re.sub(r"return %r : (.*)", r"%s = cwise.neg %r : \1\nreturn %s : \1", source)
    assert expected in cpu.error(optimize(source, "--canonicalize"), *inputs)


@pytest.mark.parametrize(
    "poison",
    [
        "%n = arith.constant 100 : i64\n%word = arith.shli %n, %n : i64",
        "%n = arith.constant 1.0e30 : f32\n%word = arith.fptosi %n : f32 to i64",
    ],
)
def test_an_index_that_llvm_calls_poison_is_some_number(cpu, poison):
    body = f"""{poison}
    %at = arith.index_cast %word : i64 to index
    %r = tensor.extract %x[%at] : !v // here"""
    case = Case("(%x: !v) -> f32", body, [])
    check(cpu, *case.dynamic([ramp(0)]), "out of bounds for the shape 0")


def test_the_gradient_of_a_slice_is_checked(target):
    source, inputs = CASES["slice"].dynamic([X, 3, 4])
    assert OUTSIDE in target.error(source, *inputs, ramp(4), flags=["--vjp"])
