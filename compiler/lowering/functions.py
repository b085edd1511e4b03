"""Lowers functions, returns and calls, by the conventions that the type converter was given."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any, cast

from xdsl.dialects.builtin import ArrayAttr, FunctionType, StringAttr
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from odsgen.compiler.lowering import c_interface
from odsgen.compiler.lowering.boundary import Boundary
from odsgen.compiler.lowering.conventions import BarePointers
from odsgen.compiler.lowering.widening import (
    EXTENSIONS,
    FINAL,
    MOVING,
    Attributes,
    attributes_at,
    dictionaries,
)
from odsgen.compiler.passes.lanes.queries import is_gpu
from odsgen.generated import func, llvm
from odsgen.generator.runtime.ir import casts, symbols
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ir.walk import replace_uses
from odsgen.generator.runtime.ir.xdsl_internals import set_name
from odsgen.generator.runtime.rewriting.conversion import ConversionRewriter
from odsgen.generator.runtime.rewriting.type_converter import TypeConverter
from odsgen.generator.runtime.support.diagnostics import Error, Note, error
from odsgen.generator.runtime.support.python_names import field_name

BARE, _LINKAGE = "llvm.bareptr", "llvm.linkage"


def boundary_of(function: func.FuncOp, converter: TypeConverter) -> Boundary:
    memrefs = BarePointers() if BARE in function.attributes else None
    return Boundary(type_of(function), converter, memrefs)


def type_of(function: func.FuncOp) -> FunctionType:
    assert isinstance(function.function_type, FunctionType)
    return function.function_type


def _boundary(function: func.FuncOp, rewriter: ConversionRewriter) -> Boundary:
    key = "boundary", function
    if key not in rewriter.shared:
        rewriter.shared[key] = boundary_of(function, rewriter.converter)
    found: Boundary = rewriter.shared[key]
    return found


def _original(function: Operation, rewriter: ConversionRewriter) -> func.FuncOp:
    """The `func.func` that a function is, or was lowered from."""
    found: func.FuncOp = rewriter.shared.get(("original", function), function)
    return found


def function(op: func.FuncOp, rewriter: ConversionRewriter) -> list[SSAValue]:
    boundary, has_body = _boundary(op, rewriter), op.body.first_block is not None
    for block in op.body.blocks:
        for argument in block.args:
            rewriter.converter.lowered(argument.type)
    if "CConv" in op.attributes:
        raise error("a func.call cannot know `CConv`; write an llvm.func", place_of(op))
    c_name = c_interface.symbol(op.sym_name)
    wants_c = c_interface.WANTED in op.attributes
    if wants_c and (other := symbols.symbols_in(symbols.table_of(op)).get(c_name)):
        note = Note("it is here", place_of(other))
        raise error(f"its C interface needs the name @{c_name}", place_of(op), note)

    # A declaration with a C interface gets a body, which calls that.
    is_defined = has_body or wants_c
    made = _declare(op, op.sym_name, boundary, is_defined, rewriter)
    is_local = is_defined and op.sym_visibility == "private"
    linkage: Any = op.attributes.get(_LINKAGE, "internal" if is_local else "external")
    made.linkage = linkage
    made.sym_visibility, made.no_inline = op.sym_visibility, op.no_inline
    for name, attribute in op.attributes.items():
        if name in made._definition.properties:
            setattr(made, field_name(name), attribute)
        elif name not in (BARE, _LINKAGE):
            made.attributes[name] = attribute
    rewriter.shared["original", made] = op
    if wants_c:
        c_side = c_interface.c_boundary(type_of(op), rewriter.converter)
        wrapper = _declare(op, c_name, c_side, has_body, rewriter)
        if has_body:
            wrapper.properties |= own_machine(op)
            passing = _passing_if_interposable(op, boundary)
            _forward(wrapper, c_side, made, boundary, rewriter, passing)
        else:
            _forward(made, boundary, wrapper, c_side, rewriter)
    if has_body:
        _move_body(op.body, made, boundary, rewriter)
    rewriter.move_to(op)
    return []


def own_machine(function: Operation) -> Attributes:
    """The CPU and features that it names. A wrapper needs them, to pass vectors as it does."""
    found = {
        name: attribute
        for name in ("target_cpu", "target_features")
        if (attribute := function.get_attr_or_prop(name)) is not None
    }
    listed: Any = function.get_attr_or_prop("passthrough") or ()
    keys = StringAttr("target-cpu"), StringAttr("target-features")
    pairs = [
        each
        for each in listed
        if isinstance(each, ArrayAttr) and each.data[:1] and each.data[0] in keys
    ]
    return found | ({"passthrough": ArrayAttr(pairs)} if pairs else {})


def _declare(
    op: func.FuncOp,
    name: str,
    boundary: Boundary,
    is_defined: bool,
    rewriter: ConversionRewriter,
) -> llvm.FuncOp:
    arguments = [attributes_at(op.arg_attrs, at) for at in range(len(boundary.inputs))]
    result = attributes_at(op.res_attrs, 0)
    if name != op.sym_name:
        arguments = [_only(each, EXTENSIONS) for each in arguments]
        result = _only(result, EXTENSIONS)
    parameters = boundary.parameter_attributes(arguments, not is_defined)
    return rewriter.build(
        llvm.FuncOp,
        sym_name=name,
        function_type=boundary.llvm_type,
        arg_attrs=dictionaries(parameters),
        res_attrs=dictionaries([boundary.result_attributes(result, is_defined)]),
        # Else LLVM may move a call of it across control flow that differs by lane.
        convergent=is_gpu(rewriter.converter.target),
        body=Region(),
        unnamed_addr="named",
    )


def _only(attrs: Attributes, names: Collection[str]) -> Attributes:
    return {name: value for name, value in attrs.items() if name in names}


def _passing(
    op: func.FuncOp | func.CallOp | func.CallIndirectOp, boundary: Boundary
) -> list[Attributes]:
    """How a call, or a function's caller, must pass each parameter for C to find it."""
    given = (attributes_at(op.arg_attrs, at) for at in range(len(boundary.inputs)))
    attrs = [_only(each, EXTENSIONS | MOVING) for each in given]
    return boundary.parameter_attributes(attrs, is_extended=True)


