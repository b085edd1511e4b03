"""`--emit header`: the C declarations of what a module offers."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence, Set
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from xdsl.dialects.builtin import (
    FunctionType,
    IntegerType,
    MemRefType,
    Signedness,
    UnrankedMemRefType,
)
from xdsl.ir import Attribute, Operation, SSAValue

from odsgen.compiler.backend.header.c_names import (
    is_parameter_name,
    require_symbol_name,
)
from odsgen.compiler.backend.header.c_types import CTypes, NotInC, declarator
from odsgen.compiler.backend.llvm_ir.writer import top_level_ops
from odsgen.compiler.ir.argument_effects import written_arguments
from odsgen.compiler.lowering import c_interface
from odsgen.compiler.lowering.conventions import BarePointers
from odsgen.compiler.lowering.functions import boundary_of
from odsgen.compiler.lowering.widening import (
    EXTENSIONS,
    MOVING,
    UNSIGNED,
    attributes_at,
    extension,
)
from odsgen.compiler.passes.bufferization.marks import tensor_positions
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.compiler.passes.input_checks import check_input
from odsgen.compiler.passes.pipelines import lower_dialects
from odsgen.compiler.program import Program
from odsgen.generated import func, llvm, memref
from odsgen.generator.runtime.rewriting.type_converter import TypeConverter
from odsgen.generator.runtime.support.environment import SYMBOLS, using
from odsgen.generator.runtime.types import type_functions as types

_RISKY_PAIR = re.compile(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)")
_UNLINKED = (
    llvm.Linkage.internal,
    llvm.Linkage.private,
    llvm.Linkage.available_externally,
)


class _Function(NamedTuple):
    """What lowering takes from a function, kept beside it."""

    op: Any
    is_defined: bool
    names: Sequence[str]
    written: frozenset[int]

    @property
    def is_offered(self) -> bool:
        return self.is_defined and self.op.sym_visibility != "private"


class _Prototype(NamedTuple):
    symbol: str
    type: str
    """In MLIR's spelling."""
    is_defined: bool
    declarator: str
    parameters: list[str]


class _Variable(NamedTuple):
    declarator: str
    shape: Sequence[int]
    is_constant: bool


class _Undeclared(NamedTuple):
    name: str
    reason: str


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["comment"] = _comment
    return environment.get_template("header.h.jinja")


def header(module: Operation, env: PassEnvironment) -> str:
    """Lowers the module in place, for a module that does not compile has no header."""
    check_input(module, env)
    lower_dialects(module, env)
    ops = list(top_level_ops(module))
    writes: dict[SSAValue, bool] = {}
    with using(SYMBOLS, {}):
        functions: dict[Operation, _Function] = {
            op: _function(op, writes)
            for op in ops
            if isinstance(op, func.FuncOp | llvm.FuncOp)
        }
    triple = Program(module, env).machine.triple
    linked = {
        op.sym_name
        for op in top_level_ops(module)
        if isinstance(op, llvm.FuncOp) and op.linkage not in _UNLINKED
    }
    writer = _Writer(env.converter, linked)
    declarations: list[_Prototype | _Variable | _Undeclared] = []
    for op in ops:
        if op in functions:
            declarations += writer.function(functions[op])
        elif isinstance(op, memref.GlobalOp):
            declarations += writer.variable(op)
    return _template().render(
        triple=triple, typedefs=writer.types.typedefs, declarations=declarations
    )


def _function(op: Any, writes: dict[SSAValue, bool]) -> _Function:
    entry = op.body.first_block
    if entry is None:
        names = [f"arg{at}" for at in range(len(op.function_type.inputs))]
        return _Function(op, False, names, frozenset())
    names = [argument.name_hint or f"arg{argument.index}" for argument in entry.args]
    written = written_arguments(op, writes) - tensor_positions(op.arg_attrs)
    return _Function(op, True, names, written)


def _comment(text: str) -> str:
    """With no end or start of a comment within it, no trigraph, and no character that hides text."""
    plain = "".join(each if each.isprintable() else " " for each in text)
    return _RISKY_PAIR.sub(" ", plain)


def _declarators(parameters: Sequence[tuple[str, str]]) -> list[str]:
    names = [each for _, each in parameters]
    return [
        declarator(
            type, each if is_parameter_name(each) and names.count(each) == 1 else ""
        )
        for type, each in parameters
    ]


