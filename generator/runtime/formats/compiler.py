"""Turns the nodes of a format into elements, spaced as MLIR's printers space them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from odsgen.generator.runtime.expressions.externs import Extern
from odsgen.generator.runtime.fields import kinds
from odsgen.generator.runtime.fields.declarations import Attr
from odsgen.generator.runtime.formats.elements import (
    Custom,
    Element,
    Flag,
    Group,
    Literal,
    Oilist,
    Whitespace,
)
from odsgen.generator.runtime.formats.grammar import Node


class Compiler:
    def __init__(
        self,
        owner: str,
        attributes: Mapping[str, Attr],
        directives: Mapping[str, Extern],
    ) -> None:
        self.owner = owner
        self.attributes = attributes
        self._directives = directives
        self.groups_with_unanchored: list[Group] = []
        """Those with an attribute beside their anchor, which MLIR's printers may lose."""
        self._space = True
        self._after_punctuation = False

    def leaf(self, node: Node) -> Element:
        """A variable or a directive."""
        raise NotImplementedError

    def sequence(
        self, nodes: Sequence[Node], flags: Sequence[Node] = ()
    ) -> list[Element]:
        return [self._flag(n) if n in flags else self._element(n) for n in nodes]

    def _flag(self, node: Node) -> Element:
        return Flag(self.owner, self.attributes[node.text])

    def _element(self, node: Node) -> Element:
        if node.kind == "literal":
            return self._literal(node.text)
        if node.kind == "space":
            if node.text in ("", " "):
                self._space, self._after_punctuation = False, not node.text
            return Whitespace(node.text)
        if node.kind == "group":
            return self._group(node)
        if node.kind == "directive" and node.text == "oilist":
            return Oilist([self._clause(clause.children) for clause in node.children])
        element = self._custom(node) if node.kind == "custom" else self.leaf(node)
        if node.kind == "directive" and "-dict" in node.text:
            self._after_punctuation = False
            return element
        element.lead = " " if self._space or not self._after_punctuation else ""
        element.is_anchor = node.is_anchor
        self._space, self._after_punctuation = True, False
        return element

    def _literal(self, text: str) -> Element:
        element = Literal(text)
        tight = ">)}]," if self._after_punctuation else "<>(){}[],"
        is_tight = len(text) == 1 and text in tight
        element.lead = " " if self._space and not is_tight else ""
        self._space = text not in ("<", "(", "{", "[")
        self._after_punctuation = not (text[0] == "_" or text[0].isalpha())
        return element

    def _is_unit(self, node: Node) -> bool:
        attr = self.attributes.get(node.text) if node.kind == "variable" else None
        return attr is not None and attr.kind is kinds.UNIT

    def _group(self, node: Node) -> Element:
        nodes = (*node.children, *node.otherwise)
        at = next(at for at, child in enumerate(nodes) if child.is_anchor)
        first = next(child for child in nodes if child.kind != "space")
        is_flag = self._is_unit(nodes[at]) and nodes[at] is not first
        flags = [nodes[at]] if is_flag else []
        then = self.sequence(node.children, flags)
        otherwise = self.sequence(node.otherwise, flags)
        anchor = [*then, *otherwise][at]
        group = Group(then, otherwise, anchor)
        if set(group.attributes()).difference(anchor.attributes()):
            self.groups_with_unanchored.append(group)
        return group

    def _clause(self, nodes: Sequence[Node]) -> list[Element]:
        is_flag = len(nodes) == 2 and self._is_unit(nodes[1])
        elements = self.sequence(nodes, nodes[1:] if is_flag else ())
        values = [e for e in elements if not isinstance(e, Literal | Whitespace)]
        values[0].is_anchor = len(values) == 1
        return elements

    def _custom(self, node: Node) -> Element:
        arguments = []
        for child in node.children:
            is_reference = child.kind == "directive" and child.text == "ref"
            element = self.leaf(child.children[0] if is_reference else child)
            arguments.append((element, is_reference))
        return Custom(self._directives[node.text], arguments)
