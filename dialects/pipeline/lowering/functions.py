"""Lowers functions, returns and calls, by the conventions that the type converter was given."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import DictionaryAttr, FunctionType, MemRefType
from xdsl.ir import Attribute, Block, Region, SSAValue

from odsgen.dialects.pipeline.lanes import is_gpu
from odsgen.dialects.pipeline.lowering import c_interface
from odsgen.dialects.pipeline.lowering.boundary import Boundary
from odsgen.dialects.pipeline.lowering.conventions import BarePointers
from odsgen.dialects.pipeline.lowering.widening import widening
from odsgen.generated import func, llvm
from odsgen.generator.runtime import casts, symbols
from odsgen.generator.runtime.conversion import Converting
from odsgen.generator.runtime.diagnostics import Error, Note, error
from odsgen.generator.runtime.locations import place_of
from odsgen.generator.runtime.names import field_name
from odsgen.generator.runtime.type_converter import TypeConverter
from odsgen.generator.runtime.walk import replace_uses

BARE, _LINKAGE = "llvm.bareptr", "llvm.linkage"


def boundary_of(function: func.FuncOp, converter: TypeConverter) -> Boundary:
    memrefs = BarePointers() if BARE in function.attributes else None
    return Boundary(_type(function), converter, memrefs)


def _type(function: func.FuncOp) -> FunctionType:
    assert isinstance(function.function_type, FunctionType)
    return function.function_type


def _boundary(function: Any, rewriter: Converting) -> Boundary:
    """Of a function, which may be lowered already."""
    key = "boundary", function
    if key not in rewriter.shared:
        rewriter.shared[key] = boundary_of(function, rewriter.converter)
    found: Boundary = rewriter.shared[key]
    return found


def function(op: func.FuncOp, rewriter: Converting) -> list[SSAValue]:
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
    made.linkage = _linkage(op, is_defined)
    made.sym_visibility, made.no_inline = op.sym_visibility, op.no_inline
    for name, attribute in op.attributes.items():
        if name in made._definition.properties:
            setattr(made, field_name(name), attribute)
        elif name not in (BARE, _LINKAGE):
            made.attributes[name] = attribute
    rewriter.shared["boundary", made] = boundary
    if wants_c:
        c_side = c_interface.c_boundary(_type(op), rewriter.converter)
        wrapper = _declare(op, c_name, c_side, has_body, rewriter)
        if has_body:
            _forward(wrapper, c_side, made, boundary, rewriter)
        else:
            _forward(made, boundary, wrapper, c_side, rewriter)
    if has_body:
        _move_body(op.body, made, boundary, rewriter)
    rewriter.move_to(op)
    return []


def _linkage(op: func.FuncOp, is_defined: bool) -> Any:
    is_local = is_defined and op.sym_visibility == "private"
    return op.attributes.get(_LINKAGE, "internal" if is_local else "external")


def _declare(
    op: func.FuncOp,
    name: str,
    boundary: Boundary,
    is_defined: bool,
    rewriter: Converting,
) -> llvm.FuncOp:
    target = rewriter.converter.target
    is_own = name == op.sym_name
    is_seen = not is_own or op.sym_visibility != "private"
    parameters: list[dict[str, Attribute]] = [{} for _ in boundary.extra]
    for at, (type, group) in enumerate(
        zip(boundary.inputs, boundary.carriers, strict=True)
    ):
        said = _said(op.arg_attrs, at) if is_own else {}
        if not is_defined:
            said = widening(type, target, said, is_result=False) | said
        parameters += _spread(said, type, group)
    result: dict[str, Attribute] = {}
    if boundary.returned == [boundary.result]:
        said = _said(op.res_attrs, 0) if is_own else {}
        if is_defined and is_seen:
            said = widening(boundary.outputs[0], target, said, is_result=True) | said
        (result,) = _spread(said, boundary.outputs[0], boundary.returned)
    return rewriter.build(
        llvm.FuncOp,
        sym_name=name,
        function_type=boundary.llvm_type,
        arg_attrs=list(map(DictionaryAttr, parameters)) if any(parameters) else None,
        res_attrs=[DictionaryAttr(result)] if result else None,
        # Else LLVM may move a call of it across control flow that differs by lane.
        convergent=is_gpu(target),
        body=Region(),
    )


def _said(dictionaries: Sequence[Any] | None, at: int) -> dict[str, Attribute]:
    return dict(dictionaries[at].data) if dictionaries else {}


def _spread(
    said: dict[str, Attribute], type: Attribute, carriers: Sequence[Attribute]
) -> list[dict[str, Attribute]]:
    """What is said of a memref is said of its last pointer.

    A descriptor's two pointers may be equal, and only the aligned one is read through.
    """
    if not isinstance(type, MemRefType):
        return [said]
    pointers = [
        at for at, each in enumerate(carriers) if isinstance(each, llvm.PtrType)
    ]
    return [said if [at] == pointers[-1:] else {} for at in range(len(carriers))]


def _enter(made: llvm.FuncOp, boundary: Boundary, rewriter: Converting) -> Block:
    entry = Block(arg_types=boundary.llvm_type.inputs)
    made.body.add_block(entry)
    rewriter.move_to(entry)
    return entry


def _forward(
    caller: llvm.FuncOp,
    own: Boundary,
    callee: llvm.FuncOp,
    theirs: Boundary,
    rewriter: Converting,
) -> None:
    entry = _enter(caller, own, rewriter)
    results = theirs.call(callee.sym_name, own.arguments(entry, rewriter), rewriter)
    own.give(results, entry, rewriter)


def _move_body(
    body: Region, made: llvm.FuncOp, boundary: Boundary, rewriter: Converting
) -> None:
    old, entry = body.blocks[0], _enter(made, boundary, rewriter)
    values = boundary.arguments(entry, rewriter)
    for argument, value in zip(old.args, values, strict=True):
        value._name = value._name or argument._name
        replace_uses(argument, rewriter.cast(value, argument.type))
    for inner in list(old.ops):
        entry.add_op(old.detach_op(inner))
    body.detach_block(old)
    for block in body.blocks:
        rewriter.lower_arguments(block)
    body.move_blocks(made.body)


def return_(op: func.ReturnOp, rewriter: Converting) -> list[SSAValue]:
    owner: Any = op.parent_op()
    _boundary(owner, rewriter).give(op.operands_, owner.body.first_block, rewriter)
    return []


def call(op: Any, rewriter: Converting) -> Sequence[SSAValue]:
    callee = op.callee
    if not isinstance(callee, str):
        boundary = Boundary(callee.type, rewriter.converter)
        return boundary.call(rewriter.lowered(callee), op.callee_operands, rewriter)
    function = symbols.lookup(op, callee)
    try:
        boundary = _boundary(function, rewriter)
    except Error:
        # The fault is the callee's, and is reported there.
        return rewriter.insert(casts.new_cast([], op.result_types)).results
    return boundary.call(callee, op.operands, rewriter, op.no_inline)


def constant(op: func.ConstantOp, rewriter: Converting) -> SSAValue:
    function = symbols.lookup(op, op.value)
    assert isinstance(op.result.type, FunctionType)
    indirect = Boundary(op.result.type, rewriter.converter)
    if _boundary(function, rewriter).llvm_type != indirect.llvm_type:
        raise error(
            f"@{op.value} has `{BARE}`, which a call through a value would not know",
            place_of(op),
            Note("`--calling-convention bare-ptr` gives every function bare pointers"),
        )
    return rewriter.value(llvm.MlirAddressofOp, op.value, result=llvm.PtrType())