def _passing_if_interposable(
    function: func.FuncOp, boundary: Boundary
) -> list[Attributes]:
    linkage = getattr(function.attributes.get(_LINKAGE), "data", llvm.Linkage.external)
    return [] if linkage in FINAL else _passing(function, boundary)


def _enter(
    made: llvm.FuncOp, boundary: Boundary, rewriter: ConversionRewriter
) -> Block:
    entry = Block(arg_types=boundary.llvm_type.inputs)
    made.body.add_block(entry)
    rewriter.move_to(entry)
    return entry


def _forward(
    caller: llvm.FuncOp,
    own: Boundary,
    callee: llvm.FuncOp,
    theirs: Boundary,
    rewriter: ConversionRewriter,
    attributes: Sequence[Attributes] = (),
) -> None:
    entry = _enter(caller, own, rewriter)
    arguments = own.arguments(entry, rewriter)
    results = theirs.call(callee.sym_name, arguments, rewriter, attributes=attributes)
    own.give(results, entry, rewriter)


def _move_body(
    body: Region, made: llvm.FuncOp, boundary: Boundary, rewriter: ConversionRewriter
) -> None:
    old, entry = body.blocks[0], _enter(made, boundary, rewriter)
    values = boundary.arguments(entry, rewriter)
    for argument, value in zip(old.args, values, strict=True):
        set_name(value, value.name_hint or argument.name_hint)
        replace_uses(argument, rewriter.cast(value, argument.type))
    for inner in list(old.ops):
        entry.add_op(old.detach_op(inner))
    body.detach_block(old)
    for block in body.blocks:
        rewriter.lower_arguments(block)
    body.move_blocks(made.body)


def return_(op: func.ReturnOp, rewriter: ConversionRewriter) -> list[SSAValue]:
    owner = op.parent_op()
    assert owner is not None
    boundary = _boundary(_original(owner, rewriter), rewriter)
    boundary.give(op.operands_, owner.regions[0].blocks[0], rewriter)
    return []


def call(
    op: func.CallOp | func.CallIndirectOp, rewriter: ConversionRewriter
) -> Sequence[SSAValue]:
    callee = op.callee
    if not isinstance(callee, str):
        assert isinstance(callee.type, FunctionType)
        boundary = Boundary(callee.type, rewriter.converter)
        passing = _passing(op, boundary)
        _check_indirect_passing(op, callee.type, passing, rewriter)
        address = rewriter.lowered(callee)
        return boundary.call(address, op.operands[1:], rewriter, attributes=passing)
    function = _original(symbols.lookup(op, callee), rewriter)
    try:
        boundary = _boundary(function, rewriter)
    except Error:
        # The fault is the callee's, and is reported there.
        return rewriter.insert(casts.new_cast([], op.result_types)).results
    passing = _passing_if_interposable(function, boundary)
    no_inline = cast("func.CallOp", op).no_inline
    return boundary.call(callee, op.operands, rewriter, no_inline, passing)


def constant(op: func.ConstantOp, rewriter: ConversionRewriter) -> SSAValue:
    function = _original(symbols.lookup(op, op.value), rewriter)
    assert isinstance(op.result.type, FunctionType)
    indirect = Boundary(op.result.type, rewriter.converter)
    if _boundary(function, rewriter).llvm_type != indirect.llvm_type:
        raise error(
            f"@{op.value} has `{BARE}`, which a call through a value would not know",
            place_of(op),
            Note("`--calling-convention bare-ptr` gives every function bare pointers"),
        )
    _check_indirect_passing(op, op.result.type, _passing(function, indirect), rewriter)
    return rewriter.value(llvm.MlirAddressofOp, op.value, result=llvm.PtrType())


def _check_indirect_passing(
    op: Any, type: Attribute, passing: list[Attributes], rewriter: ConversionRewriter
) -> None:
    """A call through a value may reach any function of its type whose address is taken."""
    is_call = not isinstance(op, func.ConstantOp)
    own = tuple(frozenset(attrs.items()) for attrs in passing)
    rewriter.shared.setdefault(("passing", type, is_call), {}).setdefault(own, op)
    others = rewriter.shared.get(("passing", type, not is_call), {})
    for theirs, other in others.items():
        call, taken = (op, other) if is_call else (other, op)
        given, wanted = (own, theirs) if is_call else (theirs, own)
        for has, needs in zip(given, wanted, strict=True):
            if lacking := [name for name, _ in needs - has]:
                raise error(
                    f"this call may reach @{taken.value}, which takes an argument as"
                    f" `{min(lacking)}`; say so in the call's `arg_attrs`",
                    place_of(call),
                    Note("its address is taken here", place_of(taken)),
                )
