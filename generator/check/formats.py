"""That an assembly format spells each part once, in a way that can be parsed back."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from odsgen.generator.check.ambiguity import Piece, find_ambiguities, piece_of_attr
from odsgen.generator.check.clauses import Written
from odsgen.generator.check.names import Env
from odsgen.generator.model import sorts
from odsgen.generator.model.definitions import Attr, Format, Parametric
from odsgen.generator.model.library import Function
from odsgen.generator.model.sorts import Ref
from odsgen.generator.runtime.diagnostics import (
    Error,
    Note,
    Span,
    did_you_mean,
    error,
    plural,
)
from odsgen.generator.runtime.formats.grammar import (
    FormatError,
    Node,
    parse_format,
)
from odsgen.generator.syntax import tree

_LITERAL = re.compile(r"[A-Za-z_][\w$.]*|->|\.\.\.|[][:,=<>(){}?+*|-]", re.ASCII)
_CLOSERS = {"<": ">", "(": ")", "[": "]", "{": "}"}


class FormatChecker:
    """What the formats of ops, types and attributes share."""

    directive_names: Sequence[str] = ()

    def __init__(self, env: Env, text: tree.Text, attrs: Sequence[Attr]) -> None:
        self.env = env
        self.text = text
        self.attrs = {attr.name: attr for attr in attrs}
        self.spelled: dict[str, Node] = {}
        self.directives: dict[str, Ref] = {}

    def leaf(self, node: Node, is_reference: bool = False) -> Piece:
        """A variable or a directive."""
        raise NotImplementedError

    def finish(self) -> None:
        """Report what the format leaves out."""
        raise NotImplementedError

    def may_be_lost(self, anchor: Node, other: Node) -> str | None:
        """What `other` spells that can be there while its group's anchor is not."""
        return None

    def run(self) -> Format:
        checker = self.env.checker
        before = checker.failures
        try:
            nodes = parse_format(self.text.value)
        except FormatError as fault:
            raise error(str(fault), self.text.part(fault.start, fault.end)) from None
        pieces = self._sequence(nodes, None)
        if checker.failures == before:
            self.finish()
            for node, message, other in find_ambiguities(pieces):
                # MLIR allows it, and it goes wrong only where there are other attributes.
                if other[:2] == ("directive", "attr-dict"):
                    advice = "use `attr-dict-with-keyword`, or put a keyword here"
                    message = (
                        f"when absent, this takes the `{{` of `attr-dict`; {advice}"
                    )
                    checker.warn(message, self.span(node))
                    continue
                note = Note("this could start the same way", self.span(other))
                checker.report(message, self.span(node), note)
        return Format(self.text.value, tuple(self.directives.items()))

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
            hint = did_you_mean(f"${node.text}", (f"${name}" for name in variables))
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
                if node.kind != "space":
                    pieces.append(self._piece(node, inside))
        return pieces

    def _piece(self, node: Node, inside: Node | None) -> Piece:
        if node.kind == "literal":
            if not _LITERAL.fullmatch(node.text):
                raise self.fault(
                    "a literal is one keyword, or one mark such as `->`", node
                )
            return Piece(node, frozenset([f"`{node.text}`"]))
        if node.kind == "group":
            return self._group(node)
        if node[:2] == ("directive", "oilist"):
            return self._oilist(node)
        piece = self._custom(node) if node.kind == "custom" else self.leaf(node)
        if inside and not piece.may_be_absent:
            message = f"`{self.source(node)}` is always there, so it cannot be in an optional part"
            raise self.fault(message, node)
        if inside and "-dict" in node.text and node.kind == "directive":
            raise self.fault(f"`{node.text}` cannot be in an optional part", node)
        return piece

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
        if not then and self.env.checker.failures == before:
            raise self.fault("this group has nothing to parse", node)
        for other in node.children if anchors[0] in node.children else node.otherwise:
            if lost := self.may_be_lost(anchors[0], other):
                message = (
                    f"`{lost}` is not printed without `{self.source(anchors[0])}`;"
                    " give it a group of its own, or `verify` that it cannot be alone"
                )
                self.env.checker.warn(message, self.span(other))
                break
        return Piece(node, may_be_absent=True, branches=(then, otherwise))

    def _oilist(self, node: Node) -> Piece:
        clauses = []
        for clause in node.children:
            if not clause.children or clause.children[0].kind != "literal":
                raise self.fault(
                    "each clause of `oilist` starts with a literal", clause
                )
            if all(child.kind in ("literal", "space") for child in clause.children):
                raise self.fault("this clause holds nothing to remember it by", clause)
            clauses.append(self._sequence(clause.children, clause))
        return Piece(node, may_be_absent=True, branches=tuple(clauses))

    def _custom(self, node: Node) -> Piece:
        start = self.text.value.index(node.text, node.start + len("custom<"))
        name = tree.Name(node.text, self.text.part(start, start + len(node.text)))
        function: Function = self.env.checker.head(self.env.need(name, "directive"))
        self.directives[node.text] = function.ref
        if len(node.children) != len(function.parameters):
            wanted = plural(len(function.parameters), "argument")
            raise self.fault(
                f"{node.text} takes {wanted}, not {len(node.children)}", node
            )
        parsed = list(self._arguments(node, function))
        may_be_absent = all(piece.may_be_absent for piece in parsed)
        return Piece(node, may_be_absent=may_be_absent, is_opaque=True)

    def _arguments(self, node: Node, function: Function) -> Iterator[Piece]:
        for child, parameter in zip(node.children, function.parameters, strict=True):
            is_reference = child[:2] == ("directive", "ref")
            piece = self.leaf(
                self.only_child(child) if is_reference else child, is_reference
            )
            if piece.sort is None:
                raise self.fault("a custom directive cannot take this", child)
            if not sorts.fits(piece.sort, parameter.sort):
                message = f"`{parameter.name}` of {node.text} must be {parameter.sort}, not {piece.sort}"
                raise self.fault(message, child)
            if not is_reference:
                yield piece


