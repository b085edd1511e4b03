"""How LLVM IR spells what is said of a parameter, a function or a symbol."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from xdsl.dialects.builtin import ArrayAttr, IntegerAttr, UnitAttr
from xdsl.ir import SSAValue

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
_RENAMED = {"stack_alignment": "alignstack"}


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
        name = _RENAMED.get(key[5:], key[5:])
        if isinstance(value, UnitAttr):
            yield name
        elif isinstance(value, IntegerAttr):
            number = value.value.data
            yield f"align {number}" if name == "align" else f"{name}({number})"
        elif isinstance(value, llvm.ConstantRangeAttr):
            yield f"{name}({spell_type(value.elem)} {value.lower}, {value.upper})"
        else:
            yield f"{name}({spell_type(value)})"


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
    entries: Sequence[Any] = op.passthrough or ()
    for entry in entries:
        is_pair = isinstance(entry, ArrayAttr)
        yield "=".join(quoted(word.data) for word in entry) if is_pair else entry.data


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
