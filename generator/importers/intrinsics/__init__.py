"""LLVM's intrinsics as exactly typed ops in `.ods`.

LLVM's records (`records`) give an intrinsic's signature, but not the overloads that an
architecture has, the ranges of its immediate arguments or the features that it needs. `survey`
gathers what clang (`clang_tables`, `clang_checks`, `riscv_vectors`) and `hints.toml` say of these.
`analysis` finds the rest by compiling trial calls through `prober`, which caches the answers; its
searches are `overloads`, `immediates` and `requirements`. The result is a `Finding` for each
intrinsic. `definitions` turns one into an op, with generics fitted by `signatures` and `expressions`,
and `writer` lays the ops out in files. `audit` checks the requirements of finished ops.
Start at `importer` and `survey`.
"""
