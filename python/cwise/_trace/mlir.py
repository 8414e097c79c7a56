"""Prints a graph as a module of the cwise dialect."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from . import context, extents, graph
from .extents import Extent, are_equal
from .graph import DType, Node, Op
from .views import Slice, Squeeze

# A line of text, and the user's line that it comes from.
Line = tuple[str, Any]
Index = Extent | context.Value | int


def _element_type(dtype: DType) -> str:
    if dtype.kind == "b":
        return "i1"
    if dtype.kind == "c":
        return f"complex<{_element_type(graph.get_part_dtype(dtype))}>"
    if graph.is_extension_float(dtype):
        return graph.EXTENSION_FLOATS[dtype.type.__name__]
    return {"f": "f", "i": "i", "u": "ui"}[dtype.kind] + str(8 * dtype.itemsize)


def _is_statically_empty(node: Node) -> bool:
    """Upstream's verifier refuses every slice of such a tensor, since no offset is in bounds."""
    return any(extent.is_static and extent.size == 0 for extent in node.shape)


def _get_written_sizes(node: Node) -> list[int | None]:
    return [extent.size if extent.is_static else None for extent in node.shape]


def _tensor(sizes: Iterable[int | None], dtype: DType) -> str:
    return f"tensor<{''.join('?x' if n is None else f'{n}x' for n in sizes)}{_element_type(dtype)}>"


def _type(node: Node) -> str:
    return _tensor(_get_written_sizes(node), node.dtype)


def _joined_type(node: Node, groups: Sequence[Sequence[int]]) -> str:
    """Upstream wants a joined axis to be static exactly if all of its parts are."""
    sizes: Any = _get_written_sizes(node)
    parts = [[sizes[axis] for axis in group] for group in groups]
    return _tensor((None if None in part else math.prod(part) for part in parts), node.dtype)


def _types(nodes: Iterable[Node]) -> str:
    return ", ".join(map(_type, nodes))


def _literal(array: Any) -> str:
    if array.ndim:
        return f"[{', '.join(map(_literal, array))}]"
    if array.dtype.kind == "c":
        return f"({_literal(array.real)}, {_literal(array.imag)})"
    if not graph.is_float(array.dtype):
        return str(array.item()).lower()
    if np.isfinite(array):
        return np.format_float_scientific(float(array), trim="0")
    return f"0x{array.view(f'u{array.itemsize}').item():X}"


def _group_axes(rank: int, units: Sequence[int]) -> list[list[int]]:
    """Joins each unit axis to a neighbour, as upstream's reshapes want."""
    kept = [axis for axis in range(rank) if axis not in units]
    starts = [0, *kept[1:]] if kept else []
    return [list(range(*ends)) for ends in zip(starts, [*starts[1:], rank], strict=False)]


