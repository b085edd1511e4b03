"""The syntax of signatures and result lists, which `func`, `llvm` and `scf` share."""

# mypy: implicit-reexport
from odsgen.generator.runtime.formats.function_syntax import *  # noqa: F403
