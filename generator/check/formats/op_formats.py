"""The variables and the directives of an op's format."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, cast

from odsgen.generator.check.formats.coverage import FormatChecker
from odsgen.generator.check.formats.first_sets import (
    AFTER_VALUE,
    ANY_TYPE,
    Piece,
    ending_in_type,
    misnamed,
    qualified,
)
from odsgen.generator.check.names.resolution import Env
from odsgen.generator.check.ops.clauses import Written
from odsgen.generator.check.ops.inference import unknown_slots
from odsgen.generator.check.rules.type_flow import may_be_of_a_dialect
from odsgen.generator.model import sorts
from odsgen.generator.model.definitions import Format, Op
from odsgen.generator.model.sorts import Sort
from odsgen.generator.runtime.formats.grammar import Node
from odsgen.generator.runtime.support.diagnostics import error
from odsgen.generator.syntax import tree

_DICTIONARIES = {
    "attr-dict": "`{`",
    "attr-dict-with-keyword": "`attributes`",
    "prop-dict": "`<`",
}
_GROUPS = {
    "operands": ("an SSA value", sorts.VALUE),
    "results": ("", sorts.VALUE),
    "regions": ("`{`", sorts.REGION),
    "successors": ("a block", sorts.BLOCK),
}


class _Part(NamedTuple):
    group: str
    arity: str
    is_nested: bool


class CheckedFormat(NamedTuple):
    format: Format
    typed: frozenset[str] | None = None
    """The operands and results whose types it spells; None for all."""


def _piece(node: Node, first: str, sort: Sort, arity: str) -> Piece:
    sort = sorts.with_arity(sort, arity)
    takes = AFTER_VALUE if first in ("an SSA value", "a block") else frozenset()
    return Piece(
        node, frozenset([first]), bool(arity), arity == "...", sort, takes=takes
    )


class _OpFormat(FormatChecker):
    directive_names = (
        *(*_DICTIONARIES, *_GROUPS, "type", "functional-type"),
        *("custom", "qualified", "oilist", "ref", "arguments", "unqualified"),
    )

    def __init__(self, env: Env, text: tree.Text, op: Op, is_sound: bool) -> None:
        super().__init__(env, text, op.attributes, op.checks)
        self._op = op
        self._is_sound = is_sound
        self._parts = _parts_of(op)
        self._has_angle = is_sound and (bool(op.attributes) or "`<`" in text.value)
        self.typed: set[str] = set()

    def leaf(self, node: Node, is_reference: bool = False) -> Piece:
        name = node.text
        if node.kind == "variable" and name in self.attrs:
            return self.attribute(node, is_reference)
        if self._names_parts(node):
            return self._values(node, is_reference)
        if node.kind != "directive":
            raise self.unknown(node, [*self._parts, *self.attrs])
        if name in _DICTIONARIES:
            self.spell(f"`{name.removesuffix('-with-keyword')}`", node, is_reference)
            first, sort = frozenset([_DICTIONARIES[name]]), sorts.ATTRIBUTE
            return Piece(node, first, may_be_absent=True, sort=sort)
        if name == "type":
            return self._types(self.only_child(node), is_reference)._replace(node=node)
        if name == "functional-type":
            return self._functional_type(node)
        if name == "qualified":
            return self._qualified(node, is_reference)
        if name == "unqualified":
            return self._unqualified(node, is_reference)
        if name == "arguments":
            return self._entry_arguments(node)
        if name == "ref":
            raise self.fault("`ref` is for an argument of a custom directive", node)
        raise self.unknown(node, [*self._parts, *self.attrs])

    def _functional_type(self, node: Node) -> Piece:
        if len(node.children) != 2:
            raise self.fault("`functional-type` takes inputs and results", node)
        inputs, results = (self._types(child, False) for child in node.children)
        piece = results._replace(node=node, first=frozenset(["`(`"]), sort=None)
        may_be_absent = inputs.may_be_absent and results.may_be_absent
        return piece._replace(may_be_absent=may_be_absent, is_counted=True)

    def _qualified(self, node: Node, is_reference: bool) -> Piece:
        inner = self.only_child(node)
        piece = self.leaf(inner, is_reference)._replace(node=node)
        if inner.kind == "variable" and inner.text in self.attrs:
            return qualified(piece, self.attrs[inner.text].kind)
        if inner[:2] != ("directive", "type"):
            raise self.fault("`qualified` takes an attribute, or `type(...)`", node)
        return piece

    def _unqualified(self, node: Node, is_reference: bool) -> Piece:
        inner = self.only_child(node)
        piece = self.leaf(inner, is_reference)
        slot = inner.children[0] if inner[:2] == ("directive", "type") else None
        if slot is None or slot.kind != "variable" or self._parts[slot.text].arity:
            message = "`unqualified` takes `type(...)` of one operand or result"
            raise self.fault(message, node)
        return piece._replace(node=node, first=piece.first | {"`<`"})

    def _names_parts(self, node: Node) -> bool:
        known = self._parts if node.kind == "variable" else _GROUPS
        return node.kind in ("variable", "directive") and node.text in known

    def _named(self, node: Node) -> tuple[list[str], _Part]:
        if node.kind == "variable":
            return [node.text], self._parts[node.text]
        names = [name for name, part in self._parts.items() if part.group == node.text]
        return names, _Part(node.text, "...", False)

    def _values(self, node: Node, is_reference: bool) -> Piece:
        names, part = self._named(node)
        if part.group == "results":
            message = (
                f"only the type of a result is spelled: `type({self.source(node)})`"
            )
            raise self.fault(message, node)
        for name in names:
            self.spell(f"${name}", node, is_reference)
        piece = _piece(node, *_GROUPS[part.group], part.arity)
        if part.is_nested:
            return self._in_lists(piece, node, sorts.VALUES)
        return self._by_all(piece, names) if node.kind == "directive" else piece

    def _in_lists(self, piece: Piece, node: Node, sort: Sort) -> Piece:
        """Each list is in parentheses, unless it is a successor's."""
        if any(slot.name == node.text for slot in self._op.nested):
            piece = piece._replace(first=frozenset(["`(`"]), takes=frozenset())
        return piece._replace(sort=sorts.list_of(sort))

    def _by_all(self, piece: Piece, names: list[str]) -> Piece:
        """`operands` and the like are a list, which is never empty if one part is not."""
        return piece._replace(may_be_absent=all(self._parts[n].arity for n in names))

    def _types(self, node: Node, is_reference: bool) -> Piece:
        if node.kind == "variable" and node.text not in self._parts | self.attrs:
            raise self.unknown(node, list(self._parts))
        group = self._names_parts(node) and self._named(node)[1].group
        if group not in ("operands", "results"):
            raise self.fault("only operands and results have a type to spell", node)
        names, part = self._named(node)
        for name in names:
            self.spell(f"type(${name})", node, is_reference)
        self.typed.update(names)
        piece = _piece(node, "", sorts.TYPE, part.arity)._replace(first=ANY_TYPE)
        if part.is_nested:
            piece = self._in_lists(piece, node, sorts.TYPES)
            if piece.first != ANY_TYPE:
                return piece
        earlier = [self.spelled.get(f"${name}") for name in names]
        # `operands` does not tell how many of them one variable has.
        is_counted = part.group == "operands" and all(
            found and (found.kind == "variable" or node.kind == "directive")
            for found in earlier
        )
        piece = self._ending(piece._replace(is_counted=is_counted or not names), names)
        return self._by_all(piece, names) if node.kind == "directive" else piece

    def _ending(self, piece: Piece, names: list[str]) -> Piece:
        """With what the last of those types can reach for."""
        checker, op = self.env.checker, self._op
        for slot in reversed(op.slots):
            if slot.name in names:
                is_open = self._has_angle and may_be_of_a_dialect(checker, op, slot)
                return ending_in_type(checker, piece, slot.type.sort.about, is_open)
        return piece._replace(first=frozenset())

    def _entry_arguments(self, node: Node) -> Piece:
        child = self.only_child(node)
        part = self._parts.get(child.text) if child.kind == "variable" else None
        if part is None or part.group != "regions" or part.arity == "...":
            raise self.fault("`arguments` takes one region", child)
        if f"${child.text}" in self.spelled:
            raise self.fault("a region's arguments come before the region", node)
        self.spell(f"arguments(${child.text})", node)
        return Piece(node, may_be_absent=True, sort=sorts.VALUES)

    def finish(self) -> None:
        report, whole = self.env.checker.report, self.text.span
        for name, part in self._parts.items():
            if part.group != "results" and f"${name}" not in self.spelled:
                report(f"the format leaves out `${name}`", whole)
        if "`attr-dict`" not in self.spelled:
            message = "the format needs `attr-dict`, or other attributes would be lost"
            report(message, whole)
        if self._is_sound:
            self._require_types()

    def _require_types(self) -> None:
        op = self._op
        lists = [name for name in self.typed if self._parts[name].arity]
        may_be_empty = sorted(set(lists) - self.watched)
        for name in unknown_slots(op, self.typed):
            message = f"the type of `{name}` cannot be inferred; add `type(${name})`"
            raise error(message, self.text.span)
        for name in unknown_slots(op, self.typed, may_be_empty)[:1]:
            when = f"when `{may_be_empty[0]}` is empty; add `type(${name})`"
            message = f"the type of `{name}` cannot be inferred {when}"
            self.env.checker.warn(message, self.text.span)

    def covered(self, node: Node) -> set[str]:
        is_group = node.kind == "directive" and node.text in _GROUPS
        return set(self._named(node)[0] if is_group else ())

    def needs_its_place(self, name: str) -> bool:
        """An attribute moves to `attr-dict`, and a block's operands go with the block."""
        passed = any(name in (s.operands or ()) for s in self._op.successors)
        return name in self._parts and not passed


