"""What checked definitions mean, as frozen values. `check` makes them; the emitters only read.

Start at `library.Library`, which holds a `Module` for each dialect or library; ops, types
and their parts are in `definitions`. `expressions` and `patterns` have a class for each
kind of node, and a translator ends its `match` in `assert_never`, so that mypy finds a kind
that it does not handle. The type of an expression is called its sort (`sorts`), because
"type" means the IR's. `functions` reads the sorts of the language's functions from the
runtime. The translation to Python (`python`, `python_fields`) is here, not in `emit`,
because the checker runs the same code that generated modules get.
"""
