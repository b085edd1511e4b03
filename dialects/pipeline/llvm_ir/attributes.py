"""How LLVM IR spells what is said of a parameter, a function or a symbol."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from xdsl.dialects.builtin import ArrayAttr, IntegerAttr, StringAttr, UnitAttr
from xdsl.ir import Attribute, SSAValue, TypeAttribute

from odsgen.dialects.pipeline.llvm_ir.spelling import quoted, spell_type
from odsgen.dialects.pipeline.lowering.streaming import MODES, ZA_STATES
from odsgen.generated import llvm
from odsgen.generator.runtime.functions import text

_FLAGS = {
    "no_inline": "noinline",
    "always_inline": "alwaysinline",
    "no_unwind": "nounwind",
    "will_return": "willreturn",
    "convergent": "convergent",
}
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
_ENCODED = ("allockind", "allocsize", "memory", "uwtable", "vscale_range")


def convention(case: llvm.Convention) -> str:
    word = str(case)
    # The conventions of GPUs alone have no `cc` in LLVM IR.
    is_gpu = word.startswith(("ptx_", "amdgpu_", "spir_"))
    return "" if word == "ccc" else f"{word.removesuffix('cc') if is_gpu else word} "


def parameter_words(dictionaries: Sequence[Any] | None, at: int) -> Iterator[str]:
    """For `llvm.noalias`, `llvm.align = 16` and the like."""
    own = dictionaries[at].data if dictionaries and at < len(dictionaries) else {}
    for key, value in own.items():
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


def passed(arguments: Sequence[SSAValue], dictionaries: Sequence[Any] | None) -> str:
    return ", ".join(
        " ".join([text(value.type), *parameter_words(dictionaries, at), text(value)])
        for at, value in enumerate(arguments)
    )


def function_words(op: llvm.FuncOp) -> Iterator[str]:
    yield from (word for name, word in _FLAGS.items() if name in op.properties)
    if op.body.first_block:
        # Else LLVM takes a function called `abs` to be the C library's.
        yield "nobuiltin"
    for name, word in (MODES | ZA_STATES).items():
        if name in op.attributes:
            yield quoted(word)
    if "arm_new_za" in op.attributes:
        # Else LLVM 22 can lose the return address to its own call that saves ZA.
        yield '"frame-pointer"="all"'
    yield from map(_passed_through, op.passthrough or ())


def _passed_through(entry: Attribute) -> str:
    match list(entry) if isinstance(entry, ArrayAttr) else entry:
        case StringAttr(data=word) if word in _KEYWORDS:
            return word
        case StringAttr(data=word) if word not in (*_ENCODED, "alignstack"):
            return quoted(word)
        case [StringAttr(data="alignstack"), StringAttr(data=size)] if size.isdigit():
            return f"alignstack({size})"
        case [StringAttr(data=key), StringAttr(data=value)] if key not in (
            *_KEYWORDS,
            *_ENCODED,
            "alignstack",
        ):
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


def placement_words(op: Any) -> Iterator[str]:
    if op.section is not None:
        yield f"section {quoted(op.section)}"
    if op.alignment:
        yield f"align {op.alignment}"
