"""Builders of upstream's ops, for operands whose shapes are written in any style.

A number that an op takes is an extent of a further operand, so that operand's style decides
whether the compiler knows it. Names that start with `%_` are local to one op.
"""

import numpy as np

import oracle
from harness.program import tensor_type

CONSTANTS = ("%_0 = arith.constant 0 : index", "%_1 = arith.constant 1 : index")

# Each runs `step`, which defines %_next from %_now, as often as %_count says.
CONTROL_FLOW = {
    "for": """scf.for %_k = %_0 to %_count step %_1 iter_args(%_now = {start}) -> {type} {{
    {step}
    scf.yield %_next : {type}
  }}""",
    "while": """scf.execute_region -> {type} {{
    %_end:2 = scf.while (%_k = %_0, %_x = {start}) : (index, {type}) -> (index, {type}) {{
      %_more = arith.cmpi ult, %_k, %_count : index
      scf.condition(%_more) %_k, %_x : index, {type}
    }} do {{
    ^bb0(%_done: index, %_now: {type}):
      {step}
      %_then = arith.addi %_done, %_1 : index
      scf.yield %_then, %_next : index, {type}
    }}
    scf.yield %_end#1 : {type}
  }}""",
}


def with_shape(program, x, shape):
    return x if x.shape == shape else program.retype(x, shape)


def dynamic(program, x):
    return with_shape(program, x, (None,) * len(x.shape))


def count(counter):
    return [*CONSTANTS, f"%_count = tensor.dim {counter.name}, %_0 : {counter.type}"]


def loop(kind, function, program, x, y, counter):
    """`x = function(x, y)`, once for each element of `counter`. The first trip may stretch x."""
    x = dynamic(program, x)
    step = f"%_next = cwise.broadcast_{function} %_now, {y.name} : ({x.type}, {y.type}) -> {x.type}"

    def compute(x, y, counter):
        for _ in counter:
            x = np.asarray(oracle.nearest(oracle.evaluate(function, x, y)))
        return x

    text = CONTROL_FLOW[kind].format(start=x.name, type=x.type, step=step)
    return program.emit(text, x.element, x.shape, compute, x, y, counter, setup=count(counter))


def branch(program, x, y, counter):
    """x if `counter` has elements, else y, which has the rank of x but any extents."""
    x, y = dynamic(program, x), dynamic(program, y)
    setup = [*count(counter), "%_any = arith.cmpi ne, %_count, %_0 : index"]
    then, otherwise = (f"{{ scf.yield {arm.name} : {arm.type} }}" for arm in (x, y))

    def compute(x, y, counter):
        return x if counter.size else y

    text = f"scf.if %_any -> {x.type} {then} else {otherwise}"
    return program.emit(text, x.element, x.shape, compute, x, y, counter, setup=setup)


# Upstream's op for each of ours, on floats and on signless integers.
ARITHMETIC = {
    "add": ("arith.addf", "arith.addi"),
    "sub": ("arith.subf", "arith.subi"),
    "mul": ("arith.mulf", "arith.muli"),
    "maximum": ("arith.maximumf", "arith.maxsi"),
}


def arithmetic(function, is_generic, program, x, y):
    """On tensors of one shape, or in a generic that reads y in the opposite order of its axes."""
    name = ARITHMETIC[function][x.element.startswith("i")]
    x, y = dynamic(program, x), dynamic(program, y)
    text = f"{name} {x.name}, {y.name} : {x.type}"
    if is_generic:
        loops = [f"d{axis}" for axis in range(len(x.shape))]
        maps = [
            f"affine_map<({', '.join(loops)}) -> ({', '.join(at)})>" for at in (loops[::-1], loops)
        ]
        kinds = ", ".join(['"parallel"'] * len(loops))
        text = f"""linalg.generic {{indexing_maps = [{", ".join(maps)}],
      iterator_types = [{kinds}]}}
      ins({y.name} : {y.type}) outs({x.name} : {x.type}) {{
  ^bb0(%_y: {x.element}, %_x: {x.element}):
    %_value = {name} %_x, %_y : {x.element}
    linalg.yield %_value : {x.element}
  }} -> {x.type}"""

    def compute(x, y):
        return oracle.evaluate(function, x, y.T if is_generic else y)

    return program.emit(text, x.element, x.shape, compute, x, y)


def describe(window, like):
    """The operands of a slice of one range for each axis, whose sizes are those of `like`."""
    setup, sizes = [], list(like.shape)
    for axis in (axis for axis, size in enumerate(sizes) if size is None):
        sizes[axis] = f"%_size{axis}"
        setup.append(f"%_axis{axis} = arith.constant {axis} : index")
        setup.append(f"{sizes[axis]} = tensor.dim {like.name}, %_axis{axis} : {like.type}")
    lists = [span.start for span in window], sizes, [span.step for span in window]
    return setup, "".join(f"[{', '.join(map(str, items))}]" for items in lists)


def positions(window):
    return np.ix_(*(np.array(span, int) for span in window))


def extract(window, program, x, like):
    setup, operands = describe(window, like)
    text = (
        f"tensor.extract_slice {x.name}{operands}"
        f" : {x.type} to {tensor_type(like.shape, x.element)}"
    )
    return program.emit(
        text, x.element, like.shape, lambda x, _: x[positions(window)], x, like, setup=setup
    )


def insert(window, program, part, x):
    setup, operands = describe(window, part)

    def compute(part, x):
        result = x.copy()
        result[positions(window)] = part
        return result

    text = f"tensor.insert_slice {part.name} into {x.name}{operands} : {part.type} into {x.type}"
    return program.emit(text, x.element, x.shape, compute, part, x, setup=setup)
