"""Where MLIR's printers put a space between the elements of a format."""

from __future__ import annotations

from odsgen.generator.runtime.formats.compiler import Compiler
from odsgen.generator.runtime.formats.elements import Element
from odsgen.generator.runtime.formats.grammar import Node, parse_format


class Spacing(Compiler):
    """Asked about each node in the format's order, it answers as Python's printer does."""

    def __init__(self) -> None:
        super().__init__("", {}, {})

    def leaf(self, node: Node) -> Element:
        return Element()

    def before(self, node: Node) -> str:
        """With the node's own text, where it is a literal or a space."""
        is_text = node.kind in ("literal", "space")
        plain = node if is_text else node._replace(kind="variable")
        (element,) = self.sequence([plain])
        return element.lead + (node.text.replace("\\n", "\n") if is_text else "")


def around_value(format: str | None) -> tuple[str, str]:
    """What an enum's attribute prints before its case, and after."""
    spacing, sides = Spacing(), [""]
    for node in parse_format(format or "`<` $value `>`"):
        sides[-1] += spacing.before(node)
        sides += [""] * (node.kind == "variable")
    return sides[0], sides[1]
