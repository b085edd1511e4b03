"""Functions on types, and type constraints.

`type_functions` is what an expression can ask of a type (`elem`, `shape`, `bits`) or
derive from one. A constraint is a `TypeSet`, in `type_sets`. `builtin_types` enforces
MLIR's rules for builtin types, and `type_parser` reads a type that a definition spells
as text. The checker runs the same code, so it cannot disagree with a verifier.
"""
