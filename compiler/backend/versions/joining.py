"""Joins the lowered modules of several targets into one module of LLVM IR."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from xdsl.dialects.builtin import ArrayAttr, StringAttr, VectorType
from xdsl.ir import Attribute

from odsgen.compiler.backend.library_names import LOCAL
from odsgen.compiler.backend.llvm_ir.spelling import global_name, spell_type
from odsgen.compiler.backend.versions.detection import chooser, needed_features
from odsgen.compiler.backend.versions.dispatcher import (
    CHOSEN_VERSION,
    vectors_in,
    versioned_name,
    write_dispatcher,
)
from odsgen.compiler.backend.versions.ranking import common_target, rank, register_bits
from odsgen.compiler.lowering.streaming import MODES, ZA_STATES
from odsgen.compiler.target import Target
from odsgen.compiler.target.attach import features_attribute
from odsgen.generated import llvm
from odsgen.generator.runtime.ir.walk import walk
from odsgen.generator.runtime.support.diagnostics import error

# The linker may take another module's definition, so calls must go by the plain name.
_REPLACEABLE = (llvm.Linkage.weak, llvm.Linkage.linkonce)
_CALLS = (llvm.CallOp, llvm.InvokeOp)
# The attributes of SME that a caller must know of, as MLIR and as LLVM spell them.
_SME_INTERFACE = {
    name: word
    for name, word in (MODES | ZA_STATES).items()
    if name not in ("arm_locally_streaming", "arm_new_za")
}


class Version(NamedTuple):
    target: Target
    items: Mapping[Any, str]
    """Each function and global in the `llvm` dialect, with its LLVM IR."""
    write: Callable[[Any], str]
    """Gives the LLVM IR of a renamed copy of one."""
    in_lockstep: Collection[str] = ()
    """The functions that simulated lanes call together, and so never through a dispatcher."""


def join_versions(versions: Sequence[Version]) -> list[str]:
    """The functions and globals of one module, to be compiled for the `common_target`.

    One of the versions, the baseline, must need no feature that another lacks.
    """
    versions = sorted(versions, key=lambda version: rank(version.target))
    targets = [version.target for version in versions]
    common = common_target(targets)
    shared: dict[str, str] = {}
    code: list[str] = []
    for version in versions:
        if any(register_bits(each) != register_bits(common) for each in targets):
            _check_foreign_calls(version, register_bits(common))
        own_constants = _share_symbols(version, shared)
        code += _versioned_functions(version, own_constants)
    functions = [_definitions(version) for version in versions]
    for name, function in functions[0].items():
        if all(name in others for others in functions):
            code.append(write_dispatcher(function, targets))
    wanted = [needed_features(target) - needed_features(common) for target in targets]
    assert not wanted[0]
    return [*shared.values(), CHOSEN_VERSION, *code, chooser(common, wanted)]


def _is_definition(op: Any) -> bool:
    return isinstance(op, llvm.FuncOp) and op.body.first_block is not None


def _definitions(version: Version) -> dict[str, Any]:
    return {op.sym_name: op for op in version.items if _is_definition(op)}


def _share_symbols(version: Version, shared: dict[str, str]) -> set[str]:
    """All versions have one copy of each global and declaration.

    A local constant that differs gets a copy of its own. Returns the names of those.
    """
    own = set()
    for op, text in version.items.items():
        if _is_definition(op) or shared.setdefault(op.sym_name, text) == text:
            continue
        if isinstance(op, llvm.MlirGlobalOp) and op.constant and op.linkage in LOCAL:
            own.add(op.sym_name)
            copy = op.clone()
            copy.sym_name = versioned_name(op.sym_name, version.target)
            shared[copy.sym_name] = version.write(copy)
    return own


def _versioned_functions(
    version: Version, own_constants: Collection[str]
) -> Iterator[str]:
    """A call goes to the same version. A function's address stays its dispatcher's."""
    target, functions = version.target, _definitions(version)
    direct = {name for name, op in functions.items() if op.linkage not in _REPLACEABLE}
    direct.update(version.in_lockstep)
    for name, function in functions.items():
        _check_dispatchable(function)
        copy = function.clone()
        copy.sym_name, copy.comdat = versioned_name(name, target), None
        copy.linkage, copy.visibility_ = llvm.Linkage.internal, llvm.Visibility.default
        _set_processor(copy, target)
        for op in walk(copy):
            if isinstance(op, _CALLS) and op.callee and op.callee in direct:
                op.callee = versioned_name(op.callee, target)
            if isinstance(op, llvm.MlirAddressofOp) and op.global_name in own_constants:
                op.global_name = versioned_name(op.global_name, target)
        yield version.write(copy)


def _set_processor(function: Any, target: Target) -> None:
    """A compiler's front end gives each function a CPU, which would hide the version's."""
    kept, own = [], []
    for entry in function.passthrough or ():
        match list(entry) if isinstance(entry, ArrayAttr) else entry:
            case [StringAttr(data="target-features"), StringAttr(data=features)]:
                own.append(features)
            case [StringAttr(data="target-cpu"), _]:
                pass
            case _:
                kept.append(entry)
    own += function.target_features.features if function.target_features else ()
    assert target._machine is not None
    machine = target._machine.with_features(*own)
    function.passthrough, function.target_cpu = kept, machine.cpu
    function.target_features = features_attribute(machine)


def _check_dispatchable(function: Any) -> None:
    symbol = global_name(function.sym_name)
    if function.function_type.is_variadic:
        raise error(f"{symbol} is variadic, so it cannot have versions")
    if function.linkage not in LOCAL and any(
        name in function.properties
        or name in function.attributes
        or StringAttr(word) in (function.passthrough or ())
        for name, word in _SME_INTERFACE.items()
    ):
        raise error(
            f"{symbol} is called in streaming mode or shares ZA, so it cannot have"
            " versions; make it private, and call it from a function that is neither"
        )


def _check_foreign_calls(version: Version, vector_bits: int) -> None:
    """Only the version's own functions, called by name, pass vectors as it does."""
    for why, types in _foreign_signatures(version):
        for vector in (vector for type in types for vector in vectors_in(type)):
            if _depends_on_features(vector, vector_bits):
                raise error(
                    f"{why}, and the versions would each pass its "
                    f"{spell_type(vector)} in other registers; pass it in memory"
                )


def _foreign_signatures(version: Version) -> Iterator[tuple[str, Sequence[Attribute]]]:
    for op in version.items:
        if not isinstance(op, llvm.FuncOp) or op.sym_name.startswith("llvm."):
            continue
        type: Any = op.function_type
        symbol, signature = global_name(op.sym_name), (type.result, *type.inputs)
        if not _is_definition(op):
            yield f"{symbol} is defined elsewhere", signature
        elif op.linkage in _REPLACEABLE:
            yield f"{symbol} may be replaced by the linker", signature
        for call in walk(op):
            if isinstance(call, _CALLS) and not call.callee:
                passed = (*call.result_types, *(v.type for v in call.callee_operands))
                yield f"{symbol} calls a function by its address", passed


def _depends_on_features(vector: VectorType, vector_bits: int) -> bool:
    if vector.get_num_scalable_dims():
        return False
    bits = getattr(vector.element_type, "bitwidth", 64)
    return bits == 1 or vector.get_shape()[0] * bits > vector_bits
