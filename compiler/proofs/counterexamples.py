"""Words a run on numbers in which a rule went wrong."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from xdsl.dialects.builtin import FunctionType
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from odsgen.compiler.modules import to_text
from odsgen.compiler.proofs.findings import Finding
from odsgen.compiler.proofs.paths import Path
from odsgen.compiler.proofs.refinement import Comparison
from odsgen.generator.runtime.attributes import dense
from odsgen.generator.runtime.expressions.functions import join
from odsgen.generator.runtime.ir.xdsl_internals import set_name
from odsgen.generator.runtime.ops.traits import Pure
from odsgen.generator.runtime.semantics.lanes import Lane, lane_types
from odsgen.generator.runtime.support.modules import import_built_in
from odsgen.generator.runtime.types import type_functions as types

_FACTS = {
    "feature": "the target has {}",
    "shared": "the result of {} has another use",
}


def refutation(found: Comparison, path: Path, index_bits: int | None) -> Finding:
    subject = found.subject
    root = subject.root
    lines = [f"types:    ({join(root.operand_types)}) -> ({join(root.result_types)})"]
    if index_bits:
        lines[0] += f", where index has {index_bits} bits"
    inputs = [
        f"%{value.name_hint} = {_value(value.type, lanes)}"
        for value, lanes in found.inputs.items()
    ]
    inputs += [_FACTS[f[0]].format(f[1]) for f in sorted(path.facts) if f[0] in _FACTS]
    inputs += [
        f"the {name.split()[1]} of %{name.split()[0]} is {bits.signed}"
        for name, bits in path.variables.items()
        if name.endswith((" min", " max"))
    ]
    lines.append(f"inputs:   {', '.join(inputs) or 'the constants below'}")
    for label, side, is_undefined in (
        ("before:  ", "old", found.old_is_undefined),
        ("after:   ", "new", found.new_is_undefined),
    ):
        results = [
            _value(type, [getattr(pair, side) for pair in pairs])
            for type, pairs in zip(root.result_types, found.results, strict=True)
        ]
        lines.append(
            f"{label} {'undefined behaviour' if is_undefined.value else ', '.join(results)}"
        )
    new = [op for op in subject.block.ops if op is not root]
    program = [
        _function("before", subject.block, subject.ops, root.results),
        _function("after", subject.block, new, found.values),
    ]
    notes = ("on these inputs", *lines), (
        "this IR shows it",
        *"\n".join(program).splitlines(),
    )
    return Finding(
        "refuted", _summary(found), tuple("\n    ".join(each) for each in notes)
    )


def _summary(found: Comparison) -> str:
    pairs = [p for result in found.results for p in result if not p.old.poison.value]
    if found.new_is_undefined.value:
        return "its replacement has undefined behaviour where the original has none"
    if any(pair.new.poison.value for pair in pairs):
        return "its replacement is poison where the original is not"
    if not all(found.agrees(pair).value for pair in pairs):
        return "its replacement gives another result"
    gained = [f"`{name}`" for name, flag in found.gained.items() if flag.value]
    return f"its replacement may give another result, since it adds {join(gained)}"


def _value(type: Attribute, lanes: Sequence[Lane]) -> str:
    scalars = lane_types(types.elem(type) if types.scalable(type) else type)
    text = ", ".join(map(_lane, scalars, lanes))
    return text if isinstance(type, dense.Scalar) else f"[{text}]"


def _lane(type: Any, lane: Lane) -> str:
    if lane.poison.value:
        return "poison"
    if lane.bits.width == 1:
        return "true" if lane.bits.value else "false"
    if type == types.INDEX:
        return str(lane.bits.signed)
    return repr(dense.number_of(lane.bits.value, type))


def _function(
    name: str, old: Block, ops: Iterable[Operation], results: Sequence[SSAValue]
) -> str:
    """A copy of the ops, less those that were only part of the pattern."""
    func = import_built_in("func")
    block = Block(arg_types=old.arg_types)
    copies: dict[SSAValue, SSAValue] = dict(zip(old.args, block.args, strict=True))
    for argument in old.args:
        set_name(copies[argument], argument.name_hint)
    block.add_ops([op.clone(copies) for op in ops])
    block.add_op(func.ReturnOp([copies[each] for each in results]))
    for op in reversed(list(block.ops)[:-1]):
        is_spent = not any(each.first_use for each in op.results)
        if is_spent and op.has_trait(Pure):
            block.erase_op(op)
    type = FunctionType.from_lists(old.arg_types, [each.type for each in results])
    return to_text(
        func.FuncOp(sym_name=name, function_type=type, body=Region(block))
    ).strip()
