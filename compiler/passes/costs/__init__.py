"""The built-in `vector` cost model, and the choices that are made by it.

An op that is one LLVM instruction or intrinsic is priced by `instructions`, from LLVM's
own figures for the CPU (`tables`). Any other op costs what its lowering does: start at
`estimates`, which lowers a copy of the op to find out, and by which `--select` and the
conversion choose among rules. `llvm` is the extern through which targets reach this
model, and `report` is the output of `odsgen cost`.
"""
