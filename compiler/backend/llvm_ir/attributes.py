"""How LLVM IR spells the attributes of a parameter, a function or a global."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from xdsl.dialects.builtin import ArrayAttr, IntegerAttr, StringAttr, UnitAttr
from xdsl.ir import Attribute, Operation, SSAValue, TypeAttribute

from odsgen.compiler.backend.llvm_ir.spelling import (
    global_name,
    quoted,
    spell_part,
    spell_type,
)
from odsgen.compiler.lowering.streaming import MODES, ZA_STATES
from odsgen.compiler.lowering.widening import attributes_at
from odsgen.generated import llvm
from odsgen.generator.runtime.expressions.functions import text
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.support.diagnostics import Note, error

_FLAGS = {
    "no_inline": "noinline",
    "always_inline": "alwaysinline",
    "inline_hint": "inlinehint",
    "optimize_none": "optnone",
    "no_unwind": "nounwind",
    "will_return": "willreturn",
    "convergent": "convergent",
}
# LLVM has these as strings, with hyphens in their names.
_OPTIONS = """
    denormal_fp_math denormal_fp_math_f32 fp_contract frame_pointer instrument_function_entry
    instrument_function_exit no_infs_fp_math no_nans_fp_math no_signed_zeros_fp_math
    prefer_vector_width reciprocal_estimates target_cpu tune_cpu
    """.split()  # noqa: SIM905
# In `passthrough`, these are LLVM's keywords. Any other word is a string attribute.
_KEYWORDS = frozenset("""
    alwaysinline builtin cold convergent coro_elide_safe coro_only_destroy_when_complete
    disable_sanitizer_instrumentation fn_ret_thunk_extern hot hybrid_patchable inlinehint
    jumptable minsize mustprogress naked nobuiltin nocallback nocf_check
    nocreateundeforpoison nodivergencesource noduplicate nofree noimplicitfloat noinline
    nomerge nonlazybind noprofile norecurse noredzone noreturn nosanitize_bounds
    nosanitize_coverage nosync nounwind null_pointer_is_valid optdebug optforfuzzing optnone
    optsize presplitcoroutine readnone readonly returns_twice safestack sanitize_address
    sanitize_alloc_token sanitize_hwaddress sanitize_memory sanitize_memtag
    sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking sanitize_thread
    sanitize_type shadowcallstack skipprofile speculatable speculative_load_hardening ssp
    sspreq sspstrong strictfp uwtable willreturn writeonly
    """.split())  # noqa: SIM905
# Stock MLIR gives these their values in LLVM's internal encoding.
_ENCODED = ("memory", "uwtable", "vscale_range")
# These are encoded too, but only help the optimiser.
_HINTS = ("allockind", "allocsize")
_RESERVED = _KEYWORDS | {*_ENCODED, *_HINTS, "alignstack"}

# Stock MLIR writes these attributes of a function as LLVM IR, and we would drop them.
_UNSUPPORTED = """
    intel_reqd_sub_group_size reqd_work_group_size vec_type_hint work_group_size_hint
    nvvm.blocksareclusters nvvm.cluster_dim nvvm.cluster_max_blocks nvvm.maxnreg nvvm.maxntid
    nvvm.minctasm nvvm.reqntid rocdl.flat_work_group_size rocdl.max_flat_work_group_size
    rocdl.reqd_work_group_size rocdl.uniform_work_group_size rocdl.unsafe_fp_atomics
    rocdl.waves_per_eu
    """.split()  # noqa: SIM905


def parameter_words(dictionaries: Sequence[Any] | None, at: int) -> Iterator[str]:
    """For `llvm.noalias`, `llvm.align = 16` and the like."""
    for key, value in attributes_at(dictionaries, at).items():
        if not key.startswith("llvm."):
            continue
        name = key.removeprefix("llvm.")
        if isinstance(value, UnitAttr):
            yield name
        elif isinstance(value, IntegerAttr):
            number = value.value.data
            yield f"align {number}" if name == "align" else f"{name}({number})"
        elif isinstance(value, llvm.ConstantRangeAttr):
            yield f"{name}({spell_type(value.elem)} {value.lower}, {value.upper})"
        elif isinstance(value, TypeAttribute):
            yield f"{name}({spell_type(value)})"
        else:
            raise ValueError(f"LLVM has no attribute `{key} = {value}`")


def result_words(dictionaries: Sequence[Any] | None) -> str:
    return "".join(f"{word} " for word in parameter_words(dictionaries, 0))


def parameter(
    type: str, dictionaries: Sequence[Any] | None, at: int, *name: str
) -> str:
    return " ".join([type, *parameter_words(dictionaries, at), *name])


def passed(arguments: Sequence[SSAValue], dictionaries: Sequence[Any] | None) -> str:
    return ", ".join(
        parameter(text(value.type), dictionaries, at, text(value))
        for at, value in enumerate(arguments)
    )


def call_words(op: Operation) -> str:
    return "".join(f" {word}" for name, word in _FLAGS.items() if name in op.properties)


def function_words(op: Any) -> Iterator[str]:
    yield from (word for name, word in _FLAGS.items() if name in op.properties)
    if op.body.first_block:
        # Else LLVM takes a function called `abs` to be the C library's.
        yield "nobuiltin"
    for name, word in (MODES | ZA_STATES).items():
        if name in op.properties or name in op.attributes:
            yield quoted(word)
    if op.uwtable_kind not in (None, llvm.UnwindTable.none):
        yield f"uwtable({op.uwtable_kind})"
    if bounds := op.vscale_range:
        yield f"vscale_range({bounds.minRange.value.data}, {bounds.maxRange.value.data})"
    yield from filter(None, map(_passed_through, op.passthrough or ()))
    yield from processor_words(op)
    if op.arm_new_za or "arm_new_za" in op.attributes:
        # Else LLVM 22 can lose the return address to its own call that saves ZA.
        yield '"frame-pointer"="all"'


def processor_words(function: Any) -> Iterator[str]:
    """What a function says of the processor that its code is for, and how it is to be used."""
    for name in _OPTIONS:
        if (value := getattr(function, name, None)) is not None:
            yield f"{quoted(name.replace('_', '-'))}={quoted(spell_part(value))}"
    if features := getattr(function, "target_features", None):
        yield f'"target-features"={quoted(",".join(features.features))}'


def variable_words(op: Any) -> Iterator[str]:
    return filter(None, map(_passed_through, op.target_specific_attrs or ()))


def _passed_through(entry: Attribute) -> str:
    match list(entry) if isinstance(entry, ArrayAttr) else entry:
        case StringAttr(data=word) if word in _KEYWORDS:
            return word
        case StringAttr(data=word) if word not in _RESERVED:
            return quoted(word)
        case [StringAttr(data=key), _] if key in _HINTS:
            return ""
        case [StringAttr(data="alignstack"), StringAttr(data=size)] if size.isdigit():
            return f"alignstack({size})"
        case [StringAttr(data=key), StringAttr(data=value)] if key not in _RESERVED:
            return f"{quoted(key)}={quoted(value)}"
    raise ValueError(f"`passthrough` cannot hold {entry}")


def visibility_words(op: Any) -> Iterator[str]:
    """Those that follow the linkage of a function or a global."""
    if op.dso_local:
        yield "dso_local"
    if op.visibility_ is not llvm.Visibility.default:
        yield str(op.visibility_)


def address_words(op: Any) -> Iterator[str]:
    if op.unnamed_addr is not llvm.UnnamedAddr.named:
        yield str(op.unnamed_addr)


def comdat_name(selector: str) -> str:
    return "$" + global_name(selector)[1:]


def placement_words(op: Any) -> Iterator[str]:
    if op.section is not None:
        yield f"section {quoted(op.section)}"
    if op.comdat is not None:
        selector = op.properties["comdat"].nested_references.data[-1].data
        yield f"comdat({comdat_name(selector)})"
    if op.alignment:
        yield f"align {op.alignment}"


def refuse_unsupported(op: Operation) -> None:
    for name in _UNSUPPORTED:
        if name in op.properties or name in op.attributes:
            hint = (
                "`--emit mlir` keeps it for stock `mlir-translate`,"
                " and `passthrough` takes a function's attributes in LLVM's words"
            )
            message = f"odsgen does not write `{name}` of {op.name} as LLVM IR"
            raise error(message, place_of(op), Note(hint))
