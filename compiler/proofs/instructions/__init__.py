"""Compares the `means` of an op with its real instruction, on the host or under qemu.

`cases` builds the op at each overload and at some immediates, and expands its meaning. `poison`
asks the solver whether that is poison or undefined where it does not say so, which running it
would not show. `programs` puts many cases in one program for the meanings and one for the
instructions. Each goes through a table whose rows hold the `inputs` of all its cases, and room
for their results. Start at `comparison.py`, which compares the two tables.
"""

from odsgen.compiler.proofs.instructions.comparison import (
    compare_with_instruction,
    compare_with_instructions,
)

__all__ = ["compare_with_instruction", "compare_with_instructions"]
