"""Writes `.ods` from facts that LLVM holds."""
