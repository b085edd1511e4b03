"""An op as an ODS record."""

from __future__ import annotations

from collections.abc import Sequence

from odsgen.generator.emit.tablegen import cpp_externs, parts
from odsgen.generator.emit.tablegen.constraints import attr_constraint, slot_constraint
from odsgen.generator.emit.tablegen.descriptions import Descriptions
from odsgen.generator.emit.tablegen.directives import NoFormat
from odsgen.generator.emit.tablegen.op_formats import OpFormat
from odsgen.generator.emit.tablegen.op_methods import OpMethods
from odsgen.generator.emit.tablegen.spelling import (
    dag,
    documented,
    record,
    summary,
    td_string,
)
from odsgen.generator.emit.tablegen.traits import marker
from odsgen.generator.model.definitions import Intrinsic, Op, Region, Slot, Successor

_LET_IT_MOVE = (
    "Pure",
    "NoMemoryEffect",
    "RecursiveMemoryEffects",
    "AlwaysSpeculatable",
)
_SAME_IN_ODS = (
    *_LET_IT_MOVE,
    *("Commutative", "ConstantLike", "Elementwise", "Terminator", "NoTerminator"),
    *("SingleBlock", "IsolatedFromAbove", "Symbol", "SymbolTable"),
    *("SameVariadicOperandSize", "SameVariadicResultSize"),
)


class OpWriter:
    """For a native op, or with `intrinsic` for its raw op."""

    def __init__(
        self, cpp: Descriptions, op: Op, intrinsic: Intrinsic | None = None
    ) -> None:
        self._cpp = cpp
        self._dialect = dialect = cpp.dialect
        self._op = op
        self._intrinsic = intrinsic
        self._names = parts.op_names(op)
        self.class_name = (
            intrinsic.raw if intrinsic and intrinsic.raw else op.ref
        ).name
        self.name = (intrinsic and intrinsic.raw_name) or op.name
        self.info = cpp.raw_op(op, intrinsic) if intrinsic else cpp.op(op)
        self._types = {
            slot.name: slot_constraint(dialect, op, slot, bool(intrinsic))
            for slot in op.slots
        }
        self._attributes = {
            attr.name: attr_constraint(
                dialect, attr, f"{dialect.namespace}::{self.info}.attributes[{at}]"
            )
            for at, attr in enumerate(op.attributes)
            if attr.name not in parts.undeclared(op)
        }
        self._methods = OpMethods(cpp, op, intrinsic, self.class_name, self.info)

    def write(self, interfaces: list[str]) -> None:
        op = self._op
        self._cpp.place = op.span
        self._warn()
        methods = self._methods
        traits = [*self._plain_traits(), *interfaces, *methods.effects()]
        traits += methods.branches()
        inference = methods.inference(self._types)
        methods.verifier()
        fields = {
            **documented(self._doc()),
            "arguments": dag("ins", self._arguments()),
            "results": dag("outs", (self._slot(slot, "Res") for slot in op.results)),
            "regions": dag("region", self._blocks(op.regions, "Region")),
            "successors": dag("successor", self._blocks(op.successors, "Successor")),
            **self._format(bool(inference)),
            "hasVerifier": "1",
            "hasFolder": methods.folder(),
        }
        mnemonic = td_string(self.name.partition(".")[2])
        base = f"{self._dialect.record_name('Op')}<{mnemonic}, [{', '.join(traits + inference)}]>"
        self._dialect.records.append(
            record(self._dialect.record_name(self.class_name), base, fields)
        )

    def _doc(self) -> str:
        op, intrinsic = self._op, self._intrinsic
        if intrinsic:
            return f"`{op.name}` on LLVM's types: a call of `{intrinsic.name}`."
        needs = f"\n\nRequires `{op.requires_text}`." if op.requires_text else ""
        return (op.doc + needs).strip()

    def _warn(self) -> None:
        op, warn = self._op, self._dialect.warn
        for attr in op.attributes:
            if (name := self._names[attr.name]) != attr.name:
                outcome = (
                    f"is called `{name}`"
                    if attr.name in self._attributes
                    else "is a discardable one"
                )
                warn(
                    f"C++ cannot have an attribute called `{attr.name}`, so in the generic form it {outcome}",
                    attr.span,
                )
        for check in op.target_checks:
            warn(
                f"stock MLIR has no target, so C++ does not check `{check.text}`",
                op.span,
            )

    def _plain_traits(self) -> list[str]:
        op, found = self._op, []
        for trait in op.traits:
            is_even = trait.name.startswith("SameVariadic")
            slots = op.operands if "Operand" in trait.name else op.results
            if is_even and sum(bool(slot.arity) for slot in slots) < 2:
                continue
            # MLIR has no such trait. Its passes leave an op of unknown effects in place.
            if op.has("Convergent") and trait.name in _LET_IT_MOVE:
                continue
            if trait.name in _SAME_IN_ODS:
                found.append(trait.name)
            elif trait.name == "ReturnLike" and op.has("Terminator"):
                found += [trait.name] * (not op.results and not op.successors)
            elif trait.ref:
                found.append(marker(self._dialect, trait.ref, "Op"))
        for noun, slots in ("Operand", op.operands), ("Result", op.results):
            if sum(bool(s.arity) for s in slots) > 1 and not op.has(
                f"SameVariadic{noun}Size"
            ):
                found.append(f"AttrSized{noun}Segments")
        return found

    def _slot(self, slot: Slot, wrapper: str) -> str:
        text = self._types[slot.name].text
        if slot.arity:
            text = f"{'Optional' if slot.arity == '?' else 'Variadic'}<{text}>"
        effects = self._methods.effects_on(slot.name)
        if slot.doc or effects:
            listed = f", [{', '.join(effects)}]" * bool(effects)
            text = f"{wrapper}<{text}, {summary(slot.doc)}{listed}>"
        return f"{text}:${self._names[slot.name]}"

    def _arguments(self) -> list[str]:
        op = self._op
        found = [self._slot(slot, "Arg") for slot in op.operands]
        found += [
            f"DenseI32ArrayAttr:${slot.sizes}" for slot in op.operands if slot.sizes
        ]
        for attr in op.attributes:
            if constraint := self._attributes.get(attr.name):
                text = constraint.text
                text = f"Arg<{text}, {summary(attr.doc)}>" if attr.doc else text
                found.append(f"{text}:${self._names[attr.name]}")
        return found

    def _blocks(self, items: Sequence[Region | Successor], noun: str) -> list[str]:
        return [
            (f"Variadic{noun}<Any{noun}>" if item.arity == "..." else f"Any{noun}")
            + f":${self._names[item.name]}"
            for item in items
        ]

    def _format(self, infers: bool) -> dict[str, str]:
        op, intrinsic = self._op, self._intrinsic
        if intrinsic.raw_is_generic if intrinsic else op.format.is_generic:
            return {}
        format = OpFormat(
            self._dialect, op, self.class_name, self.info, self._types, self._attributes
        )
        try:
            return {"assemblyFormat": td_string(format.text(infers))}
        except NoFormat as reason:
            cpp_externs.declare_syntax(self._dialect, op, self.class_name, str(reason))
            return {"hasCustomAssemblyFormat": "1"}