class _ParameterFormat(FormatChecker):
    directive_names = ("params", "struct", "custom", "qualified")

    def leaf(self, node: Node, is_reference: bool = False) -> Piece:
        if node.kind == "variable" and node.text in self.attrs:
            return self.attribute(node, is_reference)
        if node[:2] == ("directive", "qualified"):
            inner = self.only_child(node)
            if inner.kind != "variable":
                raise self.fault("`qualified` takes a variable", inner)
            return self.leaf(inner)._replace(node=node, first=frozenset(["`#`"]))
        if node.kind != "directive" or node.text not in ("params", "struct"):
            raise self.unknown(node, list(self.attrs))
        listed = [c for c in node.children if c[:2] != ("directive", "params")]
        if any(
            child.kind != "variable" and child.text != "qualified" for child in listed
        ):
            raise self.fault("`struct` takes `params`, or variables", node)
        everything = (node._replace(kind="variable", text=name) for name in self.attrs)
        pieces = [self.leaf(child) for child in listed or everything]
        for piece in pieces[:-1] if node.text == "params" else pieces:
            if piece.repeats:
                message = f"a variadic parameter cannot be followed by a comma; make `{piece.node.text}` an `array(...)`"
                raise self.fault(message, node)
        may_be_absent = all(piece.may_be_absent for piece in pieces)
        return Piece(node, may_be_absent=may_be_absent, is_opaque=True)

    def _require_balanced(self, takes_else: bool) -> None:
        """MLIR finds the end of a type or an attribute by its brackets."""
        opened: list[Node] = []
        for node in _one_way(parse_format(self.text.value), takes_else):
            if node.kind == "literal" and node.text in _CLOSERS:
                opened.append(node)
            elif node.kind == "literal" and node.text in _CLOSERS.values():
                if not opened or _CLOSERS[opened[-1].text] != node.text:
                    stray = opened[-1] if opened else node
                    raise self.fault("this bracket has no partner", stray)
                opened.pop()
        if opened:
            raise self.fault("this bracket has no partner", opened[-1])

    def finish(self) -> None:
        if not self.directives:
            self._require_balanced(takes_else=False)
            self._require_balanced(takes_else=True)
        for name in self.attrs:
            if f"${name}" not in self.spelled:
                self.env.checker.report(
                    f"the format leaves out `${name}`", self.text.span
                )


def _one_way(nodes: Sequence[Node], takes_else: bool) -> Iterator[Node]:
    """What is printed when each group takes its first branch, or its other."""
    for node in nodes:
        yield node
        branch = node.otherwise if takes_else and node.otherwise else node.children
        yield from _one_way(branch, takes_else)


def check_parameter_format(
    env: Env, parametric: Parametric, formats: Sequence[Written]
) -> Format:
    for clause, file in formats:
        if clause.text is None:
            raise error("only an op has a generic form", clause.keyword.span)
        return _ParameterFormat(env.at(file), clause.text, parametric.parameters).run()
    for attr in parametric.parameters[:-1]:
        if attr.kind.form == "several":
            message = "only the last parameter can be variadic without a `format`"
            raise error(message, attr.span)
    return Format(None)
