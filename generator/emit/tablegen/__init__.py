"""Writes dialects for stock MLIR: ODS, the C++ that goes with it, and a CMake file.

What ODS can say exactly is said in ODS (`ops`, `constraints`, `op_formats`, `parametrics`).
The rest becomes C++ descriptions (`descriptions`, `expressions`), by which the library in
support/ verifies, infers, rewrites and runs `passes` as odsgen itself does. What only Python
can do becomes a C++ function for the user to supply, with a warning (`cpp_externs`). Start at
`output.gather`, which collects one module's records and functions in a `dialect.Dialect`;
`files` lays them out with the templates.
"""

from odsgen.generator.emit.tablegen.files import emit_tablegen

__all__ = ["emit_tablegen"]
