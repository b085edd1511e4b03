"""Resolves a target: the one object that passes ask about the machine.

A definition, a module's DLTI attributes, a JSON file and the command line come in. Each becomes a
layer of settings, and `sources.py` stacks them in that order. An immutable `Target` goes out; start
at `target.py`. The runtime's `Description` merges the layers and evaluates their formulas.
`machine_description.py` adds what follows from a triple: LLVM's CPUs, features and data layout, and
the architecture's facts, which `fact` reads. `attach.py` writes a target back onto a module, and
`report.py` prints it with the source of each value.
"""

from odsgen.compiler.target.target import Target, no_target

__all__ = ["Target", "no_target"]
