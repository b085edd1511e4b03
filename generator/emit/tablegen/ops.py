"""An op as an ODS record, with the C++ methods that the record declares."""

from __future__ import annotations

from attrs import evolve

from odsgen.generator.check.inference import unknown_slots
from odsgen.generator.emit.tablegen import parts, supplied
from odsgen.generator.emit.tablegen.constraints import attr_constraint, slot_constraint
from odsgen.generator.emit.tablegen.descriptions import Descriptions
from odsgen.generator.emit.tablegen.directives import NoFormat
from odsgen.generator.emit.tablegen.op_formats import OpFormat
from odsgen.generator.emit.tablegen.spelling import (
    camel,
    dag,
    documented,
    function,
    indent,
    record,
    summary,
    td_string,
)
from odsgen.generator.emit.tablegen.traits import marker
from odsgen.generator.model.definitions import Effect, Intrinsic, Op, Slot

_SAME_IN_ODS = (
    *("Pure", "NoMemoryEffect", "RecursiveMemoryEffects", "AlwaysSpeculatable"),
    *("Commutative", "ConstantLike", "Elementwise", "Terminator", "NoTerminator"),
    *("SingleBlock", "IsolatedFromAbove", "Symbol", "SymbolTable"),
    *("SameVariadicOperandSize", "SameVariadicResultSize"),
)
_EFFECTS = {
    "reads": "Read",
    "writes": "Write",
    "allocates": "Allocate",
    "frees": "Free",
}
_FOLDING = ("ConstantLike", "Idempotent", "Involution")
_INFERRED = """::mlir::MLIRContext *context, std::optional<::mlir::Location> location,
    ::mlir::ValueRange operands, ::mlir::DictionaryAttr attributes,
    ::mlir::OpaqueProperties properties, ::mlir::RegionRange,
    ::llvm::SmallVectorImpl<::mlir::Type> &results"""


