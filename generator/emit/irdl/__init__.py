"""Writes a dialect as IRDL, which stock `mlir-opt --irdl-file` loads with no compiler.

The text is `templates/irdl/dialect.irdl.mlir.jinja`. `dialects.py` chooses what IRDL can
define, `ops.py` prepares an op, and `constraints.py` translates types and attributes.
IRDL says less than `.ods`, so a constraint may be wider, and each loss is a warning.
"""

from odsgen.generator.emit.irdl.dialects import emit_irdl

__all__ = ["emit_irdl"]
