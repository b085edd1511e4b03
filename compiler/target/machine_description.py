"""A description that names a triple, and so stands on LLVM's knowledge of it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from typing import Any

from odsgen.compiler.backend.machine import Machine, host_machine
from odsgen.compiler.target.architectures import (
    Architecture,
    Features,
    Switch,
    architecture_of,
    data_layout_of,
    keys_of_layout,
)
from odsgen.compiler.target.facts import FACTS
from odsgen.generator.runtime.ops.requirements import ABSENT
from odsgen.generator.runtime.registry.built_ins import built_in
from odsgen.generator.runtime.support.diagnostics import Error, Note, error
from odsgen.generator.runtime.targets import Description, Layer, Setting, keys
from odsgen.generator.runtime.targets.canonical import CanonicalDescription
from odsgen.generator.runtime.targets.description import Key
from odsgen.generator.runtime.targets.triples import NATIVE, back_end_of, first_word

# What is said of one architecture does not hold for the next.
_FIXED_BY_TRIPLE = ("endianness", "pointer_bits", "data_layout")
_WIDTHS = ("index_bits", "vector_bits", "max_vscale", "subgroup_size")
_MACHINE_KEYS = frozenset(["cpu", "features", *_FIXED_BY_TRIPLE, *_WIDTHS, FACTS])
# The target's own facts over its architecture's. No source sets this key, so it is never shown.
_ALL_FACTS = "architecture facts"


def defaults(name: str, library: str = "target_defaults") -> list[Layer]:
    """The layers of one target in `defs/targets/`."""
    layers: list[Layer] = built_in(library).targets[name].layers()
    return layers


def _default_settings(*target: str) -> list[Setting]:
    return [e for layer in defaults(*target) for e in layer if isinstance(e, Setting)]


@cache
def _architecture_settings(name: str | None) -> list[Setting]:
    if name is None:
        return _default_settings("any_machine")
    return _default_settings(f"any_{name}", f"{name}_target")


def declared_facts() -> Mapping[str, Any]:
    """Each with its default, which is not evaluated."""
    return next(dict(s.value) for s in _architecture_settings(None) if s.key == FACTS)


def fact(target: Description, *path: str) -> Any:
    """One of the `architecture_facts`. Without a machine it is the default."""
    if not isinstance(target, MachineDescription):
        target = MachineDescription(target.name)
    return target._value((_ALL_FACTS, *path))


class OnAnyMachine(Setting):
    """A setting that a later change of the architecture does not set aside."""


class StatedTriple(Setting):
    """A module's. It may be of any architecture, for as long as no code is made for it."""


def machine_of(target: Description) -> Machine | None:
    return target._machine if isinstance(target, MachineDescription) else None


