"""That an assembly format spells each part once, in a way that can be parsed back."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from odsgen.generator.check.formats.ambiguity import find_ambiguities
from odsgen.generator.check.formats.first_sets import (
    Piece,
    piece_of_attr,
    piece_of_literal,
)
from odsgen.generator.check.names.resolution import Env
from odsgen.generator.model import sorts
from odsgen.generator.model.definitions import Attr, Check, Format
from odsgen.generator.model.library import Function
from odsgen.generator.model.sorts import Ref
from odsgen.generator.runtime.formats import grammar
from odsgen.generator.runtime.formats.grammar import Node, descendants
from odsgen.generator.runtime.support.diagnostics import (
    Error,
    Note,
    Span,
    did_you_mean,
    error,
    plural,
)
from odsgen.generator.syntax import tree

_LITERAL = re.compile(r"[A-Za-z_][\w$.]*|->|\.\.\.|[][:,=<>(){}?+*|-]", re.ASCII)


class FormatChecker:
    """What the formats of ops, types and attributes share."""

    directive_names: Sequence[str] = ()
    closer: str | None = None
    """The literal that is printed after the whole."""

    def __init__(
        self, env: Env, text: tree.Text, attrs: Sequence[Attr], checks: Sequence[Check]
    ) -> None:
        self.env = env
        self.text = text
        self.attrs = {attr.name: attr for attr in attrs}
        self.spelled: dict[str, Node] = {}
        self.directives: dict[str, Ref] = {}
        self.watched = {name for check in checks for name in check.condition.fields}
        """A `verify` that names a part may well rule out what the format cannot spell."""
        self._is_joined = False
        self._has_unwritten = False

    def leaf(self, node: Node, is_reference: bool = False) -> Piece:
        """A variable or a directive."""
        raise NotImplementedError

    def finish(self) -> None:
        """Report what the format leaves out."""
        raise NotImplementedError

    def needs_its_place(self, name: str) -> bool:
        """Whether the part is lost where the branch that spells it is not printed."""
        return True

    def covered(self, node: Node) -> set[str]:
        """The parts that a directive such as `operands` stands for."""
        raise NotImplementedError

    def run(self) -> Format:
        checker = self.env.checker
        before = checker.failures
        try:
            nodes = grammar.parse_format(self.text.value)
        except grammar.FormatError as fault:
            raise error(str(fault), self.text.part(fault.start, fault.end)) from None
        pieces = self._sequence(nodes, None)
        if checker.failures == before:
            self.finish()
            end = Node("literal", "", len(self.text.value), len(self.text.value))
            follow = {self.closer: end} if self.closer else {}
            for node, message, other, is_certain in find_ambiguities(pieces, follow):
                if is_certain:
                    note = Note("this can come after it", self.span(other))
                    notes = [] if other is node else [note]
                    checker.report(message, self.span(node), *notes)
                else:
                    checker.warn(message, self.span(node))
        directives = tuple(self.directives.items())
        return Format(self.text.value, directives, is_generic=self._has_unwritten)

    def span(self, node: Node) -> Span:
        return self.text.part(node.start, node.end)

    def source(self, node: Node) -> str:
        return self.text.value[node.start : node.end]

    def fault(self, message: str, node: Node) -> Error:
        return error(message, self.span(node))

    def spell(self, key: str, node: Node, is_reference: bool = False) -> None:
        if is_reference:
            if key not in self.spelled:
                raise self.fault(f"`ref` needs {key} to be parsed before it", node)
        elif (first := self.spelled.setdefault(key, node)) is not node:
            note = Note("it is first here", self.span(first))
            raise error(f"the format has {key} twice", self.span(node), note)

    def only_child(self, node: Node) -> Node:
        if len(node.children) != 1:
            raise self.fault(f"`{node.text}` takes one argument", node)
        return node.children[0]

    def attribute(self, node: Node, is_reference: bool) -> Piece:
        self.spell(f"${node.text}", node, is_reference)
        return piece_of_attr(self.env.checker, self.attrs[node.text], node)

    def unknown(self, node: Node, variables: Sequence[str]) -> Error:
        if node.kind == "variable":
            known = (f"${name}" for name in variables)
            hint = self.env.checker.hint(f"${node.text}", known)
            return self.fault(f"there is no `${node.text}`{hint}", node)
        if node.kind != "directive":
            return self.fault("expected a variable or a directive", node)
        hint = did_you_mean(node.text, self.directive_names)
        if node.text in variables:
            hint = f"; a variable is written `${node.text}`"
        hint = hint or f"; a keyword is written `{node.text}`, in backticks"
        return self.fault(f"unknown directive `{node.text}`{hint}", node)

    def _sequence(self, nodes: Sequence[Node], inside: Node | None) -> list[Piece]:
        pieces = []
        for node in nodes:
            with self.env.checker:
                if node.is_anchor and (inside is None or inside.kind != "group"):
                    raise self.fault("`^` marks the anchor of a group, `(...)?`", node)
                if node.kind == "space":
                    self._is_joined = not node.text
                else:
                    pieces.append(self._piece(node, inside))
        return pieces

    def _piece(self, node: Node, inside: Node | None) -> Piece:
        if node.kind == "group":
            return self._group(node)
        if node[:2] == ("directive", "oilist"):
            return self._oilist(node)
        is_joined, self._is_joined = self._is_joined, False
        if node.kind == "literal":
            if not _LITERAL.fullmatch(node.text):
                message = "a literal is one keyword, or one mark such as `->`"
                raise self.fault(message, node)
            return piece_of_literal(node)._replace(is_joined=is_joined)
        for inner in descendants(node.children):
            if inner.is_anchor:
                raise self.fault("`^` goes after the whole directive", inner)
        piece = self._custom(node) if node.kind == "custom" else self.leaf(node)
        if inside and not piece.may_be_absent:
            message = f"`{self.source(node)}` is always there, so it cannot be in an optional part"
            raise self.fault(message, node)
        is_dictionary = "-dict" in node.text and node.kind == "directive"
        if inside and is_dictionary:
            raise self.fault(f"`{node.text}` cannot be in an optional part", node)
        return piece._replace(is_joined=is_joined and not is_dictionary)

    def _group(self, node: Node) -> Piece:
        before = self.env.checker.failures
        then = self._sequence(node.children, node)
        otherwise = self._sequence(node.otherwise, node)
        anchors = [n for n in (*node.children, *node.otherwise) if n.is_anchor]
        if len(anchors) != 1:
            message = "a group needs exactly one anchor: a `^` after what decides it"
            raise self.fault(message, anchors[1] if anchors else node)
        if anchors[0].kind in ("literal", "space"):
            raise self.fault("a literal cannot be the anchor", anchors[0])
        if anchors[0][:2] == ("directive", "oilist"):
            raise self.fault("`oilist` cannot be the anchor", anchors[0])
        if not then and self.env.checker.failures == before:
            raise self.fault("this group has nothing to parse", node)
        if then and then[0].branches:
            message = "a group starts with a literal, a variable or a directive"
            raise self.fault(message, then[0].node)
        for message, part in islice(self._losses(node, anchors[0], then[:1]), 1):
            self.env.checker.warn(message, self.span(part))
        return Piece(node, may_be_absent=True, branches=(then, otherwise))

    def _losses(
        self, group: Node, anchor: Node, first: Sequence[Piece]
    ) -> Iterator[tuple[str, Node]]:
        """What can be there without the anchor, or missing with it."""
        decided = self._variables(anchor)
        for branch in group.children, group.otherwise:
            is_with = anchor in branch
            for other in branch:
                names = self._variables(other) - self.watched
                for name in sorted(names - decided if is_with else names):
                    if self.needs_its_place(name):
                        yield (
                            f"`{name}` is not printed {'without' if is_with else 'with'}"
                            f" `{self.source(anchor)}`; give it a group of its own, or `verify`"
                            f" that {'it cannot be alone' if is_with else 'one is absent'}"
                        ), other
        for piece in first:
            names = self._variables(piece.node)
            may_be_missing = names and names.isdisjoint(decided | self.watched)
            if may_be_missing and not piece.is_opaque:
                message = "the group is not read back where this is absent; start it with a literal"
                yield message, piece.node

    def _variables(self, node: Node) -> set[str]:
        """The parts that it spells."""
        if node[:2] == ("directive", "ref"):
            return set()
        if node.kind == "variable":
            return {node.text}
        inside = (*node.children, *node.otherwise)
        return self.covered(node).union(*map(self._variables, inside))

    def _oilist(self, node: Node) -> Piece:
        clauses = []
        for clause in node.children:
            if not clause.children or clause.children[0].kind != "literal":
                message = "each clause of `oilist` starts with a literal"
                raise self.fault(message, clause)
            if all(child.kind in ("literal", "space") for child in clause.children):
                raise self.fault("this clause holds nothing to remember it by", clause)
            clauses.append(self._sequence(clause.children, clause))
        return Piece(node, may_be_absent=True, branches=tuple(filter(None, clauses)))

    def _custom(self, node: Node) -> Piece:
        start = self.text.value.index(node.text, node.start + len("custom<"))
        name = tree.Name(node.text, self.text.part(start, start + len(node.text)))
        function: Function = self.env.checker.head(self.env.need(name, "directive"))
        self.directives[node.text] = function.ref
        self._has_unwritten |= function.path == "TODO"
        if len(node.children) != len(function.parameters):
            wanted = plural(len(function.parameters), "argument")
            message = f"{node.text} takes {wanted}, not {len(node.children)}"
            raise self.fault(message, node)
        parsed = list(self._arguments(node, function))
        may_be_absent = all(piece.may_be_absent for piece in parsed)
        return Piece(node, may_be_absent=may_be_absent, is_opaque=True)

    def _arguments(self, node: Node, function: Function) -> Iterator[Piece]:
        for child, parameter in zip(node.children, function.parameters, strict=True):
            is_reference = child[:2] == ("directive", "ref")
            inner = self.only_child(child) if is_reference else child
            piece = self.leaf(inner, is_reference)
            if piece.sort is None:
                raise self.fault("a custom directive cannot take this", child)
            if not sorts.fits(piece.sort, parameter.sort):
                message = f"`{parameter.name}` of {node.text} must be {parameter.sort}, not {piece.sort}"
                raise self.fault(message, child)
            if not is_reference:
                yield piece
