"""Checks `op`, `family`, `trait` and `extend`, and gives the model's `Op`.

`declarations` checks the head, which rules and other ops rely on: `clauses` gathers the
op's clauses with those of its family and traits, `generics` and `signatures` check its
parts, and `overload_tables` lists every legal choice of its finite generics. `op_bodies`
checks the rest: the format, interfaces, folds and lowerings. `raw_ops` derives the op on
LLVM's types that an `intrinsic` clause implies, and `lowered_types` finds what that op
cannot know. `inference` tells which types need not be written.
"""
