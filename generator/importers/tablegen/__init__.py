"""Turns a dialect in MLIR's TableGen into `.ods`, from what `llvm-tblgen` dumps."""
