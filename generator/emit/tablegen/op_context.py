"""What the writers of one op's record, format and methods share."""

from __future__ import annotations

from odsgen.generator.emit.tablegen import parts
from odsgen.generator.emit.tablegen.constraints import attr_constraint, slot_constraint
from odsgen.generator.emit.tablegen.descriptions import Descriptions
from odsgen.generator.model.definitions import Intrinsic, Op, Region, Slot, Successor

PARSER = "::mlir::OpAsmParser &parser"
PRINTER = "::mlir::OpAsmPrinter &printer, ::mlir::Operation *"
_OPERAND = "::mlir::OpAsmParser::UnresolvedOperand"
# What ODS passes to a directive, by arity: to its parser, and to its printer.
_PASSED = {
    "operand": {
        "": (f"{_OPERAND} &", "::mlir::Value"),
        "?": (f"std::optional<{_OPERAND}> &", "::mlir::Value"),
        "...": (f"::llvm::SmallVectorImpl<{_OPERAND}> &", "::mlir::OperandRange"),
        "lists": (f"::odsgen::Lists<{_OPERAND}> &", "::mlir::OperandRangeRange"),
    },
    "type": {
        "": ("::mlir::Type &", "::mlir::Type"),
        "?": ("::mlir::Type &", "::mlir::Type"),
        "...": ("::llvm::SmallVectorImpl<::mlir::Type> &", "::mlir::TypeRange"),
        "lists": ("::odsgen::Lists<::mlir::Type> &", "::mlir::TypeRangeRange"),
    },
    "region": {
        "": ("::mlir::Region &", "::mlir::Region &"),
        "?": ("::mlir::Region &", "::mlir::Region &"),
        "...": (
            "::llvm::SmallVectorImpl<std::unique_ptr<::mlir::Region>> &",
            "::llvm::MutableArrayRef<::mlir::Region>",
        ),
    },
    "successor": {
        "": ("::mlir::Block *&", "::mlir::Block *"),
        "?": ("::mlir::Block *&", "::mlir::Block *"),
        "...": ("::llvm::SmallVectorImpl<::mlir::Block *> &", "::mlir::SuccessorRange"),
    },
}


def passed(noun: str, part: Slot | Region | Successor) -> tuple[str, str]:
    return _PASSED[noun]["lists" if getattr(part, "sizes", None) else part.arity]


class NoFormat(Exception):
    """ODS cannot say it."""


class OpContext:
    """Of a native op, or with `intrinsic` of its raw op."""

    def __init__(self, cpp: Descriptions, op: Op, intrinsic: Intrinsic | None) -> None:
        self.cpp = cpp
        self.dialect = dialect = cpp.dialect
        self.op = op
        self.intrinsic = intrinsic
        self.name = (intrinsic and intrinsic.raw_name) or op.name
        self.class_name = ((intrinsic and intrinsic.raw) or op.ref).name
        self.info = cpp.raw_op(op, intrinsic) if intrinsic else cpp.op(op)
        """The C++ for its description."""
        self.names = parts.op_names(op)
        self.slots = {slot.name: slot for slot in op.slots}
        self.regions = {region.name: region for region in op.regions}
        self.types = {
            s.name: slot_constraint(dialect, op, s, bool(intrinsic)) for s in op.slots
        }
        described = f"{dialect.namespace}::{self.info}.attributes"
        self.constraints = {
            attr.name: attr_constraint(dialect, attr, f"{described}[{at}]")
            for at, attr in enumerate(op.attributes)
            if attr.name not in parts.undeclared(op)
        }

    def variable(self, part: str) -> str:
        return f"${self.names[part]}"
