"""Derivatives of traced functions. Each is itself a function to trace, so they nest."""

import dataclasses
import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

from . import _core, _tree
from ._arguments import Role
from ._compile import Compiled
from ._direct import tracing
from ._jit import Jitted, jit
from ._numpy.number import is_stand_in
from ._numpy.tracer import Tracer, as_tracer, get_node, get_operand, is_plain_array
from ._numpy.ufuncs import get_kind, promote
from ._trace import context, graph
from ._trace.extents import sizes
from ._trace.graph import Node


def _is_numeric(value: Any) -> bool:
    return is_stand_in(value) or is_plain_array(value) or type(value) in graph.NUMBERS


def _is_float(value: Any) -> bool:
    """A complex number counts, here and in all that follows."""
    return _is_numeric(value) and graph.is_inexact(promote(get_operand(value)))


def make_variables(tree: Any, variables: list[Node]) -> Any:
    """Replaces each float by a new variable, which it appends to `variables`."""

    def make(value: Any) -> Tracer:
        is_number = get_kind(get_operand(value)) is float
        variables.append(graph.alias(get_node(value), is_weak=is_number))
        context.current().variables.add(variables[-1])
        return Tracer(variables[-1], is_number or as_tracer(value).is_scalar)

    return _tree.map_leaves(make, tree, _is_float)


def _call_on_copies(function: Jitted[..., Any], args: Any, kwargs: Any) -> Any:
    """A derivative leaves its arguments as they are."""
    copies: list[tuple[Tracer, Node]] = []

    def make_copy(array: Tracer) -> Tracer:
        copy = array.__copy__()
        copies.append((copy, copy.storage.node))
        return copy

    args, kwargs = _tree.map_leaves(
        make_copy, (args, kwargs), lambda x: type(x) is Tracer and not x.is_scalar
    )
    result = function._invoke(args, kwargs)
    if any(copy.storage.node is not node for copy, node in copies):
        arguments = [node.attribute for node in context.current().arguments]
        for place, argument in enumerate(arguments):
            if context.decide(context.compute(_core.may_overlap, argument, *arguments[:place])):
                raise context.unsupported(
                    "the derivative of a write to arguments that share memory"
                )
    return result


def pull_back(results: Sequence[Any], variables: list[Node], cotangents: Any) -> list[Tracer]:
    nodes = list(map(get_node, results))
    seeds = []
    for node, cotangent in zip(nodes, cotangents, strict=True):
        seeds.append(graph.convert(get_operand(cotangent), node.dtype))
        if sizes(seeds[-1].shape) != sizes(node.shape):
            raise ValueError(
                f"a cotangent has shape {sizes(seeds[-1].shape)}, "
                f"but its result has shape {sizes(node.shape)}"
            )
        for own, other in zip(seeds[-1].shape, node.shape, strict=True):
            own.assume_equal(other)
    if not nodes:
        zeros = (graph.stretch(graph.convert(0, x.dtype), x.shape) for x in variables)
        return list(map(Tracer, zeros))
    return list(map(Tracer, graph.pull_back(nodes, variables, seeds)))