class MachineDescription(CanonicalDescription):
    """Without a `triple` it has no machine, and lacks no feature."""

    @property
    def architecture(self) -> str | None:
        """As `requires` spells it: "x86", "aarch64", "riscv" and so on."""
        return self._architecture.name if self._architecture else None

    def has(self, feature: str) -> bool:
        if self._architecture is None:
            return "triple" not in self._stacks
        architecture, _, word = feature.partition(".")
        if architecture != self._architecture.name:
            return False
        name = self._architecture.feature(word.removeprefix(ABSENT))
        return not word or (name in self._features) != word.startswith(ABSENT)

    @cached_property
    def _machine(self) -> Machine | None:
        """What LLVM's back end is given."""
        if "triple" not in self._stacks:
            return None
        architecture = architecture_of(self.get("triple"), self._place_of("triple"))
        triple, cpu = self.get("triple"), self.get("cpu")
        for key in _FIXED_BY_TRIPLE:
            own, llvm = self.get(key), self._fixed[key]
            if own != llvm:
                message = f"`{key}` is {keys.shown(own)}, but LLVM compiles for {triple} with {keys.shown(llvm)}"
                raise error(message, self._place_of(key))
        machine = Machine(triple, cpu)
        if self._is_native:
            machine = host_machine()._replace(triple=triple)
        start, end = self._base_features, self._features
        return machine.with_features(*architecture.fewest_switches(start, end))

    def keys(self) -> list[str]:
        return sorted(filter(self._stack, {*self._stacks, *_MACHINE_KEYS}))

    @cached_property
    def _architecture(self) -> Architecture | None:
        if "triple" not in self._stacks:
            return None
        try:
            return architecture_of(self.get("triple"), self._place_of("triple"))
        except Error:
            if isinstance(self._stack("triple")[-1], StatedTriple):
                return None
            raise

    @cached_property
    def _fixed(self) -> dict[str, Any]:
        return keys_of_layout(data_layout_of(self.get("triple")))

    @cached_property
    def _llvm_settings(self) -> list[Setting]:
        """What the machine keys are until a source says otherwise."""
        if self._architecture is None:
            return _default_settings("no_machine")
        source = f"LLVM, for {self.get('triple')}"
        return [
            *(Setting(key, value, source) for key, value in self._fixed.items()),
            Setting("features", (), "LLVM, for the CPU", appends=True),
            *(s for s in _architecture_settings(self.architecture) if s.key != FACTS),
        ]

    @cached_property
    def _first_layer(self) -> int:
        """The layer since which the architecture has been what it is."""
        word, first = first_word(self.get("triple")), 0
        for number, setting in reversed(self._stacks["triple"]):
            if first_word(self._combine(("triple",), [setting])) != word:
                return first
            first = number
        return 0

    def _stack(self, key: str) -> list[Setting]:
        if key == _ALL_FACTS:
            built_in = _architecture_settings(self.architecture)
            return [*(s for s in built_in if s.key == FACTS), *self._stack(FACTS)]
        if key not in _MACHINE_KEYS:
            return super()._stack(key)
        since = self._first_layer if "triple" in self._stacks else 0
        return [
            *(setting for setting in self._llvm_settings if setting.key == key),
            *(
                own
                for number, own in self._stacks.get(key, ())
                if number >= since or isinstance(own, OnAnyMachine)
            ),
        ]

    def _combine(self, key: Key, settings: Sequence[Setting]) -> Any:
        if key == ("features",) and self._architecture:
            return tuple(sorted(self._features))
        value = super()._combine(key, settings)
        if key == ("triple",) and value == NATIVE:
            return host_machine().triple
        if key == ("cpu",) and value == NATIVE:
            return host_machine().cpu
        return value

    @cached_property
    def _is_native(self) -> bool:
        if self._last(("cpu",)) != NATIVE:
            return False
        host, triple = host_machine(), self.get("triple")
        if architecture_of(host.triple) is not self._architecture:
            message = f"this computer is {host.triple}, so {triple} has no native CPU"
            raise error(message, self._place_of("cpu"))
        return True

    @cached_property
    def _cpu_features(self) -> Features:
        architecture, cpu = self._architecture, self.get("cpu")
        assert architecture is not None
        is_native = self._is_native
        features = architecture.cpu_features(cpu, self._place_of("cpu"))
        self._check_cpu_width(features)
        if not is_native:
            return features
        detected = [
            Switch(text[0] == "+", text[1:])
            for text in host_machine().features.split(",")
            if architecture.feature(text[1:])
        ]
        return architecture.switched(features, detected)

    def _check_cpu_width(self, features: Features) -> None:
        bits = self._fixed["pointer_bits"]
        switch = back_end_of(self.get("triple")).cpu_requires.get(str(bits))
        if switch and (switch[1:] in features) != (switch[0] == "+"):
            width = 32 if bits == 64 else 64
            message = f"`{self.get('cpu')}` is a {width}-bit CPU, and does not run {self.get('triple')}"
            note = Note("the triple is set here", self._place_of("triple"))
            raise error(message, self._place_of("cpu"), note)

    @cached_property
    def _base_features(self) -> Features:
        """What the triple and the CPU give, before any other source speaks."""
        own = [s for s in self._llvm_settings if s.key == "features"]
        return self._switched(self._cpu_features, own)

    @cached_property
    def _features(self) -> Features:
        return self._switched(self._base_features, self._feature_settings)

    @property
    def _feature_settings(self) -> list[Setting]:
        """`=` sets aside what earlier layers switched, but never the CPU's features."""
        settings: list[Setting] = []
        for setting in self._stack("features"):
            if not any(setting is llvm for llvm in self._llvm_settings):
                settings = [*settings, setting] if setting.appends else [setting]
        return settings

    def _switched(self, features: Features, settings: Sequence[Setting]) -> Features:
        assert self._architecture is not None
        for setting in settings:
            texts = super()._combine(("features",), [setting])
            switches = self._architecture.switches(texts, setting.place)
            features = self._architecture.switched(features, switches)
        return features

    def _restated(self, values: Mapping[str, Any]) -> Mapping[str, Any]:
        restated = dict(super()._restated(values))
        if self._architecture is None:
            return restated
        if "triple" in restated:
            restated |= {key: values[key] for key in _MACHINE_KEYS & values.keys()}
        if "cpu" in restated or "features" in restated or self._parent is None:
            # Read back, these go on top of the named CPU's, so the missing ones count.
            own = [s for s in self._llvm_settings if s.key == "features"]
            given = self._switched(self._architecture.cpu_features(values["cpu"]), own)
            off = self._architecture.fewest_switches(given, given & self._features)
            restated["features"] = (*off, *values["features"])
        return restated
