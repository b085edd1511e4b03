"""The trusted base of folding and of proofs: what the primitives of `defs/core.ods` compute.

`primitives` says so once, on the `terms` of SMT-LIB's bit-vectors and floats. A term whose
operands are numbers is computed at once, which is all that folding needs, and any other is
kept for a solver. `floats` is the exact arithmetic for that, and `lanes` lays values out.
"""
