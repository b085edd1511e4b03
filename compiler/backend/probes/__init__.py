"""Compiles single ops, to check their definitions against LLVM."""
