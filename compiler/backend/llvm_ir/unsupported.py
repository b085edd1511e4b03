"""Refuses the attributes that stock MLIR writes as LLVM IR, and we would drop."""

from __future__ import annotations

from xdsl.ir import Operation

from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.support.diagnostics import Note, error

_UNSUPPORTED = {
    "llvm.func": """intel_reqd_sub_group_size reqd_work_group_size vec_type_hint
        work_group_size_hint nvvm.blocksareclusters nvvm.cluster_dim nvvm.cluster_max_blocks
        nvvm.maxnreg nvvm.maxntid nvvm.minctasm nvvm.reqntid rocdl.flat_work_group_size
        rocdl.max_flat_work_group_size rocdl.reqd_work_group_size
        rocdl.uniform_work_group_size rocdl.unsafe_fp_atomics rocdl.waves_per_eu""".split(),  # noqa: SIM905
}


def refuse_unsupported(op: Operation) -> None:
    for name in _UNSUPPORTED.get(op.name, ()):
        if name in op.properties or name in op.attributes:
            hint = (
                "`--emit mlir` keeps it for stock `mlir-translate`,"
                " and `passthrough` takes a function's attributes in LLVM's words"
            )
            message = f"odsgen does not write `{name}` of {op.name} as LLVM IR"
            raise error(message, place_of(op), Note(hint))
