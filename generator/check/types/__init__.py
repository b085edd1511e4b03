"""Checks `type`, `attr`, `enum` and `flags`.

`parametrics` gives the model's `Parametric`, a dialect's type or attribute, and `enums` its
`Enum`. `kinds` checks what an attribute holds, with its range and its default; an op's
attributes and a type's parameters both go through it.
"""
