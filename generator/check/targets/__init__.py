"""Checks `target`, `features` and `cpus`, and gives the model's `Target` and `Facts`.

Start at `target_items`, which checks the properties, devices and cost models of a target on
top of those that it inherits. `target_values` then evaluates, with the runtime's own
description, the formulas that need neither LLVM nor an extern, and finds cycles among them.
`features` resolves a name such as `x86.avx2` against the imported tables.
"""
