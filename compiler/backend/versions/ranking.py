"""Whether some targets can share an object, and which of them a CPU should prefer."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

from odsgen.compiler.backend.versions.detection import (
    detection_fact,
    fields_of,
    needed_features,
)
from odsgen.compiler.target import Target
from odsgen.compiler.target.machine_description import fact
from odsgen.generator.runtime.support.diagnostics import Note, error
from odsgen.generator.runtime.targets import Setting

# The CPU is not asked about these, and code depends on them.
_SAME_IN_ALL = ("triple", "index_bits", "max_vscale")


def common_target(targets: Sequence[Target]) -> Target:
    """What all the versions share, which is what callers and the dispatcher may rely on."""
    _check_alike(targets)
    _check_distinct(targets)
    first = min(targets, key=rank)
    shared = set.intersection(*(set(target.get("features")) for target in targets))
    name = "baseline" + "_" * any(target.name == "baseline" for target in targets)
    generic = [s for s in first._llvm_settings if s.key == "cpu"]
    plain = first._under(name, [*generic, Setting("features", ())])
    off = [f"-{name}" for name in plain.get("features") if name not in shared]
    return plain._under(name, [Setting("features", (*off, *sorted(shared)))])


def register_bits(target: Target) -> int:
    """The `vector_bits` that follow from its features, whatever a source says of that key."""
    if not fact(target, "has_vector_registers"):
        return 0
    default = [s for s in target._llvm_settings if s.key == "vector_bits"]
    bits: int = target._under(target.name, default).get("vector_bits")
    return bits


def rank(target: Target) -> tuple[list[bool], int, list[str]]:
    """Higher for wider vectors, then for more features. So a superset is always higher."""
    features = needed_features(target)
    widths = [name in features for name in detection_fact(target, "widest_first")]
    return widths, len(features), sorted(features)


def _check_alike(targets: Sequence[Target]) -> None:
    first = targets[0]
    for target in targets:
        if not detection_fact(target, "registers"):
            raise error(
                f"--versions supports x86, AArch64 and RISC-V, but not {target.name}",
                None,
                Note("`architecture_facts.cpu_detection` says how to ask another CPU"),
            )
        for key in _SAME_IN_ALL:
            one, other = (t.get(key) if key in t else "none" for t in (first, target))
            if one != other:
                values = f"{first.name} has {one} and {target.name} has {other}"
                raise error(f"all versions must have the same `{key}`, but {values}")
    if detection_fact(first, "needs_linux") and "linux" not in first.get("triple"):
        raise error(
            f"on {first.architecture}, --versions can ask only Linux about the CPU"
        )


def _check_distinct(targets: Sequence[Target]) -> None:
    if len(names := [target.name for target in targets]) > len(set(names)):
        raise error(f"--versions names {max(names, key=names.count)} twice")
    needs = {target.name: needed_features(target) for target in targets}
    shared = frozenset.intersection(*needs.values())
    for target in targets:
        own = sorted(needs[target.name] - shared)
        if hidden := [name for name in own if not fields_of(name, target)]:
            message = f"a program cannot ask the CPU about {', '.join(hidden)}, which {target.name} has and another version lacks"
            advice = Note("give such a feature to all versions, or to none")
            key = "features" if target._feature_settings else "cpu"
            raise error(message, target._place_of(key), advice)
    for one, other in combinations(targets, 2):
        if needs[one.name] == needs[other.name]:
            note = Note("the CPU is set here", other._place_of("cpu"))
            message = f"{one.name} and {other.name} are the same machine to a program that asks the CPU"
            raise error(message, None, note)
