"""The ops that examples are made of: their definitions, and classes that stand for them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from attrs import evolve
from xdsl.dialects.func import FuncOp

from odsgen.generator.check.expressions.evaluation import Evaluator
from odsgen.generator.check.selection import check_ops
from odsgen.generator.emit.examples.samples import Samples
from odsgen.generator.emit.python.ops import spec_code
from odsgen.generator.model import expressions as ex
from odsgen.generator.model.definitions import Check, Intrinsic, Op
from odsgen.generator.model.library import Library
from odsgen.generator.runtime.bases import operation
from odsgen.generator.runtime.ops.definition import Spec
from odsgen.generator.runtime.support.python_names import field_name


class ExampleOps:
    """Those of a library, and the built-in ones that must stand around or beside them."""

    def __init__(self, library: Library, runs_externs: bool = False) -> None:
        self.by_name: dict[str, Op] = {}
        found, asked, definitions = library, set[str](), dict(library.definitions)
        while True:
            ops = [op for module in found.modules for op in module.ops]
            self.by_name = {op.name: op for op in ops} | self.by_name
            wanted = {name for op in ops for name in _related(op)}
            if not (wanted := wanted - self.by_name.keys() - asked):
                break
            found, asked = check_ops(sorted(wanted)), asked | wanted
            definitions = {**found.definitions, **definitions}
        library = evolve(library, definitions=definitions)
        self.evaluator = Evaluator(library, runs_externs)
        self.samples = Samples(library, self.evaluator, runs_externs)
        self._classes: dict[str, Any] = {}

    def terminator_of(self, op: Op) -> Op | None:
        """For a region that names none."""
        ends = (each for each in self.by_name.values() if each.has("Terminator"))
        return next((each for each in ends if op.name in parents(each)), None)

    def op_class(self, op: Op, raw: Intrinsic | None = None) -> Any:
        """Enough to verify and to print. Its `verify` clauses are apart, in `_conditions`."""
        name = raw.raw_name if raw and raw.raw_name else op.name
        if name not in self._classes:
            self.samples.refuse_python(op)
            is_generic = raw.raw_is_generic if raw else op.format.is_generic
            is_generic |= not self.evaluator.can_spell(op.format)
            bare = evolve(
                op, implements=(), intrinsics=(), folds=(), lowerings=(), meanings=()
            )
            bare = evolve(bare, checks=tuple(_one_by_one(op.checks)))
            whole: Spec = self.evaluator.run(spec_code(self.evaluator.python, bare))
            spec = whole._replace(is_raw=bool(raw), checks=())
            parts: list[Any] = [*op.slots, *op.attributes, *op.regions, *op.successors]
            body = {
                "name": name,
                "_define": staticmethod(lambda: spec),
                "_conditions": whole.checks,
                # An extern may read the op's parts.
                "__annotations__": dict.fromkeys(field_name(p.name) for p in parts),
            }
            base = operation.GenericOp if is_generic else operation.Op
            self._classes[name] = type(op.ref.name, (base,), body)
        return self._classes[name]


def parents(op: Op) -> Sequence[str]:
    return next((t.arguments for t in op.traits if t.name == "HasParent"), ())


def symbols(op: Op) -> dict[str, Sequence[str]]:
    """The attributes that it looks up, each with the ops that it may name, if it says."""
    found: dict[str, Sequence[str]] = {}
    for lookup in op.lookups:
        for attr in lookup.symbol.fields:
            found[attr] = found.get(attr) or lookup.ops
    return found


def _related(op: Op) -> Iterator[str]:
    yield from parents(op)[:1]
    yield from ([*names, FuncOp.name][0] for names in symbols(op).values())
    for region in op.regions:
        if region.ends or op.ref.home.is_builtin:
            yield region.ends or f"{op.ref.home.name}.yield"


def _one_by_one(checks: Sequence[Check]) -> Iterator[Check]:
    for check in checks:
        condition = check.condition
        if isinstance(condition, ex.Binary) and condition.operator == "and":
            sides = [evolve(check, condition=side) for side in condition.children]
            yield from _one_by_one(sides)
        else:
            yield check
