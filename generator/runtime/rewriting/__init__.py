"""Rewrite patterns, folding and dialect conversion.

Start at `rules`. A `Rule` has a pattern from `patterns`, a guard and a replacement.
`attempt` runs one with a `Rewriter`, which inserts the new ops, and erases them again
if the rule declines; only the driver replaces the old op, and then calls `commit`.
The rewriter has three layers: `op_builder`, `region_builder` and `rewriter`.

`conversion` is the driver that lowers ops until all are legal, with the types of
`type_converter`. `folding` is one step of the greedy driver, whose loop is
`compiler/passes/greedy.py` or, through `xdsl_patterns`, xDSL's own.
"""