class _Vjp:
    def __init__(self, primal: Jitted[..., Any]) -> None:
        functools.update_wrapper(self, primal, updated=())
        self.primal = primal

    def _count_required(self, total: int, kwargs: dict[str, Any]) -> int:
        """The fewest positional arguments with which the function can be called."""
        try:
            parameters = inspect.signature(self.primal).parameters.values()
        except ValueError:
            return total - 1
        if any(p.kind is p.VAR_POSITIONAL for p in parameters):
            return total - 1
        return sum(
            p.kind <= p.POSITIONAL_OR_KEYWORD and p.default is p.empty and p.name not in kwargs
            for p in parameters
        )

    def __call__(self, /, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        # Where the arguments end and the cotangents begin shows only in the number of results.
        count = self._count_required(len(args), kwargs)
        for _ in range(2):
            groups: list[list[Node]] = [[] for _ in args[:count]]
            static = self.primal._options.static_positions
            inputs = [
                x if place in static else make_variables(x, groups[place])
                for place, x in enumerate(args[:count])
            ]
            leaves: list[Any] = []
            _tree.flatten(_call_on_copies(self.primal, inputs, kwargs), leaves, tracing.is_result)
            results = list(filter(_is_float, leaves))
            if count + len(results) == len(args):
                variables = [variable for group in groups for variable in group]
                gradients = iter(pull_back(results, variables, args[count:]))
                varied = (x for x, group in zip(inputs, groups, strict=True) if group)
                return tuple(_replace_floats(x, gradients) for x in varied)
            if len(args) - len(results) < self._count_required(len(results) + 1, kwargs):
                break
            count = len(args) - len(results)
        raise TypeError(
            f"a vjp takes the function's arguments and then {len(results)} cotangent(s), "
            f"one for each float result, but got {len(args)} value(s) in all"
        )


def _replace_floats(tree: Any, gradients: Any) -> Any:
    return _tree.map_leaves(lambda x: next(gradients) if _is_float(x) else None, tree, _is_numeric)


class _Gradient:
    def __init__(
        self, primal: Jitted[..., Any], argnums: Any, has_aux: bool, with_value: bool
    ) -> None:
        functools.update_wrapper(self, primal, updated=())
        self.primal, self.argnums = primal, argnums
        self.has_aux, self.with_value = has_aux, with_value

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        places = self.argnums if isinstance(self.argnums, tuple) else (self.argnums,)
        if not all(-len(args) <= place < len(args) for place in places):
            raise TypeError(f"argnums is {self.argnums}, but {len(args)} arguments are positional")
        if len({place % len(args) for place in places}) < len(places):
            raise ValueError(f"argnums {self.argnums} names an argument twice")
        inputs = list(args)
        variables: list[Node] = []
        for place in places:
            known = len(variables)
            inputs[place] = make_variables(args[place], variables)
            if len(variables) == known:
                raise TypeError(f"argument {place} holds no floats, so it has no gradient")

        returned = _call_on_copies(self.primal, inputs, kwargs)
        value, aux = returned if self.has_aux else (returned, None)
        if not _is_float(value) or get_node(value).shape or get_node(value).is_complex:
            raise TypeError(
                f"a gradient is of one real float scalar, but the function returns {value!r}; "
                "sum it, or use cwise.vjp"
            )
        gradients = iter(pull_back([value], variables, [1]))
        trees = tuple(_replace_floats(inputs[place], gradients) for place in places)
        gradient = trees if isinstance(self.argnums, tuple) else trees[0]
        if self.with_value:
            return returned, gradient
        return (gradient, aux) if self.has_aux else gradient


def _as_jitted(function: Callable[..., Any]) -> Jitted[..., Any]:
    return function if isinstance(function, Jitted) else jit(function)


def vjp(function: Callable[..., Any], /) -> Jitted[..., Any] | Compiled:
    """The vector-Jacobian product.

    It takes the function's arguments and then a cotangent for each float result. It returns a
    tuple with a gradient for each positional float argument, in that argument's shape.
    """
    if isinstance(function, Compiled) and not function._vjp:
        return Compiled(function._source, function._entry, function._target, vjp=True)
    primal = _as_jitted(function)
    options = dataclasses.replace(primal._options, role=Role.DERIVATIVE, has_out=False)
    return primal._derive("vjp", _Vjp(primal), options)


def _differentiate(
    function: Any, argnums: Any, has_aux: bool, with_value: bool
) -> Jitted[..., Any]:
    primal = _as_jitted(function)
    options = (argnums if isinstance(argnums, int) else tuple(argnums), has_aux, with_value)
    return primal._derive(
        options,
        _Gradient(primal, *options),
        dataclasses.replace(primal._options, role=Role.DERIVATIVE),
    )


def grad(
    function: Callable[..., Any], /, argnums: int | Sequence[int] = 0, *, has_aux: bool = False
) -> Jitted[..., Any]:
    """The gradient of a scalar function for the positional arguments `argnums`.

    With `has_aux` the function returns `(value, aux)`, and its gradient `(gradient, aux)`.
    """
    return _differentiate(function, argnums, has_aux, with_value=False)


def value_and_grad(
    function: Callable[..., Any], /, argnums: int | Sequence[int] = 0, *, has_aux: bool = False
) -> Jitted[..., Any]:
    """As `grad`, but returns the function's own result and then the gradient."""
    return _differentiate(function, argnums, has_aux, with_value=True)
