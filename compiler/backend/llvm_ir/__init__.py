"""Translates the `llvm` dialect to LLVM IR text, as `mlir-translate` does.

It is text because llvmlite's IR builder has neither scalable vectors nor `bf16`. Start at
`writer.py`, which writes one function or global and turns block arguments into phis. For each op,
`instructions.py` evaluates the `llvm` or `intrinsic` clause of its definition, so a new op needs no
code here. The other files spell types, constants and attributes; clauses call them as externs.
Make any change to a module on its ops, before it is written.
"""
