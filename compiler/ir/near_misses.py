"""Warns of a discardable attribute that was probably meant to be a known one."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import lru_cache

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr
from xdsl.ir import Operation

from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ir.walk import walk
from odsgen.generator.runtime.support.diagnostics import Diagnostic
from odsgen.generator.runtime.support.spelling import is_near

# What the lowering reads from a function's discardable attributes.
_OF_FUNCTIONS = frozenset("""
    llvm.emit_c_interface llvm.bareptr llvm.linkage llvm.readnone nvvm.kernel rocdl.kernel
    passthrough always_inline no_inline no_unwind will_return convergent
    arm_streaming arm_locally_streaming arm_streaming_compatible
    arm_new_za arm_in_za arm_out_za arm_inout_za arm_preserves_za
    """.split())  # noqa: SIM905
# All that upstream's LLVM dialect has for a parameter or a result.
_OF_PARAMETERS = frozenset(f"llvm.{name}" for name in """
    align alignstack allocalign allocptr byref byval dead_on_return dead_on_unwind
    dereferenceable dereferenceable_or_null elementtype inalloca inreg nest noalias nocapture
    nofree nonnull noundef preallocated range readnone readonly returned signext sret
    writable writeonly zeroext
    """.split())  # noqa: SIM905


def misspelt_attributes(module: Operation) -> list[Diagnostic]:
    """A warning at the op for each. The module must have been verified."""
    return [
        Diagnostic(message, place_of(op), severity="warning")
        for op in walk(module)
        if op.attributes or "function_type" in op.properties
        for message in dict.fromkeys(_messages(op))
    ]


def _messages(op: Operation) -> Iterator[str]:
    definition = getattr(op, "_definition", None)
    if definition is None:
        return
    known = frozenset(definition.attributes)
    if "function_type" in known:
        known |= _OF_FUNCTIONS
    given = [
        name
        for name, attr in definition.attributes.items()
        if not attr.is_default(op.properties.get(name))
    ]
    for name, meant in _slips(op.attributes, known, given):
        yield f"{op.name} does not read the attribute `{name}`; did you mean `{meant}`?"
    for listed in map(op.properties.get, ("arg_attrs", "res_attrs")):
        for each in listed if isinstance(listed, ArrayAttr) else ():
            names = each.data if isinstance(each, DictionaryAttr) else ()
            for name, meant in _slips(names, _OF_PARAMETERS):
                yield f"a parameter has no attribute `{name}`; did you mean `{meant}`?"


def _slips(
    names: Collection[str], known: frozenset[str], given: Collection[str] = ()
) -> Iterator[tuple[str, str]]:
    """Beside the known attribute itself, a name like it is taken to be deliberate."""
    for name in names:
        meant = _meant(name, known)
        if meant and meant not in names and meant not in given:
            yield name, meant


@lru_cache(maxsize=4096)
def _meant(name: str, known: frozenset[str]) -> str | None:
    def is_slip(other: str) -> bool:
        # The dialect's name does not make a name long, and so more tolerant.
        prefix = other[: other.find(".") + 1]
        if name.startswith(prefix):
            return is_near(name[len(prefix) :], other[len(prefix) :])
        is_alike = is_near(name, other) and name.endswith(other[len(prefix) :])
        return is_alike and name.partition(".")[0] not in ("llvm", "nvvm")

    return None if name in known else min(filter(is_slip, known), default=None)
