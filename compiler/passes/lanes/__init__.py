"""SIMT code, which the lanes of a subgroup run together.

There are three jobs. Uniformity analysis (`uniformity`, with `branches`, `calls` and
`stack`) finds the values and the control flow that differ between lanes, and `checks`
reports a collective op under divergence. Distribution (`distribution`, `retyping`)
turns a subgroup's vectors into each lane's fragments, by the layouts in `fragments`.
Simulation runs lane code on the CPU: `simulation` prepares the IR, `lockstep` writes it
as LLVM IR in the order of `schedule`, and `blocks` and `products` lower XeGPU's ops to
calls of `routines`. A module without lanes loads only `queries`.
"""
