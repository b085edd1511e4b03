"""What ODS passes to the custom directives of an op."""

PARSER = "::mlir::OpAsmParser &parser"
PRINTER = "::mlir::OpAsmPrinter &printer, ::mlir::Operation *"
_OPERAND = "::mlir::OpAsmParser::UnresolvedOperand"
# What ODS passes to a directive, by arity: to its parser, and to its printer.
PASSED = {
    "operand": {
        "": (f"{_OPERAND} &", "::mlir::Value"),
        "?": (f"std::optional<{_OPERAND}> &", "::mlir::Value"),
        "...": (f"::llvm::SmallVectorImpl<{_OPERAND}> &", "::mlir::OperandRange"),
    },
    "type": {
        "": ("::mlir::Type &", "::mlir::Type"),
        "?": ("::mlir::Type &", "::mlir::Type"),
        "...": ("::llvm::SmallVectorImpl<::mlir::Type> &", "::mlir::TypeRange"),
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


class NoFormat(Exception):
    """ODS cannot say it."""
