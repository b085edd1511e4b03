"""Writes the `llvm` dialect as LLVM IR text, by the `llvm` clauses of its ops."""
