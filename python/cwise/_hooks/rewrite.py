"""Puts a hook before each instruction that could read an array or run unknown code.

The frame still takes every step itself, so tracebacks, warnings, `super()` and `locals()` are as
they were. An opcode that is not listed here gets a hook too, and so cannot be overlooked.
"""

import inspect
import types
from typing import Any

from bytecode import Bytecode, FreeVar, Instr, Label, TryBegin

from . import listing, sites
from .listing import VERSION, Line

_KNOWN_VERSIONS = ((3, 11), (3, 12), (3, 13))
# A longer function would take seconds to rewrite.
_MAX_BYTES = 200_000

# These move references and control, and look at no object.
_HARMLESS = {
    *("BUILD_CONST_KEY_MAP", "BUILD_LIST", "BUILD_SLICE", "BUILD_STRING", "BUILD_TUPLE"),
    *("CHECK_EXC_MATCH", "COPY", "COPY_FREE_VARS", "DELETE_FAST", "END_FOR", "JUMP_BACKWARD"),
    *("JUMP_BACKWARD_NO_INTERRUPT", "JUMP_FORWARD", "LIST_APPEND", "LIST_TO_TUPLE"),
    *("LOAD_ASSERTION_ERROR", "LOAD_CLOSURE", "LOAD_CONST", "LOAD_DEREF", "LOAD_FAST"),
    *("LOAD_FAST_AND_CLEAR", "LOAD_FAST_CHECK", "LOAD_GLOBAL", "MAKE_CELL", "MAKE_FUNCTION"),
    *("NOP", "POP_EXCEPT", "POP_TOP", "PUSH_EXC_INFO", "PUSH_NULL", "RERAISE", "RESUME"),
    *("RETURN_GENERATOR", "SET_FUNCTION_ATTRIBUTE", "SWAP"),
    # A loop's own hook sees its iterator.
    "FOR_ITER",
}
# The handler of each, and the number of its operands.
_HOOKS = {
    "BINARY_SUBSCR": ("on_get_item", 2),
    "GET_ITER": ("on_use", 1),
    "IS_OP": ("on_identity", 2),
    "JUMP_IF_FALSE_OR_POP": ("on_use", 1),
    "JUMP_IF_TRUE_OR_POP": ("on_use", 1),
    "LIST_EXTEND": ("on_use", 1),
    "DICT_MERGE": ("on_use", 1),
    "STORE_SUBSCR": ("on_set_item", 3),
    "TO_BOOL": ("on_use", 1),
    "UNARY_NOT": ("on_use", 1),
    "UNPACK_EX": ("on_use", 1),
    "UNPACK_SEQUENCE": ("on_use", 1),
}
_RETURNS = ("RETURN_CONST", "RETURN_VALUE")