class _Writer:
    def __init__(self, converter: TypeConverter, linked: Set[str]) -> None:
        self._converter = converter
        self._linked = linked
        self.types = CTypes(converter)

    def function(self, function: _Function) -> Iterator[_Prototype | _Undeclared]:
        op, ways = function.op, []
        is_func = isinstance(op, func.FuncOp)
        if function.is_offered and op.sym_name in self._linked:
            ways.append((op.sym_name, self._direct if is_func else self._in_llvm_types))
        if is_func and c_interface.WANTED in op.attributes:
            ways.append((c_interface.symbol(op.sym_name), self._through_pointers))
        for name, spell in ways:
            try:
                require_symbol_name(name)
                result, parameters = spell(function)
                yield _Prototype(
                    op.sym_name,
                    str(op.function_type),
                    function.is_defined,
                    declarator(result, name),
                    _declarators(parameters),
                )
            except NotInC as fault:
                yield _Undeclared(name, str(fault))

    def _in_llvm_types(self, function: _Function) -> tuple[str, list[tuple[str, str]]]:
        type = function.op.function_type
        if type.is_variadic or function.op.CConv is not llvm.Convention.ccc:
            raise NotInC("it is variadic, or has a calling convention of its own")
        inputs, (output,) = self._as_in_c(function.op, type.inputs, [type.result])
        result = "void" if output == llvm.VoidType() else self.types.value(output)
        return result, list(
            zip(map(self.types.value, inputs), function.names, strict=True)
        )

    def _as_in_c(
        self,
        op: Any,
        inputs: Sequence[Attribute],
        outputs: Sequence[Attribute],
        moving: Set[str] = MOVING,
    ) -> tuple[list[Attribute], list[Attribute]]:
        """C goes by the types alone, so they must say what the attributes do."""

        def each(listed: Any, values: Sequence[Attribute]) -> Iterator[Attribute]:
            for at, type in enumerate(values):
                said = attributes_at(listed, at).keys()
                if said & EXTENSIONS and getattr(type, "bitwidth", 0) in (8, 16):
                    sign = (
                        Signedness.UNSIGNED if UNSIGNED in said else Signedness.SIGNED
                    )
                    type = IntegerType(types.bits(type), sign)
                own = extension(type, self._converter.target, is_result=False)
                if found := said & (moving | (EXTENSIONS - {own} if own else set())):
                    raise NotInC(
                        f"C has no type that is passed as {type} is with {min(found)}"
                    )
                yield type

        return list(each(op.arg_attrs, inputs)), list(each(op.res_attrs, outputs))

    def _direct(self, function: _Function) -> tuple[str, list[tuple[str, str]]]:
        boundary = boundary_of(function.op, self._converter)
        inputs, outputs = self._as_in_c(function.op, boundary.inputs, boundary.outputs)
        if isinstance(boundary.result, llvm.StructType):
            has_wrapper = c_interface.WANTED in function.op.attributes
            hint = (
                "" if has_wrapper else f"; give it the attribute {c_interface.WANTED}"
            )
            raise NotInC(f"LLVM does not return a struct as C does{hint}")
        parameters = []
        for at, (type, name) in enumerate(zip(inputs, function.names, strict=True)):
            if isinstance(type, UnrankedMemRefType):
                parameters.append((self.types.index, f"{name}_rank"))
                parameters.append(("void *", f"{name}_descriptor"))
                continue
            if not isinstance(type, MemRefType):
                parameters.append((self.types.value(type), name))
                continue
            pointer = self.types.pointer_to_elements(type, at not in function.written)
            if isinstance(boundary.memrefs, BarePointers):
                parameters.append((pointer, name))
                continue
            dimensions = range(types.rank(type))
            numbers = [f"{part}{n}" for part in ("size", "stride") for n in dimensions]
            parameters += [
                (pointer, f"{name}_{each}") for each in ("allocated", "aligned")
            ]
            parameters += [
                (self.types.index, f"{name}_{each}") for each in ("offset", *numbers)
            ]
        if not outputs:
            return "void", parameters
        (output,) = outputs
        is_memref = isinstance(output, MemRefType)
        spell = self.types.pointer_to_elements if is_memref else self.types.value
        return spell(output), parameters

    def _through_pointers(
        self, function: _Function
    ) -> tuple[str, list[tuple[str, str]]]:
        type: FunctionType = function.op.function_type
        # The wrapper takes each argument in the plain way.
        inputs, outputs = self._as_in_c(
            function.op, type.inputs.data, type.outputs.data, set()
        )
        parameters = [
            (self._by_pointer(each), name)
            for each, name in zip(inputs, function.names, strict=True)
        ]
        results = list(map(self.types.value, outputs))
        if not c_interface.c_boundary(type, self._converter).extra:
            return next(iter(results), "void"), parameters
        if len(results) > 1:
            members = [declarator(each, f"r{at}") for at, each in enumerate(results)]
            results = [
                self.types.struct(f"odsgen_{function.op.sym_name}_results", members)
            ]
        return "void", [(f"{results[0]} *", "result"), *parameters]

    def _by_pointer(self, type: Attribute) -> str:
        spelled = self.types.value(type)
        is_memref = isinstance(type, MemRefType | UnrankedMemRefType)
        return f"{spelled} *" if is_memref else spelled

    def variable(self, op: memref.GlobalOp) -> Iterator[_Variable | _Undeclared]:
        if op.sym_visibility == "private" or op.initial_value is None:
            return
        try:
            require_symbol_name(op.sym_name)
            element = self.types.stored(types.elem(op.type))
        except NotInC as fault:
            yield _Undeclared(op.sym_name, str(fault))
            return
        yield _Variable(
            declarator(element, op.sym_name), types.shape(op.type), op.constant
        )
