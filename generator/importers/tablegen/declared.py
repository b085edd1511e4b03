"""An attribute or a parameter, as the new file will declare it."""

from __future__ import annotations

import re

from attrs import Factory, define

from odsgen.generator.importers.tablegen.enums import EnumUse
from odsgen.generator.importers.tablegen.items import Item
from odsgen.generator.importers.tablegen.terms import (
    ANY,
    SELF,
    TRUE,
    Atom,
    Call,
    Infix,
    Member,
    Term,
    Untranslated,
    all_of,
    atom,
    call,
    equal_to,
    infix,
    number_of,
    union,
    untranslated_code,
    weakened,
)
from odsgen.generator.importers.tablegen.type_sets import readable

# An expression can ask these only for their type.
_OPAQUE = ("Attribute", "any_float", "any_integer", "dictionary", "elements", "typed")
OWN_TYPE = Member(SELF, "type")


@define
class Attribute:
    name: str
    kind: str = "Attribute"
    arity: str = ""
    allowed: Term | None = None
    default: str | None = None
    enum: EnumUse | None = None
    conditions: list[Term] = Factory(list)
    """What else it must satisfy, as `SELF`."""
    summary: str = ""
    doc: str = ""
    keyword: str | None = None
    """A format spells it as `keyword<value>`."""
    may_be_empty: bool = False
    """Of a variadic parameter, whose default is then the empty list."""
    is_short_type: bool = False
    """A type whose class C++ knows, and so prints without its name in another."""

    def __str__(self) -> str:
        allowed = f" in {self.allowed}" if self.allowed else ""
        default = f" = {self.default}" if self.default else ""
        is_union = "|" in re.sub(r"\(.*?\)", "", self.kind)
        kind = f"({self.kind})" if self.arity and is_union else self.kind
        return f"{self.name}: {kind}{self.arity}{allowed}{default}"

    def bracket(self) -> None:
        """Makes one list of a variadic parameter."""
        if self.arity == "...":
            self.kind, self.arity = f"array({self.kind})", ""
            self.default = "[]" if self.may_be_empty else None

    def loosened(self) -> Attribute:
        if self.arity == "...":
            return Attribute(self.name, "list(Attribute)")
        if self.kind in ("unit", "symbol_name"):
            return Attribute(self.name, self.kind, self.arity)
        return Attribute(self.name, arity="?" if self.default else self.arity)

    def constrain(self, tests: list[Term], item: Item) -> None:
        """Keeps of the tests what `.ods` can say, as a range where it can."""
        if self.enum:
            tests = [test.replaced(SELF, call("ordinal", SELF)) for test in tests]
        if self.kind.partition("(")[0] in _OPAQUE:
            unread = Untranslated(self.summary)
            reads = (test.replaced(OWN_TYPE, ANY).mentions(SELF) for test in tests)
            tests = [
                unread if read and not any(map(tested_class, test.walk())) else test
                for test, read in zip(tests, reads, strict=True)
            ]
        whole = all_of(tests).mapped(_untranslated_class_test)
        item.lose_conditions(whole, f"the constraint on `{self.name}`")
        tests = [test for test in weakened(whole).split("and") if test != TRUE]
        allowed, tests = _range(tests)
        self.allowed = allowed or self.allowed
        self.conditions += [
            readable(test) for test in tests if not untranslated_code(test)
        ]


def tested_class(term: Term) -> str | None:
    """The C++ class, where the term tests that an attribute is of one."""
    match term:
        case Call("$is", (_, Atom(cpp_class))):
            return cpp_class
    return None


def _untranslated_class_test(term: Term) -> Term | None:
    return Untranslated(f"isa<{name}>") if (name := tested_class(term)) else None


def _range(tests: list[Term]) -> tuple[Term | None, list[Term]]:
    """What follows `in`, and the tests that it does not cover."""
    bounds: dict[str, tuple[Term, int]] = {}
    for test in tests:
        if choices := equal_to(test, SELF):
            return union(choices), [other for other in tests if other != test]
        match test:
            case Infix("<" | "<=" | ">" | ">=" as operator, (subject, limit)):
                if subject == SELF and (number := number_of(limit)) is not None:
                    step = {"<": -1, ">": 1}.get(operator, 0)
                    bounds[operator[0]] = test, number + step
    if len(bounds) < 2:
        return None, tests
    (low_test, low), (high_test, high) = bounds[">"], bounds["<"]
    others = [test for test in tests if test not in (low_test, high_test)]
    return infix("..", atom(low), atom(high)), others
