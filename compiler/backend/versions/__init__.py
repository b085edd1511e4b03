"""Function multiversioning: several builds of each function in one object, behind a dispatcher.

`program.py` lowers a copy of the module for each target. `ranking.py` finds what the targets share
and which a CPU should prefer. `joining.py` renames each copy's functions, in the `llvm` dialect,
and shares the globals. `dispatcher.py` writes the function that takes each public name, and
`detection.py` the code that asks the CPU, once, which version it can run.
"""
