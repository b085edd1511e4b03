"""The variables and the directives of a type's or an attribute's format."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, takewhile

from attrs import evolve

from odsgen.generator.check.formats.coverage import FormatChecker
from odsgen.generator.check.formats.first_sets import (
    Piece,
    Tokens,
    after_comma,
    piece_of_attr,
    qualified,
)
from odsgen.generator.check.names.resolution import Env
from odsgen.generator.check.ops.clauses import Written
from odsgen.generator.model.definitions import Format, Parametric
from odsgen.generator.runtime.formats.grammar import Node, parse_format
from odsgen.generator.runtime.support.diagnostics import Span, error

_CLOSERS = {"<": ">", "(": ")", "[": "]", "{": "}"}


class _ParameterFormat(FormatChecker):
    directive_names = ("params", "struct", "custom", "qualified")
    closer = "`>`"

    def leaf(self, node: Node, is_reference: bool = False) -> Piece:
        if node.kind == "variable" and node.text in self.attrs:
            return self.attribute(node, is_reference)
        if node[:2] == ("directive", "qualified"):
            inner = self.only_child(node)
            if inner.kind != "variable":
                raise self.fault("`qualified` takes a variable", inner)
            piece = self.leaf(inner, is_reference)._replace(node=node)
            return qualified(piece, self.attrs[inner.text].kind)
        if node.kind != "directive" or node.text not in ("params", "struct"):
            raise self.unknown(node, list(self.attrs))
        listed = [c for c in node.children if c[:2] != ("directive", "params")]
        if any(c.kind != "variable" and c.text != "qualified" for c in listed) or (
            node.text == "struct" and len(node.children) != (len(listed) or 1)
        ):
            raise self.fault("`struct` takes `params`, or variables", node)
        everything = (node._replace(kind="variable", text=name) for name in self.attrs)
        return self._list(node, [self.leaf(child) for child in listed or everything])

    def _list(self, node: Node, pieces: Sequence[Piece]) -> Piece:
        """`params` or `struct`, either of which may end after any optional parameter."""
        is_struct = node.text == "struct"
        for piece in pieces if is_struct else pieces[:-1]:
            if piece.repeats:
                message = f"a variadic parameter cannot be followed by a comma; make `{piece.node.text}` an `array(...)`"
                raise self.fault(message, node)
        may_end = is_struct or any(piece.may_be_absent for piece in pieces[-1:])
        last = pieces if may_end else pieces[-1:]
        whole = Piece(
            node,
            may_be_absent=all(piece.may_be_absent for piece in pieces),
            repeats=may_end and any(piece.may_be_absent for piece in pieces),
            takes=_all(piece.takes for piece in last),
            may_take=_all(piece.may_take for piece in last),
        )
        if is_struct:
            names = ((piece.node.children or [piece.node])[0].text for piece in pieces)
            return whole._replace(first=frozenset(f"`{name}`" for name in names))
        _require_apart(pieces, self.span(node))
        optional = list(takewhile(lambda piece: piece.may_be_absent, pieces))
        leading = pieces[: len(optional) + 1]
        return whole._replace(
            first=_all(piece.first for piece in leading),
            also_reads=_all(piece.also_reads for piece in leading) | {"`_`"},
        )

    def covered(self, node: Node) -> set[str]:
        return set(self.attrs if node[:2] == ("directive", "params") else ())

    def finish(self) -> None:
        if not self.directives:
            self._require_balanced(takes_else=False)
            self._require_balanced(takes_else=True)
        for name in self.attrs:
            if f"${name}" not in self.spelled:
                message = f"the format leaves out `${name}`"
                self.env.checker.report(message, self.text.span)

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


def _all(sets: Iterable[Tokens]) -> Tokens:
    return frozenset().union(*sets)


def _one_way(nodes: Sequence[Node], takes_else: bool) -> Iterator[Node]:
    """What is printed when each group takes its first branch, or its other."""
    for node in nodes:
        yield node
        branch = node.otherwise if takes_else and node.otherwise else node.children
        yield from _one_way(branch, takes_else)


def _require_apart(pieces: Sequence[Piece], span: Span) -> None:
    """Of parameters that are printed in order, with commas between."""
    for one, other in combinations(pieces, 2):
        if not one.takes.isdisjoint(after_comma(other.first)):
            message = (
                f"the flags `{one.node.text}` would take `{other.node.text}` for more"
                " of their cases; use `struct(params)`"
            )
            raise error(message, span)


def check_parameter_format(
    env: Env, parametric: Parametric, formats: Sequence[Written]
) -> Format:
    text = next((clause.text.value for clause, _ in formats if clause.text), None)
    self_type = evolve(parametric, format=Format(text)).self_type
    attrs = [attr for attr in parametric.parameters if attr is not self_type]
    found = Format(None)
    for clause, file in formats[:1]:
        if clause.text is None:
            raise error("only an op has a generic form", clause.keyword.span)
        format = _ParameterFormat(env.at(file), clause.text, attrs, parametric.checks)
        if not (found := format.run()).is_generic:
            return found
    for attr in attrs[:-1]:
        if attr.kind.form == "several":
            message = "only the last parameter can be variadic without a `format`"
            raise error(message, attr.span)
    node = Node("variable", "", 0, 0)
    pieces = [piece_of_attr(env.checker, a, node._replace(text=a.name)) for a in attrs]
    _require_apart(pieces, parametric.span)
    # While a directive is not written, the default format stands in for the whole.
    return Format(None, found.directives)
