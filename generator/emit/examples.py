"""Finds a use of an op that verifies, by trying what its signature allows."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from attrs import evolve
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.printer import Printer
from xdsl.traits import IsolatedFromAbove
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.check.evaluation import Evaluator
from odsgen.generator.emit.python_ops import Definitions
from odsgen.generator.emit.rendering import render
from odsgen.generator.emit.samples import Samples
from odsgen.generator.model.definitions import Attr, Intrinsic, Op, Slot
from odsgen.generator.model.library import Library
from odsgen.generator.runtime import builder, operation, segments
from odsgen.generator.runtime.definition import Spec
from odsgen.generator.runtime.diagnostics import Error
from odsgen.generator.runtime.environment import UNDEFINED, Unknown
from odsgen.generator.runtime.scope import Parts, Scope

_ATTEMPTS = 120
_NO_LUCK = (VerifyException, Unknown, Error, *UNDEFINED)


class Examples:
    def __init__(
        self, library: Library, evaluator: Evaluator, is_generic: bool = False
    ) -> None:
        self.is_generic = is_generic
        self.evaluator = evaluator
        self.samples = Samples(library, evaluator)
        self.ops = {op.name: op for module in library.modules for op in module.ops}
        self._code = Definitions(evaluator.python, str)
        self._classes: dict[str, Any] = {}

    def of(self, op: Op, raw: Intrinsic | None = None) -> str:
        """A whole program; just the op where it needs others around it; or nothing."""
        return next(self.each(op, [None, *range(_ATTEMPTS)], raw), "")

    def each(
        self, op: Op, seeds: Sequence[int | None], raw: Intrinsic | None = None
    ) -> Iterator[str]:
        """One for each seed that leads to a valid op."""
        for seed in seeds:
            self.samples.restart(seed)
            try:
                with self.evaluator.meter.definition(op.span):
                    text = _Attempt(self).text(op, raw)
            except _NO_LUCK:
                continue
            yield text

    def op_class(self, op: Op, raw: Intrinsic | None = None) -> Any:
        """Enough of the generated class to verify and to print."""
        name = raw.raw_name if raw and raw.raw_name else op.name
        if name not in self._classes:
            is_generic = raw.raw_is_generic if raw else op.format.is_generic
            is_generic |= not self.evaluator.can_spell(op.format)
            bare = evolve(op, implements=(), intrinsics=(), folds=(), lowerings=())
            spec: Spec = self.evaluator.run(self._code.op(bare))
            spec = spec._replace(is_raw=bool(raw))
            base = operation.GenericOp if is_generic else operation.Op
            body = {"name": name, "_define": staticmethod(lambda: spec)}
            self._classes[name] = operation.Deferred(
                op.ref.name, (base,), body
            ).op_class
        return self._classes[name]


class _Attempt:
    """The body of one function. Whatever an op needs becomes an argument of it."""

    def __init__(self, examples: Examples) -> None:
        self._examples = examples
        self._samples = examples.samples
        self._entry = Block()
        self._exits: list[Block] = []

    def text(self, op: Op, raw: Intrinsic | None) -> str:
        made = self._op(op, raw)
        Region([self._entry, *self._exits])
        self._entry.add_op(made)
        for inner in made.walk():
            if isinstance(inner, operation.GenericOp):
                inner.verify_local()
        if op.has("IsolatedFromAbove"):
            IsolatedFromAbove().verify(made)
        stream = io.StringIO()
        printer = Printer(stream, print_generic_format=self._examples.is_generic)

        def printed(print_one: Any, items: Sequence[Any]) -> list[str]:
            texts = []
            for item in items:
                start = stream.tell()
                print_one(item)
                texts.append(stream.getvalue()[start:])
            return texts

        arguments = printed(printer.print_block_argument, self._entry.args)
        (line,) = printed(printer.print_op, [made])
        exits = [
            (name, printed(printer.print_block_argument, block.args))
            for block in self._exits
            for name in printed(printer.print_block_name, [block])
        ]
        if _needs_surroundings(op) or op.has("Symbol"):
            return line.strip() + "\n"
        return render(
            "example.mlir.jinja",
            arguments=arguments,
            op=line.strip(),
            is_terminator=op.has("Terminator"),
            values=printed(printer.print_ssa_value, made.results),
            types=printed(printer.print_attribute, made.result_types),
            exits=exits,
        )

    def _op(
        self, op: Op, raw: Intrinsic | None, inside: Parts | None = None
    ) -> Operation:
        op_class = self._examples.op_class(op, raw)
        definition = op_class._definition
        parts = Parts(definition, dict(definition.defaults))
        self._choose(op, parts)
        for slot in op.operands:
            if inside and slot.arity == "..." and self._samples.pick([True, False]):
                # Most terminators hand over the results of their parent.
                results = inside.definition.spec.results if inside.definition else ()
                parts.types[slot.name] = [
                    t for r in results for t in inside.types[r.name]
                ]
            parts.values[slot.name] = self._values(slot.name, parts.types[slot.name])
        for region, slot_of_it in zip(op.regions, definition.spec.regions, strict=True):
            body = self._block(op, region.arguments or (), slot_of_it.arguments, parts)
            if last := self._examples.ops.get(region.ends or ""):
                body.add_op(self._op(last, None, parts))
            is_empty = not body.ops and (region.arity or not op.has("NoTerminator"))
            parts.values[region.name] = [Region([] if is_empty else body)]
        for successor in op.successors:
            names = successor.operands or ()
            self._exits.append(
                Block(arg_types=[t for n in names for t in parts.types[n]])
            )
            parts.values[successor.name] = self._exits[-1:]
        for sized in definition.spec.operands:
            if sized.sizes:
                segments.flattened(sized, [parts.values[sized.name]], parts.attributes)
        made: Operation = op_class.create(**builder.assemble(definition, parts))
        for slot, result in zip(op.results, made.results, strict=False):
            result.name_hint = None if slot.arity == "..." else _hint(slot.name)
        return made

    def _choose(self, op: Op, parts: Parts) -> None:
        """The generics, then each type and attribute once what it depends on is there."""
        assert parts.definition is not None
        signature = parts.definition.signatures[0]
        row = (
            self._samples.pick(signature.overloads.rows) if signature.overloads else {}
        )
        parts.generics = {name: row[name] for name in signature.finite_generics}
        for generic in op.generics:
            if not generic.is_finite:
                among, about = (
                    signature.generics[generic.name],
                    generic.bound.sort.about,
                )
                parts.generics[generic.name] = self._samples.type(among, about)
        slots = dict(zip((*op.operands, *op.results), signature.slots, strict=True))
        pending: list[Attr | Slot] = [*op.attributes, *slots]
        for _ in range(len(pending)):
            for part in list(pending):
                with suppress(Unknown, VerifyException):
                    if isinstance(part, Attr):
                        self._attribute(part, parts)
                    else:
                        wanted = signature.expected(
                            slots[part], parts, Scope(parts), row
                        )
                        parts.types[part.name] = self._types(part, wanted)
                    pending.remove(part)
        if pending:
            raise Unknown(pending[0].name)

    def _attribute(self, attr: Attr, parts: Parts) -> None:
        assert parts.definition is not None
        value = self._samples.attribute(attr, Scope(parts))
        stored = parts.definition.attributes[attr.name].store("", value)
        if stored is not None:
            parts.attributes[attr.name] = stored

    def _types(self, slot: Slot, wanted: Any) -> Sequence[Attribute]:
        if isinstance(wanted, tuple):
            return wanted
        counts = {"": [1], "?": [1, 0], "...": [1, 2, 0, 3]}[slot.arity]
        about = slot.type.sort.about
        return [self._samples.type(wanted, about)] * self._samples.pick(counts)

    def _values(self, name: str, types: Sequence[Attribute]) -> list[SSAValue]:
        values = [self._entry.insert_arg(t, len(self._entry.args)) for t in types]
        for value in values:
            value.name_hint = _hint(name)
        return list(values)

    def _block(
        self, op: Op, slots: Sequence[Slot], declared: Any, parts: Parts
    ) -> Block:
        assert parts.definition is not None
        block, signature = Block(), parts.definition.signatures[0]
        for slot, argument in zip(slots, declared or (), strict=True):
            wanted = signature.expected(argument, parts, Scope(parts))
            for type in self._types(slot, wanted):
                block.insert_arg(type, len(block.args)).name_hint = _hint(slot.name)
        return block


def _hint(name: str) -> str | None:
    return name if re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) else None


def _needs_surroundings(op: Op) -> bool:
    """Whether it is valid only in some parent, or beside some symbol."""
    return op.has("HasParent") or any(
        part.form == "builtin" and part.value in ("lookup", "parent")
        for check in op.checks
        for part in check.condition.walk()
    )
