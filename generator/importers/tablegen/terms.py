"""Expressions of `.ods`, as the importer builds, simplifies and spells them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

_LEVELS = ["if", "or", "and", "not", "== != < <= > >=", "|", "..", "+ -", "* / %"]
_BINDING = {mark: at for at, level in enumerate(_LEVELS) for mark in level.split()}
_TIGHTEST = len(_LEVELS)
_OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t"}


class Term(NamedTuple):
    form: str
    """An operator, `atom`, `call`, `keyword`, `member`, `item`, `list` or `each`.

    Two forms have no spelling, and hold C++: `unknown` may be true or false, and
    `absent` tests for a class that `.ods` does not have, so nothing passes it.
    """
    text: str = ""
    parts: tuple[Term, ...] = ()

    def walk(self) -> Iterator[Term]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def mentions(self, other: Term) -> bool:
        return other in self.walk()

    def mapped(self, change: Callable[[Term], Term | None]) -> Term:
        """With each outermost part replaced for which `change` has an answer."""
        parts = (part.mapped(change) for part in self.parts)
        return change(self) or self._replace(parts=tuple(parts))

    def replaced(self, old: Term, new: Term) -> Term:
        return self.mapped(lambda term: new if term == old else None)

    def split(self, form: str) -> tuple[Term, ...]:
        """The operands of `and`, `or` or `|`; any other term is its only one."""
        return self.parts if self.form == form else (self,)

    def is_call(self, name: str) -> bool:
        return (self.form, self.text) == ("call", name)

    def __str__(self) -> str:
        return _spell(self, 0)


def _spell(term: Term, at_least: int) -> str:
    form, text, parts = term
    if form in _BINDING:
        level = _BINDING[form]
        spelled = [_spell(part, level + 1) for part in parts]
        if form == "if":
            text = "if {} then {} else {}".format(*spelled)
        elif form == "not":
            text = f"not {spelled[0]}"
        else:
            text = (form if form == ".." else f" {form} ").join(spelled)
        return f"({text})" if level < at_least else text
    match form:
        case "call":
            return f"{text}({', '.join(map(str, parts))})"
        case "keyword":
            return f"{text} = {parts[0]}"
        case "member":
            return f"{_spell(parts[0], _TIGHTEST)}.{text}"
        case "item":
            return f"{_spell(parts[0], _TIGHTEST)}[{parts[1]}]"
        case "list":
            return f"[{', '.join(map(str, parts))}]"
        case "each":
            return "{}(for {} in {}: {})".format(text, *parts)
    return text


def atom(text: object) -> Term:
    return Term("atom", str(text))


TRUE, FALSE, ANY = atom("true"), atom("false"), atom("Any")
# What a constraint is about, until it is given a name.
SELF = atom("$_self")


def call(name: str, *arguments: Term, **keywords: Term) -> Term:
    named = (Term("keyword", key, (value,)) for key, value in keywords.items())
    return Term("call", name, (*arguments, *named))


def member(owner: Term, name: str) -> Term:
    return Term("member", name, (owner,))


def operation(mark: str, *operands: Term) -> Term:
    return Term(mark, "", operands)


def listed(items: Iterable[Term]) -> Term:
    return Term("list", "", tuple(items))


def each(function: str, variable: Term, items: Term, body: Term) -> Term:
    return Term("each", function, (variable, items, body))


def isa(type: Term, allowed: Term | str) -> Term:
    return call("isa", type, atom(allowed) if isinstance(allowed, str) else allowed)


def _joined(form: str, terms: Iterable[Term], neutral: Term, decisive: Term) -> Term:
    parts = dict.fromkeys(part for term in terms for part in term.split(form))
    parts.pop(neutral, None)
    if decisive in parts:
        return decisive
    return operation(form, *parts) if len(parts) > 1 else next(iter(parts), neutral)


def all_of(terms: Iterable[Term]) -> Term:
    return _joined("and", terms, TRUE, FALSE)


def any_of(terms: Iterable[Term]) -> Term:
    return _joined("or", terms, FALSE, TRUE)


def union(sets: Iterable[Term]) -> Term:
    return _joined("|", sets, FALSE, ANY)


def negated(term: Term) -> Term:
    if term in (TRUE, FALSE):
        return FALSE if term == TRUE else TRUE
    if term.form in _OPPOSITES:
        return term._replace(form=_OPPOSITES[term.form])
    return term.parts[0] if term.form == "not" else operation("not", term)


def number_of(term: Term) -> int | None:
    return int(term.text) if re.fullmatch(r"-?\d+", str(term)) else None


def unknowns(term: Term) -> list[str]:
    found = (part.text for part in term.walk() if part.form in ("unknown", "absent"))
    return list(dict.fromkeys(found))


def weakened(term: Term, unsure: Term = TRUE) -> Term:
    """A condition with no C++ left in it, which refuses nothing that this accepts."""
    if term.form == "absent":
        return FALSE
    if term.form in ("and", "or"):
        join = all_of if term.form == "and" else any_of
        return join(weakened(part, unsure) for part in term.parts)
    if term.form == "not":
        return negated(weakened(term.parts[0], negated(unsure)))
    if term.form == "each" and not unknowns(term.parts[1]):
        body = weakened(term.parts[2], unsure)
        return (
            unsure
            if body in (TRUE, FALSE)
            else term._replace(parts=(*term.parts[:2], body))
        )
    return unsure if unknowns(term) else term


def quoted(text: str) -> str:
    """As a string of `.ods`."""
    visible = re.sub(r"[\0-\x08\x0b-\x1f\x7f]", " ", text)
    return '"' + "".join(_ESCAPES.get(letter, letter) for letter in visible) + '"'
