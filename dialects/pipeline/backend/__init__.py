"""From LLVM IR text to machine code. LLVM never aborts or prints in the caller's process."""

from odsgen.dialects.pipeline.backend.codegen import (
    assembly,
    data_layout,
    object_code,
    optimized_ir,
    probe,
)
from odsgen.dialects.pipeline.backend.complaints import BackendFailure
from odsgen.dialects.pipeline.backend.features import enabled_features, missing_on_host
from odsgen.dialects.pipeline.backend.machine import Machine, host_machine
from odsgen.dialects.pipeline.backend.tools import find_tool

__all__ = [
    "BackendFailure",
    "Machine",
    "assembly",
    "data_layout",
    "enabled_features",
    "find_tool",
    "host_machine",
    "missing_on_host",
    "object_code",
    "optimized_ir",
    "probe",
]
