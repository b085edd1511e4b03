"""An op's format as ODS's `assemblyFormat`.

ODS reads most of it as it is. What it would spell in another way, and the types that it
cannot infer, go through custom directives.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import groupby

from odsgen.generator.emit.tablegen import op_directives, parts
from odsgen.generator.emit.tablegen.missing_types import (
    deciding_attributes,
    inferring_directive,
    missing_types,
)
from odsgen.generator.emit.tablegen.op_context import NoFormat, OpContext
from odsgen.generator.model.definitions import Op, Region, Slot
from odsgen.generator.runtime.formats.grammar import Node, parse_format
from odsgen.generator.runtime.formats.op_format import default_format

_WHOLES = ("operands", "regions", "successors")


def _default_format(op: Op) -> str:
    """ODS would print a space for a list that is empty."""
    text = default_format(bool(op.successors), bool(op.regions))
    if not op.operands:
        return text.removeprefix("operands ")
    if len(op.operands) == 1 and op.operands[0].arity and not op.operands[0].sizes:
        return f"(${op.operands[0].name}^)?{text.removeprefix('operands')}"
    return text


def _values(clause: Node) -> list[Node]:
    return [node for node in clause.children if node.kind not in ("literal", "space")]


def _shows_variable(node: Node) -> bool:
    """Other than through its type."""
    is_type = node.kind == "directive" and node.text.endswith("type")
    inner = () if is_type else node.children
    return node.kind == "variable" or any(map(_shows_variable, inner))


class OpFormat:
    def __init__(self, context: OpContext) -> None:
        self._context = context
        self._op = op = context.op
        self._attrs = {attr.name: attr for attr in op.attributes}
        self._successors = {successor.name for successor in op.successors}
        text = op.format.text
        self._nodes = parse_format(_default_format(op) if text is None else text)
        self._missing: list[Slot] = []
        self._earlier: set[str] = set()

    def text(self, infers_results: bool) -> str:
        op = self._op
        self._missing = missing_types(self._context, self._nodes, infers_results)
        has_lists = any(node[:2] == ("directive", "type") for node in self._nodes)
        has_groups = any(n.kind == "group" or n.text == "oilist" for n in self._nodes)
        if self._missing or op.format.directives or has_lists or has_groups:
            self._nodes = tuple(map(self._by_name, self._nodes))
        text = self._sequence(self._nodes)
        is_loose = all(slot.arity for slot in op.operands)
        if op.format.text is None and text.startswith("operands") and is_loose:
            nothing = op_directives.nothing(self._context, before_operands=True)
            text = f"`` {nothing} `` {text}"
        if not self._missing:
            return text
        inferred = inferring_directive(self._context, self._nodes, self._missing)
        return f"{text} {inferred}"

    def _by_name(self, node: Node) -> Node:
        """A directive or a group cannot take `operands`, but may take the only one."""
        if node.kind == "directive" and node.text in ("operands", "results", "regions"):
            whole = getattr(self._op, node.text)
            if len(whole) == 1 and not getattr(whole[0], "sizes", None):
                return node._replace(kind="variable", text=whole[0].name)
        return node._replace(
            children=tuple(map(self._by_name, node.children)),
            otherwise=tuple(map(self._by_name, node.otherwise)),
        )

    def _sequence(self, nodes: Sequence[Node], place: str = "") -> str:
        """`place` is `group` where the first element decides, `else`, `clause` or `among`."""
        first = next((node for node in nodes if node.kind != "space"), None)
        words = []
        for node in nodes:
            here = "first" if place == "group" and node is first else place
            words.append(self._element(node, here) + "^" * node.is_anchor)
        return " ".join(words)

    def _element(self, node: Node, place: str) -> str:
        name, children = node.text, node.children
        if node[:2] == ("literal", "|"):
            raise NoFormat("ODS has no literal `|`")
        if node.kind in ("literal", "space"):
            return "`\\n`" if name == "\n" else f"`{name}`"
        if node.kind == "group":
            self._warn_of_losses(node)
            other = self._sequence(node.otherwise, "else")
            return f"({self._sequence(children, 'group')}){other and f':({other})'}?"
        if place and node.kind == "variable" and name in self._successors:
            raise NoFormat("ODS cannot have a successor in an optional part")
        if place and node.kind == "directive" and name in _WHOLES:
            raise NoFormat(f"ODS cannot have `{name}` in an optional part")
        if node.kind == "custom":
            plain = list(map(self._plain, children))
            return op_directives.custom(self._context, node, plain, place == "first")
        if node.kind == "variable" and name in self._attrs:
            return self._attribute(name, place, node.is_anchor)
        if node.kind == "variable":
            self._earlier.add(name)
            slot = self._context.slots.get(name)
            if slot and slot.sizes and slot in self._missing:
                return op_directives.lists(self._context, slot, place == "first")
            region = self._context.regions.get(name)
            return self._region(region, place) if region else self._plain(node)
        if name == "oilist":
            return self._oilist(children)
        if name == "qualified" and children[0].kind == "variable":
            inner = children[0].text
            return self._attribute(inner, place, node.is_anchor, is_qualified=True)
        if name in ("type", "qualified", "unqualified"):
            return self._type(node, place)
        if name == "regions" and self._completes_regions():
            return " `,` ".join(self._region(each, place) for each in self._op.regions)
        return self._plain(node)

    def _oilist(self, clauses: Sequence[Node]) -> str:
        """ODS never prints a clause that holds only types, so such a one is a group.

        So is one whose keyword is no C++ name, for ODS names a variable after it.
        """

        def has_variable(clause: Node) -> bool:
            if not clause.children[0].text.isidentifier():
                return False
            has_parts = any(node.children for node in clause.children)
            return not has_parts or any(map(_shows_variable, clause.children))

        words = []
        for is_clause, run in groupby(clauses, has_variable):
            if is_clause:
                texts = map(self._clause, run)
                words.append(f"oilist({' | '.join(texts)})")
            for clause in () if is_clause else run:
                anchor = _values(clause)[0]
                nodes = [n._replace(is_anchor=n is anchor) for n in clause.children]
                words.append(f"({self._sequence(nodes, 'group')})?")
        return " ".join(words)

    def _clause(self, clause: Node) -> str:
        """Its only value must follow its keyword. Of several, some may be absent."""
        place = "among" if len(_values(clause)) > 1 else "clause"
        return self._sequence(clause.children, place)

    def _warn_of_losses(self, group: Node) -> None:
        for node in (*group.children, *group.otherwise):
            attr = self._attrs.get(node.text) if node.kind == "variable" else None
            if attr and not node.is_anchor:
                message = (
                    f"where its group is left out, ODS's printer drops `{attr.name}`"
                )
                self._context.dialect.warn(message, attr.span)

    def _plain(self, node: Node) -> str:
        if node.kind == "variable":
            return self._context.variable(node.text)
        inner = ", ".join(map(self._plain, node.children))
        return f"{node.text}({inner})" if inner else node.text

    def _type(self, whole: Node, place: str) -> str:
        node = whole if whole.text == "type" else whole.children[0]
        plain, (inner,) = self._plain(node), node.children
        if inner.kind != "variable":
            has_some = getattr(self._op, inner.text)
            return plain if has_some else op_directives.nothing(self._context)
        slot = self._context.slots[inner.text]
        constraint = self._context.types[inner.text]
        if whole.text == "unqualified":
            if constraint.is_own_class and place != "first":
                return plain
            message = "C++ prints this type in full, for ODS does not know its class"
            self._context.dialect.warn(message, slot.span)
        if slot.sizes:
            return plain
        # ODS neither starts a group with a type, nor reads an empty list of them.
        if place == "first":
            return f"custom<SomeTypes>({plain})"
        if slot.arity and not place:
            count = f"ref({self._plain(inner)}), " * (slot.name in self._earlier)
            return f"custom<AnyTypes>({count}{plain})"
        # ODS would read only the constraint's class, and so speak before the verifier.
        has_class = not re.match("AnyType|Odsgen_Verified", constraint.text)
        return f"qualified({plain})" if has_class else plain

    def _attribute(
        self, name: str, place: str, is_anchor: bool, is_qualified: bool = False
    ) -> str:
        attr, constraint = self._attrs[name], self._context.constraints[name]
        variable = self._context.variable(name)
        if not is_qualified:
            self._context.dialect.warn_if_in_full(attr)
        is_needed = attr.is_required or is_anchor or place == "clause"
        if attr.kind.form == "UNIT" and is_needed and place != "first":
            decides = self._missing and name in deciding_attributes(self._op)
            return op_directives.flag(self._context, name) if decides else variable
        # There ODS parses an attribute as an optional one, which must be spelled in full.
        is_tentative = place == "first" or (place == "clause" and not attr.is_required)
        # ODS negates only half of its test for a default, unless a directive encloses it.
        is_negated = place == "else" and attr.default
        is_plain = constraint.prints_alike and not is_tentative and not is_negated
        if is_needed and is_plain:
            if not is_qualified:
                return variable
            if attr.kind.form == "dialect":
                return f"qualified({variable})"
        return op_directives.attribute(
            self._context, attr, place, is_needed, is_qualified
        )

    def _completes_regions(self) -> bool:
        op = self._op
        is_optional = any(region.arity == "?" for region in op.regions)
        has_trait = op.has("ImplicitTerminator") or op.has("NoTerminator")
        return has_trait or (op.has("SingleBlock") and is_optional)

    def _region(self, region: Region, place: str) -> str:
        # ODS takes even a group with an else branch for something that may be absent.
        has_else = any(node.otherwise for node in self._nodes)
        is_opened = region.name in parts.opened_regions(self._op)
        if not self._completes_regions() and not has_else and not is_opened:
            return self._context.variable(region.name)
        return op_directives.region(self._context, region, is_optional=place == "first")
