"""The C++ methods of an op."""

from __future__ import annotations

from collections.abc import Mapping

from attrs import evolve

from odsgen.generator.check.ops.inference import unknown_slots
from odsgen.generator.emit.tablegen import parts
from odsgen.generator.emit.tablegen.constraints import TypeConstraint
from odsgen.generator.emit.tablegen.descriptions import Descriptions
from odsgen.generator.emit.tablegen.spelling import camel, function, indent
from odsgen.generator.model import expressions as ex
from odsgen.generator.model.definitions import Intrinsic, Op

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


class OpMethods:
    """Each writes a method, and gives what the op's record needs to declare it."""

    def __init__(
        self,
        cpp: Descriptions,
        op: Op,
        intrinsic: Intrinsic | None,
        class_name: str,
        info: str,
    ) -> None:
        self._cpp = cpp
        self._op = op
        self._intrinsic = intrinsic
        self._class_name = class_name
        self._info = info
        self._is_guarded = any(effect.guard for effect in op.effects)

    def _method(self, result: str, head: str, *statements: str) -> None:
        self._cpp.dialect.methods.append(
            function(f"{result} {self._class_name}::{head}", *statements)
        )

    def verifier(self) -> None:
        call = f"return ods::verify({self._info}, *this);"
        self._method("::llvm::LogicalResult", "verify()", call)

    def effects_on(self, slot: str | None) -> list[str]:
        """ODS can list them only where none has a condition."""
        listed = () if self._is_guarded else self._op.effects
        names = (_EFFECTS[effect.verb] for effect in listed if effect.on == slot)
        return [f"Mem{name.replace('Allocate', 'Alloc')}" for name in names]

    def effects(self) -> list[str]:
        op = self._op
        if not self._is_guarded:
            general = ", ".join(self.effects_on(None))
            return [f"MemoryEffects<[{general}]>"] if general else []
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
                test = f"ods::mayHold({self._info}, *this, {self._cpp.formula(effect.guard)})"
                code = f"if ({test})\n{indent(code)}"
            statements.append(code)
        listed = (
            "::llvm::SmallVectorImpl<::mlir::MemoryEffects::EffectInstance> &effects"
        )
        self._method("void", f"getEffects({listed})", *statements)
        return ["DeclareOpInterfaceMethods<MemoryEffectsOpInterface>"]

    def branches(self) -> list[str]:
        """MLIR's passes add and drop the operands of a successor, so each must be a free list."""
        op = self._op
        slots = {slot.name: slot for slot in op.operands}
        passed = [[slots[name] for name in s.operands or ()] for s in op.successors]
        free = (
            each.arity == "..." and each.type == ex.ANY_TYPE
            for lists in passed
            for each in lists
        )
        if not passed or any(len(lists) != 1 for lists in passed) or not all(free):
            return []
        if any(successor.arity for successor in op.successors):
            return []
        statements = [
            f"if (index == {at})\n" * (at < len(passed) - 1)
            + "  " * (at < len(passed) - 1)
            + f"return ::mlir::SuccessorOperands(get{camel(parts.op_names(op)[slot.name])}Mutable());"
            for at, (slot,) in enumerate(passed)
        ]
        self._method(
            "::mlir::SuccessorOperands",
            "getSuccessorOperands(unsigned index)",
            *statements,
        )
        return ["DeclareOpInterfaceMethods<BranchOpInterface>"]

    def inference(self, types: Mapping[str, TypeConstraint]) -> list[str]:
        """Where the op infers its results. For fixed types, ODS writes that itself."""
        op, intrinsic = self._op, self._intrinsic
        if not op.results or (intrinsic and intrinsic.raw_is_generic):
            return []
        if all(types[slot.name].is_buildable and not slot.arity for slot in op.results):
            return []
        if not self._always_infers():
            return []
        given = (
            f"ods::attributesOf<{self._class_name}>(context, attributes, properties)"
        )
        self._method(
            "::llvm::LogicalResult",
            f"inferReturnTypes(\n    {_INFERRED})",
            f"return ods::inferResults({self._info}, context, location, operands,\n"
            f"                         {given}, results);",
        )
        return ["DeclareOpInterfaceMethods<InferTypeOpInterface>"]

    def _always_infers(self) -> bool:
        """MLIR's verifier infers too, so that must not need an operand that may be absent."""
        op = self._op
        lowered = op.llvm_table if op.has("Dual") or self._intrinsic else None
        present = [slot.name for slot in op.operands if not slot.arity]
        return not op.uninferred and all(
            {slot.name for slot in op.results}.isdisjoint(unknown_slots(each, present))
            for each in (op, evolve(op, table=lowered or op.table))
        )

    def folder(self) -> str:
        op = self._op
        if not (any(map(op.has, _FOLDING)) or (op.folds and not self._intrinsic)):
            return ""
        call = f"ods::fold({self._info}, *this, adaptor.getOperands(), results)"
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
