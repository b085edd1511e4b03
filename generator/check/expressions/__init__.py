"""Turns an expression of the syntax tree into one of the model, with a sort.

Start at `elaboration`, which has a function for each kind of syntax, and hands on to
`operators`, `members`, `literals` and `calls`. Constructs become simpler ones here where
they can, so that Python and C++ both get them. `callables` checks the items that hold
expressions: `alias`, `def`, `extern` and `interface`. There is no interpreter: `evaluation`
runs the Python that generated code would get, under the step limit of `metering`, once
`Checker.is_closed` has said that an expression can be run.
"""
