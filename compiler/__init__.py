"""From IR to running code.

In comes a module, as text or as ops, and a target. Out comes IR, LLVM IR, assembly, an
object file or a function that Python can call. Start at `program`, which names the
stages in order; `kernel` is `compile` for Python, which `odsgen.dialects.pipeline`
exports. What an op means and how it lowers is in `defs/`, so the code here asks traits
and interfaces, and knows few ops by name.

    ir         parses, verifies and prints modules
    target     resolves a target from its sources
    passes     transforms IR within its dialects
    lowering   converts it to the `llvm` dialect
    backend    translates that to LLVM IR, and runs LLVM in another process
    execution  loads the machine code and calls it, natively or under qemu
"""
