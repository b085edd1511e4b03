"""Writes dialects for stock MLIR: ODS, the C++ that goes with it, and a CMake file."""

from odsgen.generator.emit.tablegen.files import emit_tablegen

__all__ = ["emit_tablegen"]
