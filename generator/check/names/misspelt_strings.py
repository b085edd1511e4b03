"""Judges the strings that are compared with an op's name, a case or a target's value."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, product, starmap

from odsgen.generator.check.checker import Checker
from odsgen.generator.check.names import vocabulary
from odsgen.generator.check.names.misspelt_members import Members
from odsgen.generator.check.sources import builtin_files
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import sorts
from odsgen.generator.model.expressions import OPERATION, Expr
from odsgen.generator.model.sorts import Sort
from odsgen.generator.runtime.ops.requirements import feature_word
from odsgen.generator.runtime.support.diagnostics import Span, error
from odsgen.generator.runtime.support.spelling import is_near
from odsgen.generator.runtime.targets import keys


def strings_in(expr: Expr) -> Iterator[str]:
    """Those that it is, or lists."""
    match expr:
        case ex.Constant(str(text), sort=sorts.STRING):
            yield text
        case ex.If(_, then, otherwise):
            yield from chain(strings_in(then), strings_in(otherwise))
        case ex.List() | ex.Builtin("either") | ex.Binary("+", sort=Sort("list")):
            yield from chain(*map(strings_in, expr.children))


def place_of(text: str, within: Span) -> Span:
    at = within.text.find(f'"{text}"')
    start = within.start + at
    return within if at < 0 else Span(within.source, start, start + len(text) + 2)


class Strings:
    def __init__(self, checker: Checker, members: Members) -> None:
        self._checker = checker
        self._members = members

    def require_comparable(self, left: Expr, right: Expr, span: Span) -> None:
        pairs = list(product(*map(self._members.sorts_of, (left, right))))
        is_about_parts = isinstance(left, ex.Member) or isinstance(right, ex.Member)
        if is_about_parts and pairs and not any(starmap(_may_be_equal, pairs)):
            raise error(f"{pairs[0][0]} never equals {pairs[0][1]}", span)

    def comparison(self, left: Expr, right: Expr, span: Span) -> None:
        for one, other in (left, right), (right, left):
            for text in strings_in(other):
                with self._checker:
                    self._string(one, text, place_of(text, span))

    def is_op_name(self, expr: Expr) -> bool:
        match expr:
            case ex.Builtin("op_name" | "defining_name"):
                return True
            case ex.For(body=body):
                return self.is_op_name(body)
            case ex.Member(owner, "name"):
                return self._members.sorts_of(owner) == [sorts.OP]
        return False

    def _string(self, compared: Expr, text: str, span: Span) -> None:
        """That what is compared with the text can be that text."""
        match compared:
            case _ if self.is_op_name(compared):
                self.op_name(text, span)
            case ex.TargetValue(key):
                self._target_value(key, text, span)
            case ex.Builtin("text", (shown,)):
                enum = shown.sort.name == "enum" and shown.sort.about
                if enum and not (found := self._checker.definition(enum)).is_flags:
                    cases = {case.name for case in found.cases}
                    self._members.require_among(text, cases, enum.name, span)
            case ex.Field(name, sort=sorts.STRING):
                ops = self._members.ops(OPERATION) or ()
                attrs = (a for op in ops for a in op.attributes if a.name == name)
                for choices in (set(strings_in(a.allowed)) for a in attrs if a.allowed):
                    near = text not in choices and self._members.near(text, choices)
                    if near:
                        self._members.warn(f"`{name}` is never `{text}`{near}", span)
            case ex.Local() | ex.Member():
                # It may hold an op's name.
                names = self._op_names(text.partition(".")[0]) if "." in text else set()
                if text not in names and (near := self._members.near(text, names)):
                    self._members.warn(f"there is no op `{text}`{near}", span)

    def _target_value(self, key: tuple[str, ...], text: str, span: Span) -> None:
        if key in (("features",), ("cpu",)):
            noun, kind = ("CPU", "cpus") if key == ("cpu",) else ("feature", "features")
            names, word = vocabulary.built_in_names(kind), text.lstrip("+-")
            if word not in names and word not in (*map(feature_word, names), "native"):
                hint = self._checker.hint(word, names)
                self._members.warn(f"LLVM has no {noun} `{word}`{hint}", span)
        elif complaint := keys.complaint(key, text) if key != ("cache",) else None:
            raise error(complaint, span)

    def _op_names(self, dialect: str) -> set[str]:
        def collect() -> set[str]:
            module = self._checker.sources.named(dialect)
            names = {f"{dialect}.{n}" for n in module.tables["op"]} if module else set()
            if not module or module.home.is_builtin:
                names.update(vocabulary.xdsl_ops(dialect))
            return names

        return self._checker.once(("op names", dialect), collect)

    def op_name(self, text: str, span: Span, is_prefix: bool = False) -> None:
        dialect, dot, rest = text.partition(".")
        if not dot:
            if text and not is_prefix:
                message = f"an op's name starts with its dialect, unlike `{text}`"
                raise error(message, span)
            return
        module = self._checker.sources.named(dialect)
        if module and rest in module.tables["op"]:
            return  # Without loading xDSL's dialect of that name, which is slow.
        names, homes = self._op_names(dialect), self._checker.sources.namespaces

        def is_known(among: set[str], name: str) -> bool:
            found = name, name.replace(".intr.", ".", 1)
            if is_prefix:
                return any(each.startswith(found) for each in among)
            return not among.isdisjoint(found)

        if is_known(names, text) or (names and self._members.known.names_raw_op(text)):
            return
        near = "" if is_prefix else self._members.near(text, names)
        dialects = {*builtin_files(), *(home.name for home in homes)}
        for other in () if names else sorted(dialects):
            is_slip = is_near(dialect, other) or _lacks_a_letter(dialect, other)
            if is_slip and is_known(self._op_names(other), f"{other}.{rest}"):
                near = f"; did you mean `{other}.{rest}`?"
        # A built-in dialect may lack some of upstream's ops.
        if near or (module and not module.home.is_builtin):
            what = "no op's name starts with" if is_prefix else "there is no op"
            message = f"{what} `{text}`{near or self._checker.hint(text, names)}"
            raise error(message, span)
        if module:
            self._members.warn(f"odsgen does not define `{text}`", span)
        self._members.about_foreign_ops.add(self._members.at_hand)


def _may_be_equal(one: Sort, other: Sort) -> bool:
    """An `i1` attribute may be compared with `true`, or with 1."""
    are_numbers = {one.name, other.name} <= {"bool", "int", "float"}
    return are_numbers or sorts.common(one, other) is not None


def _lacks_a_letter(name: str, other: str) -> bool:
    return any(name == other[:at] + other[at + 1 :] for at in range(len(other)))