def _parts_of(op: Op) -> dict[str, _Part]:
    return {
        part.name: _Part(group, part.arity, bool(getattr(part, "sizes", None)))
        for group in _GROUPS
        for part in getattr(op, group)
    }


def check_op_format(
    env: Env, op: Op, formats: Sequence[Written], is_sound: bool
) -> CheckedFormat:
    """Of several formats, the last holds: an op's own replaces its family's."""
    if fault := misnamed(op.name):
        for clause, _ in formats:
            if clause.text and env.op and clause in env.op.item.body:
                message = f"{op.name} has only the generic form: {fault}"
                env.checker.warn(message, clause.keyword.span)
        return CheckedFormat(Format(None, is_generic=True))
    if not formats:
        return CheckedFormat(Format(None))
    clause, file = formats[-1]
    if clause.text is None:
        return CheckedFormat(Format(None, is_generic=True))
    # Ops of one shape share the outcome, which saves most of the work on a big dialect.
    checker, slots = env.checker, op.slots
    shape = (clause.text.value, file, op.table, *_parts_of(op).items())
    is_plain = not op.attributes and not op.checks
    key = (*shape, *(slot.type for slot in slots)) if is_plain else None
    if key in checker.memo:
        return cast(CheckedFormat, checker.memo[key])
    said = len(checker.diagnostics)
    format = _OpFormat(env.at(file), clause.text, op, is_sound)
    checked = CheckedFormat(format.run(), frozenset(format.typed))
    if key and is_sound and len(checker.diagnostics) == said:
        checker.memo[key] = checked
    return checked
