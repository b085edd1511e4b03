"""From LLVM IR text to machine code. LLVM never aborts or prints in the caller's process."""

from odsgen.compiler.backend.codegen import (
    assembly,
    data_layout,
    object_code,
    optimized_ir,
    probe,
)
from odsgen.compiler.backend.complaints import BackendFailure
from odsgen.compiler.backend.features import enabled_features, missing_on_host
from odsgen.compiler.backend.machine import Machine, host_machine
from odsgen.compiler.backend.tools import find_tool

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
