"""Expressions of `.ods`, as the importer builds, simplifies and spells them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator

from attrs import astuple, evolve, frozen

_LEVELS = ["if", "or", "and", "not", "== != < <= > >=", "|", "..", "+ -", "* / %", "."]
_BINDING = {mark: at for at, level in enumerate(_LEVELS) for mark in level.split()}
_OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t"}


@frozen
class Term:
    """A field of a subclass is text, a term or a tuple of terms."""

    def walk(self) -> Iterator[Term]:
        yield self
        for value in astuple(self, recurse=False):
            for part in value if isinstance(value, tuple) else [value]:
                yield from part.walk() if isinstance(part, Term) else ()

    def mentions(self, other: Term) -> bool:
        return other in self.walk()

    def mapped(self, change: Callable[[Term], Term | None]) -> Term:
        """With each outermost part replaced for which `change` has an answer."""

        def visit(value: object) -> object:
            if isinstance(value, tuple):
                return tuple(map(visit, value))
            return value.mapped(change) if isinstance(value, Term) else value

        return change(self) or type(self)(*map(visit, astuple(self, recurse=False)))

    def replaced(self, old: Term, new: Term) -> Term:
        return self.mapped(lambda term: new if term == old else None)

    def split(self, operator: str) -> tuple[Term, ...]:
        """The operands of `and`, `or` or `|`; any other term is its only one."""
        if isinstance(self, Infix) and self.operator == operator:
            return self.operands
        return (self,)

    def __str__(self) -> str:
        raise NotImplementedError


@frozen
class Atom(Term):
    """A name, a literal or a whole type."""

    text: str

    def __str__(self) -> str:
        return self.text


@frozen
class Call(Term):
    name: str
    arguments: tuple[Term, ...]

    def __str__(self) -> str:
        return f"{self.name}({', '.join(map(str, self.arguments))})"


@frozen
class Keyword(Term):
    name: str
    value: Term

    def __str__(self) -> str:
        return f"{self.name} = {self.value}"


@frozen
class Member(Term):
    owner: Term
    name: str

    def __str__(self) -> str:
        return f"{_operand(self.owner)}.{self.name}"


@frozen
class Subscript(Term):
    items: Term
    index: Term

    def __str__(self) -> str:
        return f"{_operand(self.items)}[{self.index}]"


@frozen
class List(Term):
    items: tuple[Term, ...]

    def __str__(self) -> str:
        return f"[{', '.join(map(str, self.items))}]"


@frozen
class Comprehension(Term):
    function: str
    variable: Term
    items: Term
    body: Term

    def __str__(self) -> str:
        return f"{self.function}(for {self.variable} in {self.items}: {self.body})"


@frozen
class Infix(Term):
    operator: str
    operands: tuple[Term, ...]

    def __str__(self) -> str:
        separator = ".." if self.operator == ".." else f" {self.operator} "
        return separator.join(_operand(part, self.operator) for part in self.operands)


@frozen
class Not(Term):
    operand: Term

    def __str__(self) -> str:
        return f"not {_operand(self.operand, 'not')}"


@frozen
class If(Term):
    condition: Term
    then: Term
    otherwise: Term

    def __str__(self) -> str:
        parts = self.condition, self.then, self.otherwise
        return "if {} then {} else {}".format(*(_operand(p, "if") for p in parts))


@frozen
class Untranslated(Term):
    """C++ that may be true or false."""

    code: str

    def __str__(self) -> str:
        return self.code


@frozen
class MissingClass(Untranslated):
    """A test of a type for a C++ class that TableGen does not define."""

    type: Term


def _operand(term: Term, of: str = ".") -> str:
    """Its text, in parentheses unless it binds more tightly than that operator."""
    own = {Not: "not", If: "if"}.get(type(term))
    own = term.operator if isinstance(term, Infix) else own
    return f"({term})" if own and _BINDING[own] <= _BINDING[of] else str(term)


def atom(text: object) -> Term:
    return Atom(str(text))


TRUE, FALSE, ANY = atom("true"), atom("false"), atom("Any")
# What a constraint is about, until it is given a name.
SELF = atom("$_self")


def call(name: str, *arguments: Term, **keywords: Term) -> Term:
    return Call(name, (*arguments, *map(Keyword, keywords, keywords.values())))


def infix(operator: str, *operands: Term) -> Term:
    return Infix(operator, operands)


def isa(type: Term, allowed: Term | str) -> Term:
    return call("isa", type, atom(allowed) if isinstance(allowed, str) else allowed)


def _joined(
    operator: str, terms: Iterable[Term], neutral: Term, decisive: Term
) -> Term:
    parts = dict.fromkeys(part for term in terms for part in term.split(operator))
    parts.pop(neutral, None)
    if decisive in parts:
        return decisive
    return infix(operator, *parts) if len(parts) > 1 else next(iter(parts), neutral)


def all_of(terms: Iterable[Term]) -> Term:
    return _joined("and", terms, TRUE, FALSE)


def any_of(terms: Iterable[Term]) -> Term:
    return _joined("or", terms, FALSE, TRUE)


def union(sets: Iterable[Term]) -> Term:
    return _joined("|", sets, FALSE, ANY)


def negated(term: Term) -> Term:
    if term in (TRUE, FALSE):
        return FALSE if term == TRUE else TRUE
    if isinstance(term, Infix) and term.operator in _OPPOSITES:
        return Infix(_OPPOSITES[term.operator], term.operands)
    return term.operand if isinstance(term, Not) else Not(term)


def number_of(term: Term) -> int | None:
    return int(str(term)) if re.fullmatch(r"-?\d+", str(term)) else None


def equal_to(test: Term, subject: Term) -> list[Term]:
    """The `a` and `b` of `subject == a or subject == b`; none for any other test."""
    choices = []
    for part in test.split("or"):
        match part:
            case Infix("==", (left, right)) if left == subject:
                choices.append(right)
            case _:
                return []
    return choices


def isa_set(test: Term, subject: Term = SELF) -> Term | None:
    """The `S` of `isa(subject, S)`."""
    match test:
        case Call("isa", (type, allowed)) if type == subject:
            return allowed
    return None


def untranslated_code(term: Term) -> list[str]:
    found = (part.code for part in term.walk() if isinstance(part, Untranslated))
    return list(dict.fromkeys(found))


def of_a_dialect(type: Term, code: str) -> Term:
    """C++ that no builtin type passes."""
    return all_of([isa(type, "DialectType"), Untranslated(code)])


def weakened(term: Term) -> Term:
    """A condition with no C++ left in it, which refuses nothing that this accepts.

    A C++ class may gather builtin types, but not one that is a choice beside others.
    """

    def by_class(change: Callable[[MissingClass], Term]) -> Term:
        changed = term.mapped(
            lambda t: change(t) if isinstance(t, MissingClass) else None
        )
        return _weakened(changed, TRUE)

    has_class = any(isinstance(part, MissingClass) for part in term.walk())
    if not has_class or by_class(lambda _: FALSE) == FALSE:
        return _weakened(term, TRUE)
    return by_class(lambda test: of_a_dialect(test.type, test.code))


def _weakened(term: Term, unsure: Term) -> Term:
    match term:
        case Infix("and" | "or" as operator, operands):
            join = all_of if operator == "and" else any_of
            return join(_weakened(part, unsure) for part in operands)
        case Not(operand):
            return negated(_weakened(operand, negated(unsure)))
        case Comprehension() if not untranslated_code(term.items):
            body = _weakened(term.body, unsure)
            return unsure if body in (TRUE, FALSE) else evolve(term, body=body)
    return unsure if untranslated_code(term) else term


def quoted(text: str) -> str:
    """As a string of `.ods`."""
    visible = re.sub(r"[\0-\x08\x0b-\x1f\x7f]", " ", text)
    return '"' + "".join(_ESCAPES.get(letter, letter) for letter in visible) + '"'
