"""`odsgen check --backend`: compiles single ops, to check their definitions against LLVM.

Op classes come in, and failures go out. `instances.py` builds an op for each overload of a
definition. `overloads.py`, the place to start, lowers each for a target with only the features that
the op requires, compiles it alone, and looks for the instruction that its `selects` clause names.
"""