def _effect(effect: Effect) -> str:
    return f"Mem{_EFFECTS[effect.verb].replace('Allocate', 'Alloc')}"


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
            for slot in (*op.operands, *op.results)
        }
        self._attributes = {
            attr.name: attr_constraint(
                dialect, attr, f"{dialect.namespace}::{self.info}.attributes[{at}]"
            )
            for at, attr in enumerate(op.attributes)
            if attr.name not in parts.undeclared(op)
        }
        self._is_guarded = any(effect.guard for effect in op.effects)
        self._traits: list[str] = []

    def write(self, interfaces: list[str]) -> None:
        op = self._op
        self._cpp.place = op.span
        self._warn()
        self._traits = [*self._plain_traits(), *interfaces]
        self._effects()
        self._branches()
        infers = self._inference()
        self._method(
            "::llvm::LogicalResult",
            "verify()",
            f"return ods::verify({self.info}, *this);",
        )
        fields = {
            **documented(self._doc()),
            "arguments": dag("ins", self._arguments()),
            "results": dag("outs", (self._slot(slot, "Res") for slot in op.results)),
            "regions": dag("region", self._blocks(op.regions, "Region")),
            "successors": dag("successor", self._blocks(op.successors, "Successor")),
            **self._format(infers),
            "hasVerifier": "1",
            "hasFolder": self._folder(),
        }
        mnemonic = td_string(self.name.partition(".")[2])
        base = f"{self._dialect.record_name('Op')}<{mnemonic}, [{', '.join(self._traits)}]>"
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
        if op.has("Convergent"):
            warn("stock MLIR's passes do not know that an op is Convergent", op.span)
        for check in op.target_checks:
            warn(
                f"stock MLIR has no target, so C++ does not check `{check.text}`",
                op.span,
            )

    def _method(self, result: str, head: str, *statements: str) -> None:
        self._dialect.methods.append(
            function(f"{result} {self.class_name}::{head}", *statements)
        )

    def _plain_traits(self) -> list[str]:
        op, found = self._op, []
        for trait in op.traits:
            is_even = trait.name.startswith("SameVariadic")
            slots = op.operands if "Operand" in trait.name else op.results
            if is_even and sum(bool(slot.arity) for slot in slots) < 2:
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
        effects = [
            _effect(e)
            for e in self._op.effects
            if e.on == slot.name and not self._is_guarded
        ]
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

    def _blocks(self, items: tuple, noun: str) -> list[str]:  # type: ignore[type-arg]
        return [
            (f"Variadic{noun}<Any{noun}>" if item.arity == "..." else f"Any{noun}")
            + f":${self._names[item.name]}"
            for item in items
        ]

    def _effects(self) -> None:
        op = self._op
        if not self._is_guarded:
            if general := [_effect(effect) for effect in op.effects if not effect.on]:
                self._traits.append(f"MemoryEffects<[{', '.join(general)}]>")
            return
        self._traits.append("DeclareOpInterfaceMethods<MemoryEffectsOpInterface>")
        places = {slot.name: ("Operand", at) for at, slot in enumerate(op.operands)}
        places |= {slot.name: ("Result", at) for at, slot in enumerate(op.results)}
        statements = []
        for effect in op.effects:
            kind = f"::mlir::MemoryEffects::{_EFFECTS[effect.verb]}::get()"
            code = f"effects.emplace_back({kind});"
            if effect.on:
                noun, at = places[effect.on]
                target = (
                    "&getOperation()->getOpOperand"
                    if noun == "Operand"
                    else "getOperation()->getOpResult"
                )
                code = (
                    f"for (auto [at, count] = getODS{noun}IndexAndLength({at}); count--;)\n"
                    f"  effects.emplace_back({kind}, {target}(at++));"
                )
            if effect.guard:
                test = f"ods::mayHold({self.info}, *this, {self._cpp.formula(effect.guard)})"
                code = f"if ({test})\n{indent(code)}"
            statements.append(code)
        listed = (
            "::llvm::SmallVectorImpl<::mlir::MemoryEffects::EffectInstance> &effects"
        )
        self._method("void", f"getEffects({listed})", *statements)

    def _branches(self) -> None:
        """MLIR's passes add and drop the operands of a successor, so each must be a free list."""
        op = self._op
        slots = {slot.name: slot for slot in op.operands}
        passed = [[slots[name] for name in s.operands or ()] for s in op.successors]
        free = (
            each.arity == "..." and each.type.value == "Any"
            for lists in passed
            for each in lists
        )
        if not passed or any(len(lists) != 1 for lists in passed) or not all(free):
            return
        if any(successor.arity for successor in op.successors):
            return
        self._traits.append("DeclareOpInterfaceMethods<BranchOpInterface>")
        statements = [
            f"if (index == {at})\n" * (at < len(passed) - 1)
            + "  " * (at < len(passed) - 1)
            + f"return ::mlir::SuccessorOperands(get{camel(self._names[slot.name])}Mutable());"
            for at, (slot,) in enumerate(passed)
        ]
        self._method(
            "::mlir::SuccessorOperands",
            "getSuccessorOperands(unsigned index)",
            *statements,
        )

    def _inference(self) -> bool:
        """Whether the op infers its results. For fixed types, ODS writes that itself."""
        op, intrinsic = self._op, self._intrinsic
        if not op.results or (intrinsic and intrinsic.raw_is_generic):
            return False
        if all(
            self._types[slot.name].is_buildable and not slot.arity
            for slot in op.results
        ):
            return False
        if not self._always_infers():
            return False
        self._traits.append("DeclareOpInterfaceMethods<InferTypeOpInterface>")
        given = f"ods::attributesOf<{self.class_name}>(context, attributes, properties)"
        self._method(
            "::llvm::LogicalResult",
            f"inferReturnTypes(\n    {_INFERRED})",
            f"return ods::inferResults({self.info}, context, location, operands,\n"
            f"                         {given}, results);",
        )
        return True

    def _always_infers(self) -> bool:
        """MLIR's verifier infers too, so that must not need an operand that may be absent."""
        op = self._op
        lowered = op.llvm_table if op.has("Dual") or self._intrinsic else None
        present = [slot.name for slot in op.operands if not slot.arity]
        return not op.uninferred and all(
            {slot.name for slot in op.results}.isdisjoint(unknown_slots(each, present))
            for each in (op, evolve(op, table=lowered or op.table))
        )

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
            supplied.declare_syntax(self._dialect, op, self.class_name, str(reason))
            return {"hasCustomAssemblyFormat": "1"}

    def _folder(self) -> str:
        op = self._op
        if not (any(map(op.has, _FOLDING)) or (op.folds and not self._intrinsic)):
            return ""
        call = f"ods::fold({self.info}, *this, adaptor.getOperands(), results)"
        if [slot.arity for slot in op.results] == [""]:
            self._method(
                "::mlir::OpFoldResult",
                "fold(FoldAdaptor adaptor)",
                "::llvm::SmallVector<::mlir::OpFoldResult> results;",
                f"return succeeded({call}) ? results[0] : nullptr;",
            )
        else:
            listed = "::llvm::SmallVectorImpl<::mlir::OpFoldResult> &results"
            self._method(
                "::llvm::LogicalResult",
                f"fold(FoldAdaptor adaptor, {listed})",
                f"return {call};",
            )
        return "1"