class _Function:
    """`find` names an index or input that the function does not define."""

    def __init__(self, module: list[list[Line]], find: Callable[["_Function", Any], str]) -> None:
        self.module = module
        self.find = find
        self.lines: list[Line] = []
        self.location: Any = None
        self.names: dict[Any, str] = {}

    def define(self, text: str, count: int = 1) -> str:
        name = f"%{len(self.lines)}"
        self.lines.append((f"  {name}{f':{count}' if count > 1 else ''} = {text}", self.location))
        return name

    def finish(
        self, head: str, parameters: Iterable[str], results: Sequence[Node], attributes: str = ""
    ) -> list[Line]:
        returned = ", ".join(self.names[node] for node in results)
        ending = f"  return {returned} : {_types(results)}" if results else "  return"
        signature = f"({', '.join(parameters)}) -> ({_types(results)}){attributes}"
        return [(f"func.func {head}{signature} {{", None), *self.lines, (ending, None), ("}", None)]

    def add(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            self.location = node.location or self.location
            self.names[node] = getattr(self, f"emit_{node.op.name.lower()}")(node)

    def index(self, index: Index) -> str:
        """A number if it is static, and otherwise a name."""
        key = index.get() if isinstance(index, Extent) else index
        if isinstance(key, int):
            return str(key)
        if (key, "index") not in self.names:
            self.names[key, "index"] = self.find(self, key)
        return self.names[key, "index"]

    def indices(self, indices: Iterable[Index]) -> str:
        return f"[{', '.join(map(self.index, indices))}]"

    def index_value(self, index: Index) -> str:
        text = self.index(index)
        return text if text.startswith("%") else self.define(f"arith.constant {text} : index")

    def cast(self, name: str, old: str, new: str) -> str:
        return name if old == new else self.define(f"tensor.cast {name} : {old} to {new}")

    def call(self, callee: str, operands: Sequence[Node], result: Node, attributes: str) -> str:
        names = ", ".join(self.names[operand] for operand in operands)
        return self.define(
            f"{callee} {names}{attributes} : ({_types(operands)}) -> {_type(result)}"
        )

    def emit_elementwise(self, node: Node) -> str:
        operands = list(node.operands)
        is_full = [are_equal(operand.shape, node.shape) for operand in operands]
        if all(is_full):
            return self.call(f"cwise.{node.attribute}", operands, node, "")
        mode = ""
        if len(operands) == 2 and any(is_full):
            # Unlike NumPy's rule, this mode tells the compiler that no `?` stretches.
            side = is_full.index(False)
            small = operands[side]
            if not all(extent.is_static for extent in small.shape):
                lead = len(node.shape) - len(small.shape)
                units = tuple(axis for axis, extent in enumerate(small.shape) if extent.is_unit)
                axes = [lead + axis for axis in range(len(small.shape)) if axis not in units]
                mode = f" {{mode = #cwise.dims<{axes}>}}"
                operands[side] = Squeeze(units).read(small)
                self.add(operands[side : side + 1] if units else [])
        return self.call(f"cwise.broadcast_{node.attribute}", operands, node, mode)

    def emit_reduce(self, node: Node) -> str:
        combiner, axes = node.attribute
        listed = f": {', '.join(map(str, axes))}" if axes else ""
        attributes = f" {{axes = array<i64{listed}>}}"
        return self.call(f"cwise.reduce_{combiner}", node.operands, node, attributes)

    def emit_input(self, node: Node) -> str:
        return self.find(self, node)

    def emit_scalar(self, node: Node) -> str:
        return self.define(f"tensor.from_elements {self.find(self, node)} : {_type(node)}")

    def emit_extent(self, node: Node) -> str:
        if node.attribute.is_static:
            return self.define(f"cwise.constant dense<{node.attribute.size}> : {_type(node)}")
        size = self.define(f"arith.index_cast {self.index(node.attribute)} : index to i64")
        return self.define(f"tensor.from_elements {size} : {_type(node)}")

    def emit_constant(self, node: Node) -> str:
        return self.define(f"cwise.constant dense<{_literal(node.attribute)}> : {_type(node)}")

    def emit_empty(self, node: Node) -> str:
        dynamic = ", ".join(self.index(extent) for extent in node.shape if not extent.is_static)
        return self.define(f"tensor.empty({dynamic}) : {_type(node)}")

    def emit_alias(self, node: Node) -> str:
        return self.names[node.operands[0]]

    def emit_squeeze(self, node: Node) -> str:
        (source,) = node.operands
        return self.define(
            f"tensor.collapse_shape {self.names[source]} "
            f"{_group_axes(len(source.shape), node.attribute)} : {_type(source)} into {_type(node)}"
        )

    def emit_unsqueeze(self, node: Node) -> str:
        (source,) = node.operands
        return self.define(
            f"tensor.expand_shape {self.names[source]} "
            f"{_group_axes(len(node.shape), node.attribute)} "
            f"output_shape {self.indices(node.shape)} : {_type(source)} into {_type(node)}"
        )

    def emit_transpose(self, node: Node) -> str:
        (source,) = node.operands
        return self.define(
            f"linalg.transpose ins({self.names[source]} : {_type(source)}) "
            f"outs({self.emit_empty(node)} : {_type(node)}) permutation = {list(node.attribute)}"
        )

    def window(self, view: Slice) -> str:
        return " ".join(map(self.indices, (view.offsets, view.shape, view.steps)))

    def emit_slice(self, node: Node) -> str:
        (source,) = node.operands
        if _is_statically_empty(source):
            return self.emit_empty(node)
        return self.define(
            f"tensor.extract_slice {self.names[source]}{self.window(node.attribute)} "
            f": {_type(source)} to {_type(node)}"
        )

    def emit_insert(self, node: Node) -> str:
        part, whole = node.operands
        if _is_statically_empty(whole):
            return self.names[whole]
        return self.define(
            f"tensor.insert_slice {self.names[part]} into {self.names[whole]}"
            f"{self.window(node.attribute)} : {_type(part)} into {_type(whole)}"
        )

    def emit_join(self, node: Node) -> str:
        (source,) = node.operands
        joined = _joined_type(source, node.attribute)
        groups = list(map(list, node.attribute))
        text = (
            f"tensor.collapse_shape {self.names[source]} {groups} : {_type(source)} into {joined}"
        )
        return self.cast(self.define(text), joined, _type(node))

    def emit_split(self, node: Node) -> str:
        (source,) = node.operands
        joined = _joined_type(node, node.attribute)
        return self.define(
            f"tensor.expand_shape {self.cast(self.names[source], _type(source), joined)} "
            f"{list(map(list, node.attribute))} output_shape {self.indices(node.shape)} "
            f": {joined} into {_type(node)}"
        )

    def emit_concat(self, node: Node) -> str:
        return self.call(f"tensor.concat dim({node.attribute})", node.operands, node, "")

    def emit_iota(self, node: Node) -> str:
        like = self.emit_empty(node)
        return self.define(f"cwise.iota {like} {{axis = {node.attribute}}} : {_type(node)}")

    def emit_roll(self, node: Node) -> str:
        axis, shift = node.attribute
        return self.define(
            f"cwise.roll {self.names[node.operands[0]]} by {self.index_value(shift)} "
            f"{{axis = {axis}}} : {_type(node)}"
        )

    def emit_pad(self, node: Node) -> str:
        (source,) = node.operands
        axis, boundary, *counts = node.attribute
        widths = ", ".join(map(self.index_value, counts))
        return self.define(
            f"cwise.pad {boundary} {self.names[source]} by {widths} "
            f"{{axis = {axis}}} : {_type(source)} to {_type(node)}"
        )

    def emit_fill_around(self, node: Node) -> str:
        source, value = node.operands
        lows, highs = map(self.indices, zip(*node.attribute, strict=True))
        scalar = self.define(f"tensor.extract {self.names[value]}[] : {_type(value)}")
        position = ", ".join(f"%i{axis}: index" for axis in range(len(node.shape)))
        unknown = _tensor([None] * len(node.shape), node.dtype)
        inner = self.cast(self.names[source], _type(source), unknown)
        padded = self.define(
            f"tensor.pad {inner} low{lows} high{highs} "
            f"{{ ^bb0({position}): tensor.yield {scalar} : {_element_type(node.dtype)} }} "
            f": {unknown} to {unknown}"
        )
        return self.cast(padded, unknown, _type(node))

    def index_by(self, op: str, node: Node, axis: int, updates: Sequence[Node]) -> str:
        source, *indices = (
            self.names[x] for x in node.operands[: len(node.operands) - len(updates)]
        )
        rest = "".join(f", {self.names[x]}" for x in updates)
        return self.define(
            f"cwise.{op} {source}[{', '.join(indices)}]{rest} {{axis = {axis}}} "
            f": ({_types(node.operands)}) -> {_type(node)}"
        )

    def emit_gather(self, node: Node) -> str:
        return self.index_by("gather", node, node.attribute, [])

    def emit_scatter(self, node: Node) -> str:
        op, axis = node.attribute
        return self.index_by(op, node, axis, node.operands[-1:])

    def emit_scan(self, node: Node) -> str:
        combiner, axis = node.attribute
        return self.call(f"cwise.scan_{combiner}", node.operands, node, f" {{axis = {axis}}}")

    def emit_position(self, node: Node) -> str:
        extremum, axis = node.attribute
        return self.call(f"cwise.reduce_arg{extremum}", node.operands, node, f" {{axis = {axis}}}")

    def emit_compress(self, node: Node) -> str:
        raise extents.refuse_mask()

    def emit_vjp(self, node: Node) -> str:
        """Defines the function and declares its derivative, which the compiler fills in."""
        primal: graph.Function = node.attribute
        count = len(primal.parameters)
        indices: list[context.Value] = []

        def pass_in(_: _Function, index: context.Value) -> str:
            indices.append(index)
            return f"%arg{count + len(indices) - 1}"

        callee = _Function(self.module, pass_in)
        callee.names.update({x: f"%arg{place}" for place, x in enumerate(primal.parameters)})
        callee.add(primal.body)
        name = f"@f{len(self.module)}"
        types = [*map(_type, primal.parameters), *["index"] * len(indices)]
        parameters = (f"%arg{place}: {type}" for place, type in enumerate(types))
        gradients = [x for x in primal.parameters if graph.is_inexact(x.dtype)]
        signature = f"({', '.join(types)}, {_types(primal.results)}) -> ({_types(gradients)})"
        self.module.append(
            callee.finish(f"private {name}", parameters, primal.results)
            + [(f"func.func private {name}_vjp{signature}", None)]
        )
        operands = [self.names[operand] for operand in node.operands]
        operands[count:count] = map(self.index, indices)
        return self.define(f"call {name}_vjp({', '.join(operands)}) : {signature}", len(gradients))

    def emit_gradient(self, node: Node) -> str:
        return f"{self.names[node.operands[0]]}#{node.attribute}"


class Module(NamedTuple):
    text: str
    # What to pass to its `main`.
    inputs: list[context.Value]
    # For each line of the text, the user's line that it comes from, if any.
    locations: tuple[Any, ...]


def print_module(
    results: Sequence[Node], arguments: Sequence[Node], is_contiguous: bool = False
) -> Module:
    """`arguments` are the array arguments. `is_contiguous` says that all tensors will be so."""
    axes = {e.value: (node, axis) for node in arguments for axis, e in enumerate(node.shape)}
    types: dict[context.Value, str] = {}

    def find(main: _Function, wanted: Node | context.Value) -> str:
        if isinstance(wanted, Node):
            value = wanted.attribute
            types[value] = _type(wanted) if wanted.op is Op.INPUT else _element_type(wanted.dtype)
        elif wanted in axes:
            node, axis = axes[wanted]
            position = main.define(f"arith.constant {axis} : index")
            return main.define(f"tensor.dim {find(main, node)}, {position} : {_type(node)}")
        else:
            value = wanted
            types[value] = "index"
        return f"%arg{value.serial}"

    module: list[list[Line]] = []
    main = _Function(module, find)
    main.add(graph.collect(results))
    inputs = sorted(types, key=lambda value: value.serial)
    parameters = (f"%arg{value.serial}: {types[value]}" for value in inputs)
    attributes = " attributes {cwise.contiguous}" if is_contiguous else ""
    module.append(main.finish("@main", parameters, results, attributes))
    lines, locations = zip(*(line for function in module for line in function), strict=True)
    return Module("\n".join(lines) + "\n", inputs, locations)
