"""Refuses the attributes that stock MLIR writes as LLVM IR, and we would drop."""

from __future__ import annotations

from xdsl.ir import Operation

from odsgen.generator.runtime.diagnostics import Note, error
from odsgen.generator.runtime.locations import place_of

_OF_MEMORY = "access_groups alias_scopes noalias_scopes tbaa"
_OF_ACCESSES = f"{_OF_MEMORY} dereferenceable invariantGroup syncscope"
_OF_CALLS = f"{_OF_MEMORY} arg_attrs op_bundle_tags res_attrs"
_NAMES = {
    "builtin.module": "llvm.commandline llvm.ident llvm.module_asm",
    "llvm.alloca": "inalloca",
    "llvm.br": "loop_annotation",
    "llvm.call": f"""{_OF_CALLS} always_inline convergent inline_hint memory_effects
        no_unwind will_return""",
    "llvm.call_intrinsic": _OF_CALLS,
    "llvm.cond_br": "loop_annotation",
    "llvm.func": """comdat denormal_fp_math denormal_fp_math_f32 fp_contract frame_pointer
        function_entry_count garbageCollector inline_hint instrument_function_entry
        instrument_function_exit intel_reqd_sub_group_size memory_effects no_infs_fp_math
        no_nans_fp_math no_signed_zeros_fp_math optimize_none personality
        prefer_vector_width reciprocal_estimates reqd_work_group_size target_cpu
        target_features tune_cpu uwtable_kind vec_type_hint vscale_range work_group_size_hint
        nvvm.blocksareclusters nvvm.cluster_dim nvvm.cluster_max_blocks nvvm.maxnreg
        nvvm.maxntid nvvm.minctasm nvvm.reqntid rocdl.flat_work_group_size
        rocdl.max_flat_work_group_size rocdl.reqd_work_group_size
        rocdl.uniform_work_group_size rocdl.unsafe_fp_atomics rocdl.waves_per_eu""",
    "llvm.inline_asm": "operand_attrs tail_call_kind",
    "llvm.intr.memcpy": _OF_CALLS,
    "llvm.intr.memmove": _OF_CALLS,
    "llvm.intr.memset": _OF_CALLS,
    "llvm.inttoptr": "dereferenceable",
    "llvm.load": _OF_ACCESSES,
    "llvm.mlir.global": "comdat externally_initialized target_specific_attrs",
    "llvm.or": "isDisjoint",
    "llvm.store": _OF_ACCESSES,
    "llvm.uitofp": "nonNeg",
    "llvm.zext": "nonNeg",
}
_UNWRITTEN = {(op, name) for op, names in _NAMES.items() for name in names.split()}


def refuse_unwritten(op: Operation) -> None:
    for name in op.attributes:
        if (op.name, name) in _UNWRITTEN:
            hint = "`--emit mlir` keeps it for stock `mlir-translate`"
            if op.name == "llvm.func":
                hint += (
                    ", and `passthrough` takes a function's attributes in LLVM's words"
                )
            message = f"odsgen does not write `{name}` of {op.name} as LLVM IR"
            raise error(message, place_of(op), Note(hint))
