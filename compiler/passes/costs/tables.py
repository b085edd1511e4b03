"""LLVM's costs for a CPU, from the tables that were imported into `defs/`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from math import ceil

from odsgen.compiler.target.architectures import Architecture, Features
from odsgen.generated import _index
from odsgen.generator.runtime.registry.built_ins import built_in
from odsgen.generator.runtime.targets import Description, TargetDefinition


class CostTable:
    def __init__(self, definition: TargetDefinition) -> None:
        self._texts: dict[str, list[str]] = {}
        for layer in definition.layers():
            for instruction, text in Description("", layer).get("rows").items():
                self._texts.setdefault(instruction, []).append(text)
        self._rows: dict[str, dict[str, list[str]]] = {}

    def __contains__(self, instruction: str) -> bool:
        return instruction in self._texts

    def cost(self, instruction: str, types: str, lanes: int) -> int | None:
        """Lanes round up to a power of two. Past the table, the cost grows with them."""
        row = self._row(instruction).get(types)
        if row is None:
            return None
        column = min((lanes - 1).bit_length(), len(row) - 1)
        cost = row[column]
        return None if cost == "-" else int(cost) * ceil(lanes / (1 << column))

    def _row(self, instruction: str) -> Mapping[str, Sequence[str]]:
        if instruction not in self._rows:
            texts = self._texts.get(instruction, ())
            parts = (part.split(":") for text in texts for part in text.split(";"))
            self._rows[instruction] = {
                name: costs.split() for names, costs in parts for name in names.split()
            }
        return self._rows[instruction]


@lru_cache(maxsize=256)
def cost_table(
    architecture: Architecture, cpu: str, features: Features
) -> CostTable | None:
    """That of the CPU, or where its features were changed, of the likest one."""
    module = f"{architecture.name}_costs"
    if module not in _index.LIBRARIES:
        return None
    index = Description("index", *built_in(module).targets["index"].layers())
    deciding, tables = index.get("deciding").split(), index.get("tables")

    def distance(sample: str) -> tuple[list[bool], bool, int]:
        name, _, texts = sample.partition(" ")
        switches = architecture.switches(filter(None, texts.split(",")), None)
        own = architecture.switched(architecture.cpu_features(name), switches)
        unlike = features ^ own
        return [feature in unlike for feature in deciding], name != cpu, len(unlike)

    is_plain = cpu in tables and distance(cpu)[:2] == ([False] * len(deciding), False)
    return _table(module, tables[cpu if is_plain else min(tables, key=distance)])


@cache
def _table(module: str, name: str) -> CostTable:
    return CostTable(built_in(module).targets[name])
