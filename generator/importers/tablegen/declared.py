"""An attribute or a parameter, as the new file will declare it."""

from __future__ import annotations

from attrs import Factory, define

from odsgen.generator.importers.tablegen.enums import EnumUse
from odsgen.generator.importers.tablegen.items import Item
from odsgen.generator.importers.tablegen.terms import (
    ANY,
    SELF,
    TRUE,
    Term,
    all_of,
    atom,
    call,
    member,
    number_of,
    operation,
    union,
    unknowns,
    weakened,
)
from odsgen.generator.importers.tablegen.type_sets import (
    readable,
)

# An expression can ask these only for their type.
_OPAQUE = ("Attribute", "any_float", "any_integer", "dictionary", "elements", "typed")
OWN_TYPE = member(SELF, "type")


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

    def __str__(self) -> str:
        allowed = f" in {self.allowed}" if self.allowed else ""
        default = f" = {self.default}" if self.default else ""
        return f"{self.name}: {self.kind}{self.arity}{allowed}{default}"

    def constrain(self, tests: list[Term], item: Item) -> None:
        """Keeps of the tests what `.ods` can say, as a range where it can."""

        def hide(term: Term) -> Term | None:
            return (
                Term("unknown", f"isa<{term.parts[1]}>")
                if term.is_call("$is")
                else None
            )

        if self.enum:
            tests = [test.replaced(SELF, call("ordinal", SELF)) for test in tests]
        if self.kind.partition("(")[0] in _OPAQUE:
            unread = Term("unknown", self.summary)
            reads = (test.replaced(OWN_TYPE, ANY).mentions(SELF) for test in tests)
            tests = [
                unread if read and not _has_class_test(test) else test
                for test, read in zip(tests, reads, strict=True)
            ]
        whole = all_of(tests).mapped(hide)
        item.lose_conditions(whole, f"the constraint on `{self.name}`")
        tests = [test for test in weakened(whole).split("and") if test != TRUE]
        allowed, tests = _range(tests)
        self.allowed = allowed or self.allowed
        self.conditions = [readable(test) for test in tests if not unknowns(test)]


def _has_class_test(test: Term) -> bool:
    return any(part.is_call("$is") for part in test.walk())


def _range(tests: list[Term]) -> tuple[Term | None, list[Term]]:
    """What follows `in`, and the tests that it does not cover."""
    bounds: dict[str, tuple[Term, int]] = {}
    for test in tests:
        parts = test.split("or")
        if not all(len(part.parts) == 2 and part.parts[0] == SELF for part in parts):
            continue
        if all(part.form == "==" for part in parts):
            others = [other for other in tests if other != test]
            return union(part.parts[1] for part in parts), others
        number = number_of(test.parts[1])
        if test.form in ("<", "<=", ">", ">=") and number is not None:
            step = {"<": -1, ">": 1}.get(test.form, 0)
            bounds[test.form[0]] = test, number + step
    if len(bounds) < 2:
        return None, tests
    (low_test, low), (high_test, high) = bounds[">"], bounds["<"]
    others = [test for test in tests if test not in (low_test, high_test)]
    return operation("..", atom(low), atom(high)), others
