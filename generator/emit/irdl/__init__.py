"""Writes a dialect as IRDL, which stock `mlir-opt --irdl-file` loads with no compiler."""

from odsgen.generator.emit.irdl.dialects import emit_irdl

__all__ = ["emit_irdl"]
