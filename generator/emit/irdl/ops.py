"""The body of an op in IRDL, and all that it loses there."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable

from odsgen.generator.emit.irdl.constraints import Body, Definition
from odsgen.generator.model.definitions import Attr, Op, Region, Slot

_VARIADICITY = {"": "", "?": "optional ", "...": "variadic "}


class OpBody:
    def __init__(self, op: Op, body: Body) -> None:
        self._op = op
        self._body = body
        self._shared: dict[object, str] = {}
        self._labels: set[str] = set()
        self.losses: list[str] = []

    def definition(self) -> Definition:
        op = self._op
        parts = {
            "operands": [self._slot(slot) for slot in op.operands],
            "results": [self._slot(slot) for slot in op.results],
            "regions": [
                self._region(region) for region in op.regions if region.arity != "..."
            ],
        }
        attributes = [self._attribute(a) for a in op.attributes if a.is_required]
        self._note_the_rest()
        name, constraints = op.name.partition(".")[2], self._body.constraints
        return Definition("operation", name, op.doc, constraints, parts, attributes)

    def _column(self, name: str) -> tuple[object, ...] | None:
        table = self._op.table
        if not table or name not in table.columns:
            return None
        return tuple(row[table.columns.index(name)] for row in table.rows)

    def _type(self, slot: Slot, column: tuple[object, ...] | None) -> str:
        body = self._body
        generic = next((g for g in self._op.generics if g.name == slot.generic), None)
        key = column or (generic and generic.name)
        if self._op.has("Dual") or self._op.has("Unrollable"):
            return body.any_of(["irdl.any"])
        if key is None or key not in self._shared:
            body.is_exact = True
            choices = (
                [choice for cell in column for choice in body.literal(str(cell))]
                if column
                else body.types(generic.bound if generic else slot.type)
            )
            self.losses += [f"the exact type of `{slot.name}`"] * (not body.is_exact)
            self._shared[key] = body.any_of(choices)
        return self._shared[key]

    def _slot(self, slot: Slot) -> tuple[str, str]:
        if slot.arity == "..." and slot.type.sort.name != "type":
            self.losses.append(f"that the types in `{slot.name}` may differ")
        constraint = self._type(slot, self._column(slot.name))
        return (
            free_label(slot.name, self._labels),
            _VARIADICITY[slot.arity] + constraint,
        )

    def _region(self, region: Region) -> tuple[str, str]:
        slots, arguments = region.arguments, ""
        if slots and any(slot.arity for slot in slots):
            self.losses.append(f"the arguments of `{region.name}`")
        elif slots is not None:
            types = (
                self._type(slot, self._column(slot.generic or "")) for slot in slots
            )
            arguments = f"({', '.join(types)})"
        self.losses += [f"what ends `{region.name}`"] * bool(region.ends)
        constraint = self._body.add(f"irdl.region{arguments}")
        return free_label(region.name, self._labels), constraint

    def _attribute(self, attr: Attr) -> tuple[str, str]:
        self._body.is_exact = True
        constraint = self._body.any_of(self._body.attribute(attr, is_parameter=False))
        self.losses += [f"what `{attr.name}` may hold"] * (not self._body.is_exact)
        return attr.name, constraint

    def _note_the_rest(self) -> None:
        op = self._op
        columns = list(
            {c for s in (*op.operands, *op.results) if (c := self._column(s.name))}
        )
        is_product = math.prod(len(set(c)) for c in columns) == len(
            set(zip(*columns, strict=True))
        )
        is_sized = any(
            sum(bool(s.arity) for s in side) > 1 for side in (op.operands, op.results)
        )
        optional = quoted(attr.name for attr in op.attributes if not attr.is_required)
        facts = {
            "which of its types go together": columns and not is_product,
            f"the optional {optional}": optional,
            "its properties, which go in `{...}` and not in `<{...}>`": op.attributes
            or is_sized,
            "its list of regions": any(region.arity == "..." for region in op.regions),
            "its successors": op.successors,
            "how its lists of lists are divided": op.nested,
            "its `verify` clauses": op.checks or op.target_checks,
            "its format": op.format.text is not None,
            quoted(trait.name for trait in op.traits): op.traits,
            "its effects": op.effects,
            "its interfaces": op.implements,
            "its folds": op.folds,
            "what it requires": op.requires,
            "its meaning": op.meanings,
            "its lowering": op.lowerings,
        }
        self.losses += [loss for loss, applies in facts.items() if applies]


def quoted(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def free_label(name: str, taken: set[str]) -> str:
    """For a part, whose name the IR does not show."""
    words = re.findall(r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])", name)
    base = "_".join(words).lower()
    base = label = base if base[:1].isalpha() else f"x{base}"
    while label in taken:
        label = f"{base}_{len(taken)}" if label == base else f"{label}0"
    taken.add(label)
    return label