class _Rewriter:
    def __init__(self, code: types.CodeType, lines: list[Line]) -> None:
        self.code = code
        self.lines = lines
        self.plain_calls = listing.find_plain_calls(lines)
        self.loops = listing.find_loops(lines)
        self.literals = frozenset(id(x) for x in code.co_consts if type(x) in (float, complex))
        # A comprehension stores the NULL of such a variable back.
        self.cleared = [x.main.arg for x in lines if x.main.name == "LOAD_FAST_AND_CLEAR"]
        self.is_generator = bool(code.co_flags & inspect.CO_GENERATOR)

    def ask(self, line: Line, handler: str, count: int, detail: Any = None) -> list[Any]:
        """Replaces the top `count` values by the answer of a new site."""
        number = line.main.lineno if isinstance(line.main.lineno, int) else self.code.co_firstlineno
        location = sites.Location(self.code.co_filename, number)
        site = sites.Site(handler, detail, location, self.literals)
        return [("BUILD_TUPLE", count), ("LOAD_CONST", site), ("SWAP", 2), ("BINARY_SUBSCR",)]

    def hook(self, line: Line, handler: str, count: int, detail: Any = None) -> list[Any]:
        return [*self.ask(line, handler, count, detail), ("UNPACK_SEQUENCE", count)]

    def hook_call(self, place: int, line: Line) -> list[Any]:
        main = line.main
        count = listing.count_call_operands(main) + 1
        handler = "on_call_unpacked" if main.name == "CALL_FUNCTION_EX" else "on_call"
        names = line.instructions[0].arg if line.instructions[0].name == "KW_NAMES" else ()
        before: list[Any] = []
        after: list[Any] = []
        if main.name == "CALL_KW":
            names, count = self.lines[place - 1].main.arg, count - 1
            before, after = [("POP_TOP",)], [("LOAD_CONST", names)]
        if place not in self.plain_calls:
            return [*before, *self.hook(line, handler, count + 1, names), *after]
        if VERSION < (3, 13):
            return self.hook(line, handler, count, names)
        # The NULL lies between the callee and its arguments, and must get below both for a while.
        swap = (
            [("SWAP", count), ("SWAP", count + 1), ("SWAP", count)] if count > 1 else [("SWAP", 2)]
        )
        return [*before, *swap, *self.hook(line, handler, count, names), *swap, *after]

    def hook_step(self, place: int, line: Line) -> list[Any]:
        main = line.main
        name = listing.get_name(main)
        arg: Any = main.arg
        if place and self.lines[place - 1].main.name == "PUSH_EXC_INFO":
            # Not before that instruction, whose handler expects what it pushes.
            caught = self.hook(line, "on_other", 0, "PUSH_EXC_INFO")
            return [*caught, *self.hook_step(0, line)]
        if name in listing.CALLS:
            return self.hook_call(place, line)
        if name in _HOOKS:
            return self.hook(line, *_HOOKS[name])
        if name == "BINARY_OP":
            return self.hook(line, "on_operator", 2, sites.BINARY_OPERATORS[arg])
        if name == "COMPARE_OP":
            return self.hook(line, "on_operator", 2, sites.COMPARISONS[arg])
        if name in sites.UNARY_OPERATORS:
            return self.hook(line, "on_operator", 1, sites.UNARY_OPERATORS[name])
        if name == "LOAD_ATTR":
            return self.hook(line, "on_attribute", 1, arg if isinstance(arg, str) else arg[1])
        if name in ("STORE_ATTR", "STORE_GLOBAL") or (
            name == "STORE_DEREF" and isinstance(arg, FreeVar)
        ):
            return self.hook(line, "on_publish", 1 + (name == "STORE_ATTR"), arg)
        if name in ("STORE_DEREF", "STORE_FAST"):
            is_cleared = name == "STORE_FAST" and arg in self.cleared
            return [] if is_cleared else self.hook(line, "on_binding", 1)
        if name.startswith("POP_JUMP"):
            # From 3.13 on, the operand is a bool already.
            is_test = not name.endswith("NONE") and VERSION < (3, 13)
            return self.hook(line, "on_use", 1) if is_test else []
        if name in _HARMLESS or (name, arg) == ("BUILD_MAP", 0):
            return []
        # A generator returns to code that may not be rewritten.
        if name in _RETURNS and not self.is_generator:
            return []
        return self.hook(line, "on_other", 0, name)

    def hook_loop(self, line: Line, plain: Label) -> list[Line]:
        """Leaves for the loop's plain copy if the observer says so."""
        has_iterator = line.main.name == "FOR_ITER"
        stay = Label()
        test = "POP_JUMP_FORWARD_IF_FALSE" if VERSION == (3, 11) else "POP_JUMP_IF_FALSE"
        steps = [
            *[("COPY", 1)] * has_iterator,
            *self.ask(line, "on_loop", int(has_iterator)),
            (test, stay),
            ("JUMP_BACKWARD", plain),
        ]
        return [_assemble(steps, line, line.labels), _assemble([("NOP",)], line, [stay])]

    def copy_loop(self, first: int, entry: Label) -> list[Line]:
        """The loop as it was written. Wherever it ends, the hooked code goes on."""
        last = self.loops[first]
        body = self.lines[first : last + 1]
        renamed: dict[Any, Label] = {label: Label() for line in body for label in line.labels}
        copies = []
        for line in body:
            instructions = [x.copy() for x in line.instructions]
            main = instructions[-1]
            if main.has_jump() and main.arg in renamed:
                main.arg = renamed[main.arg]
            elif main.has_jump():
                # The copies stand before all hooked code.
                forward = main.name.replace("BACKWARD", "FORWARD")
                main.name = forward.removesuffix("_NO_INTERRUPT")
            copies.append(Line(instructions, [renamed[x] for x in line.labels], line.handler))
        copies[0].labels.append(entry)
        if not body[-1].main.is_final():
            self.lines[last + 1].labels.append(onwards := Label())
            copies.append(_assemble([("JUMP_FORWARD", onwards)], body[-1]))
        return copies

    def hook_parameters(self, line: Line) -> list[Any]:
        """Any of them may be the last reference to an object."""
        code = self.code
        packed = bool(code.co_flags & inspect.CO_VARARGS) + bool(
            code.co_flags & inspect.CO_VARKEYWORDS
        )
        names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + packed]
        loads = [("LOAD_FAST", name) for name in names if name not in code.co_cellvars]
        return [*loads, ("BUILD_TUPLE", len(loads)), *self.ask(line, "on_binding", 1), ("POP_TOP",)]

    def hook_failure(self, lines: list[Line]) -> Line:
        """Tells of an exception that leaves a generator, as later versions do by themselves."""
        catch_all = TryBegin(Label(), push_lasti=True, stack_depth=0)
        for line in lines:
            line.handler = line.handler or catch_all
        steps = [*self.hook(lines[-1], "on_other", 0, "STOPITERATION_ERROR"), ("RERAISE", 1)]
        handler = _assemble(steps, lines[-1], [catch_all.target])
        handler.handler = None
        return handler

    def run(self) -> list[Line]:
        start = 1 + next(i for i, line in enumerate(self.lines) if line.main.name == "RESUME")
        entries = {first: Label() for first in self.loops}
        copies = [line for item in entries.items() for line in self.copy_loop(*item)]
        hooked: list[Line] = []
        for place, line in enumerate(self.lines[start:], start):
            labels = line.labels
            if place in entries:
                hooked += self.hook_loop(line, entries[place])
                labels = []
            steps = self.hook_step(place, line)
            if line.main.name == "FOR_ITER" and place not in entries:
                steps = self.hook(line, "on_use", 1)
            hooked.append(_assemble(steps, line, labels))
            hooked[-1].instructions += line.instructions
        first = self.lines[start]
        opening = [*self.hook_parameters(first), ("JUMP_FORWARD", begin := Label())]
        # These never run. They keep the variables in their order, which `locals()` shows.
        opening += [("DELETE_FAST", name) for name in self.code.co_varnames]
        head = _assemble(opening, first)
        head.handler = self.lines[start - 1].handler
        hooked[0].labels = [begin, *hooked[0].labels]
        body = [head, *copies, *hooked]
        if self.is_generator and VERSION == (3, 11):
            body.append(self.hook_failure(body))
        return [*self.lines[:start], *body]


def _assemble(steps: list[Any], model: Line, labels: Any = ()) -> Line:
    instructions = [Instr(*step, location=model.main.location) for step in steps]
    return Line(instructions, list(labels), model.handler)


def rewrite(code: types.CodeType) -> types.CodeType | None:
    """None for code that runs only as it is."""
    is_async = code.co_flags & (inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR)
    if VERSION not in _KNOWN_VERSIONS or is_async or len(code.co_code) > _MAX_BYTES:
        return None
    bytecode: Bytecode = listing.decode(code)
    lines = listing.read(bytecode)
    # `yield from` depends on the exact order of its instructions.
    if any(line.main.name == "SEND" for line in lines):
        return None
    bytecode[:] = listing.write(_Rewriter(code, lines).run())
    # A hook needs three more slots, and the handlers' depths stay as they were.
    return bytecode.to_code(
        stacksize=code.co_stacksize + max(code.co_nlocals, 3) + 1,
        compute_exception_stack_depths=False,
    )
