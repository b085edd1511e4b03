"""Finds the names that only a run could look up, and that no run can find.

Where an expression has no value, a `verify` passes and a rule declines. So a misspelt
member, op name or target key would turn them off without a word. This comes after all
else, since it asks about other ops, whose own heads may need the one at hand.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import chain

from odsgen.generator.check.checker import Checker
from odsgen.generator.check.expressions.members import (
    MEMBER_NAMES,
    members_of,
    parameters_of,
)
from odsgen.generator.check.names import vocabulary
from odsgen.generator.check.names.resolution import Env
from odsgen.generator.check.names.vocabulary import OPS, PARAMETRICS, Vocabulary
from odsgen.generator.check.ops.signatures import fields_of, part_names
from odsgen.generator.check.sources import Declared, builtin_files
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import sorts
from odsgen.generator.model.definitions import Op
from odsgen.generator.model.expressions import OPERATION, Expr
from odsgen.generator.model.sorts import Sort
from odsgen.generator.runtime.ops.requirements import feature_word
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Span, error
from odsgen.generator.runtime.targets import keys
from odsgen.generator.runtime.targets.misspellings import is_near
from odsgen.generator.syntax import tree

_MOST_COMPARISONS = 100_000


def check_spelling(checker: Checker) -> None:
    noted, checker.noted = checker.noted, []
    spelling = _Spelling(checker, noted)
    # Comparisons go first: one may show that an op is of a dialect that we do not know.
    for env, written, found in sorted(noted, key=lambda n: type(n[1]) is tree.Member):
        with checker:
            spelling.check(env, written, found)


def _strings(expr: Expr) -> Iterator[str]:
    """Those that it is, or lists."""
    match expr:
        case ex.Constant(str(text), sort=sorts.STRING):
            yield text
        case ex.If(_, then, otherwise):
            yield from chain(_strings(then), _strings(otherwise))
        case ex.List() | ex.Builtin("either") | ex.Binary("+", sort=Sort("list")):
            yield from chain(*map(_strings, expr.children))


def _place_of(text: str, within: Span) -> Span:
    at = within.text.find(f'"{text}"')
    start = within.start + at
    return within if at < 0 else Span(within.source, start, start + len(text) + 2)


class _Spelling:
    def __init__(
        self, checker: Checker, noted: list[tuple[Env, tree.Expr, Expr]]
    ) -> None:
        self._checker = checker
        self._known = Vocabulary(checker.sources)
        maps = (found for _, _, found in noted if isinstance(found, ex.Map))
        self._map_keys = {key for found in maps for key in found.entries}
        self._comparisons = 0
        self._about_foreign_ops: set[Declared | None] = set()

    def check(self, env: Env, written: tree.Expr, found: Expr) -> None:
        self._at_hand, span = env.op, written.span
        match found:
            case ex.Member(owner) if isinstance(written, tree.Member):
                self._member(owner, *written.name)
            case ex.TargetValue(key) if span.text.startswith("target"):
                self._target_key(key, span)
            case ex.Index(ex.Map() as owner, index):
                for name in _strings(index):
                    self._member(owner, name, _place_of(name, span))
            case _ if isinstance(written, tree.Member):
                return
            case ex.Binary("==" | "!=", left, right):
                self._require_comparable(left, right, span)
                self._comparison(left, right, span)
            case ex.Builtin("contains" | "count" | "index_of", (items, item)):
                self._comparison(items, item, span)
            case ex.Builtin("starts_with", (text, starts)) if self._is_op_name(text):
                for start in _strings(starts):
                    self._op_name(start, _place_of(start, span), is_prefix=True)

    def _near(self, name: str, candidates: Collection[str]) -> str:
        """A clause to end a message with, where the name is one slip from a known one."""
        self._comparisons += len(candidates)
        if self._comparisons > _MOST_COMPARISONS:
            return ""
        alike = (each for each in candidates if abs(len(each) - len(name)) < 4)
        meant = min((each for each in alike if is_near(name, each)), default="")
        return f"; did you mean `{meant}`?" if meant else ""

    def _warn(self, message: str, span: Span) -> None:
        self._checker.diagnostics.append(Diagnostic(message, span, severity="warning"))

    # Members

    def _ops(self, owner: Expr) -> list[Op] | None:
        """The ops that it can be: none where it can be any, and None for another's."""
        names: Sequence[str] = ()
        match owner:
            case ex.OPERATION if self._at_hand and self._at_hand.keyword == "op":
                return [self._checker.draft(self._at_hand, "head")]
            case ex.Build(ref):
                return [self._checker.built[ref]]
            case ex.Lookup(symbol, names):
                for op in () if names else self._ops(OPERATION) or ():
                    parts = (
                        part for check in op.checks for part in check.condition.walk()
                    )
                    lookups = (part for part in parts if isinstance(part, ex.Lookup))
                    names = [
                        n for each in lookups if each.symbol == symbol for n in each.ops
                    ]
            case ex.Builtin("parent", (child,)):
                inner = self._ops(child) or ()
                lists = [[n for t in op.traits for n in t.arguments] for op in inner]
                names = list(chain(*lists)) if all(lists) else []
        found = [self._checker.sources.op(name) for name in dict.fromkeys(names)]
        ours = list(filter(None, found))
        return list(map(self._checker.head, ours)) if ours == found else None

    def _sorts(self, expr: Expr) -> list[Sort]:
        """Those that it can have, where the checker took it for anything; else none."""
        if expr.sort != sorts.ANY:
            return [expr.sort]
        if isinstance(expr, ex.Index):
            items = [sort.item for sort in self._sorts(expr.owner)]
            return list(filter(None, items)) if all(items) else []
        if not isinstance(expr, ex.Member):
            return []
        owner, name = expr.owner, expr.name
        if isinstance(owner, ex.Map) and name in owner.entries:
            return self._sorts(owner.entries[name])
        found = []
        for sort in self._sorts(owner):
            members = members_of(sort)
            if name in members:
                found.append(members[name])
            elif parameter := parameters_of(self._checker, sort).get(name):
                found.append(parameter.kind.sort)
            elif sort.name == "op":
                parts = map(fields_of, self._ops(owner) or self._only_with(name))
                found += [each[name].sort for each in parts if name in each]
        return [] if sorts.ANY in found else list(dict.fromkeys(found))

    def _only_with(self, part: str) -> list[Op]:
        """The ops that have a part of that name, if they are few and all the user's."""
        owners = self._known.own_parts(OPS).get(part, [])
        is_few = len(owners) < 10 and all(each.keyword == "op" for each in owners)
        if not is_few or vocabulary.is_built_in_part(part, OPS):
            return []
        return list(map(self._checker.head, owners))

    def _member(self, owner: Expr, name: str, span: Span) -> None:
        possible = self._sorts(owner)
        if isinstance(owner, ex.Map):
            self._require_among(name, owner.entries, "this map", span)
        elif not possible or sorts.MAP in possible:
            self._member_of_anything(owner, name, span)
        elif any(name in members_of(sort) for sort in possible):
            return
        elif sorts.OP in possible:
            self._part(owner, name, span)
        else:
            known = {each for sort in possible for each in members_of(sort)}
            for sort in possible:
                known.update(parameters_of(self._checker, sort))
                is_open = sort.name in ("type", "attribute") and not sort.about
                if is_open and self._is_part(name, PARAMETRICS):
                    return
            self._require_among(name, known, " or ".join(map(str, possible)), span)

    def _require_among(
        self, name: str, known: Collection[str], owner: str, span: Span
    ) -> None:
        if name not in known:
            hint = self._checker.hint(name, known)
            if "op" in known and name in members_of(sorts.TYPE):
                hint = f"; its type has, as `.type.{name}`"
            raise error(f"{owner} has no `{name}`{hint}", span)

    def _is_part(self, name: str, keywords: tuple[str, ...]) -> bool:
        is_own = name in self._known.own_parts(keywords)
        return is_own or vocabulary.is_built_in_part(name, keywords)

    def _part(self, owner: Expr, name: str, span: Span) -> None:
        if ops := self._ops(owner):
            known = set(members_of(sorts.OP)).union(*map(part_names, ops))
            self._require_among(name, known, " or ".join(op.name for op in ops), span)
        elif name not in self._op_members:
            # Of an op that we do not define, any attribute can be read.
            is_open = ops is None or self._at_hand in self._about_foreign_ops
            self._require_somewhere(name, self._op_members, (OPS,), is_open, span)

    def _member_of_anything(self, owner: Expr, name: str, span: Span) -> None:
        known, words = self._all_members, self._known
        if name not in known and name not in words.target_keys:
            is_target = any(isinstance(part, ex.TargetValue) for part in owner.walk())
            is_open = is_target or words.has_open_externs
            self._require_somewhere(name, known, (OPS, PARAMETRICS), is_open, span)

    @cached_property
    def _op_members(self) -> set[str]:
        common = "sym_name", "sym_visibility", "function_type", "callee", "value"
        return {*members_of(sorts.OP), *self._known.own_parts(OPS), *common}

    @cached_property
    def _all_members(self) -> set[str]:
        parameters = self._known.own_parts(PARAMETRICS)
        return {*MEMBER_NAMES, *self._op_members, *parameters, *self._map_keys}

    def _require_somewhere(
        self,
        name: str,
        likely: Collection[str],
        kinds: tuple[tuple[str, ...], ...],
        is_open: bool,
        span: Span,
    ) -> None:
        near = self._near(name, likely)
        if is_open or any(self._is_part(name, keywords) for keywords in kinds):
            if near:
                self._warn(f"`{name}` may be misspelt{near}", span)
        elif near or name not in vocabulary.xdsl_attributes():
            hint = near or self._checker.hint(name, likely)
            if len(kinds) == 1:
                hint = hint or "; if another dialect's op has it, `use` that dialect"
            owner = "op" if len(kinds) == 1 else "op, type or value"
            raise error(f"no {owner} has `{name}`{hint}", span)

    def _target_key(self, key: tuple[str, ...], span: Span) -> None:
        """A JSON file or `--set` may add any key, so only a near miss is suspect."""
        for at, step in enumerate(key):
            rule = keys.RULES.get(key[:at])
            if rule and rule.kind != "a map":
                raise error(f"`{'.'.join(key[:at])}` is {rule.kind}, not a map", span)
            if key[: at + 1] not in keys.RULES and step not in self._known.target_keys:
                if near := self._near(step, self._known.target_keys):
                    self._warn(f"no target has the key `{step}`{near}", span)

    # Comparisons

    def _require_comparable(self, left: Expr, right: Expr, span: Span) -> None:
        pairs = [(a, b) for a in self._sorts(left) for b in self._sorts(right)]
        is_about_parts = isinstance(left, ex.Member) or isinstance(right, ex.Member)
        # An `i1` attribute may be compared with `true`, or with 1.
        numbers = {"bool", "int", "float"}
        if is_about_parts and pairs:
            if not any(
                sorts.common(a, b) or {a.name, b.name} <= numbers for a, b in pairs
            ):
                raise error(f"{pairs[0][0]} never equals {pairs[0][1]}", span)

    def _comparison(self, left: Expr, right: Expr, span: Span) -> None:
        for one, other in (left, right), (right, left):
            for text in _strings(other):
                with self._checker:
                    self._string(one, text, _place_of(text, span))

    def _is_op_name(self, expr: Expr) -> bool:
        match expr:
            case ex.For(body=body):
                return self._is_op_name(body)
            case ex.Member(owner, "name"):
                return self._sorts(owner) == [sorts.OP]
        return isinstance(expr, ex.Builtin) and expr.name in (
            "op_name",
            "defining_name",
        )

    def _string(self, compared: Expr, text: str, span: Span) -> None:
        """That what is compared with the text can be that text."""
        match compared:
            case _ if self._is_op_name(compared):
                self._op_name(text, span)
            case ex.TargetValue(key):
                self._target_value(key, text, span)
            case ex.Builtin("text", (shown,)):
                enum = shown.sort.name == "enum" and shown.sort.about
                if enum and not (found := self._checker.definition(enum)).is_flags:
                    cases = {case.name for case in found.cases}
                    self._require_among(text, cases, enum.name, span)
            case ex.Field(name, sort=sorts.STRING):
                attrs = (a for op in self._ops(OPERATION) or () for a in op.attributes)
                for allowed in (
                    a.allowed for a in attrs if a.name == name and a.allowed
                ):
                    choices = set(_strings(allowed))
                    if text not in choices and (near := self._near(text, choices)):
                        self._warn(f"`{name}` is never `{text}`{near}", span)
            case ex.Local() | ex.Member():
                # It may hold an op's name.
                names = self._op_names(text.partition(".")[0]) if "." in text else set()
                if text not in names and (near := self._near(text, names)):
                    self._warn(f"there is no op `{text}`{near}", span)

    def _target_value(self, key: tuple[str, ...], text: str, span: Span) -> None:
        if key in (("features",), ("cpu",)):
            noun, kind = ("CPU", "cpus") if key == ("cpu",) else ("feature", "features")
            names, word = vocabulary.built_in_names(kind), text.lstrip("+-")
            if word not in names and word not in (*map(feature_word, names), "native"):
                hint = self._checker.hint(word, names)
                self._warn(f"LLVM has no {noun} `{word}`{hint}", span)
        elif complaint := keys.complaint(key, text) if key != ("cache",) else None:
            raise error(complaint, span)

    def _op_names(self, dialect: str) -> set[str]:
        key = "op names", dialect
        if key not in self._checker.memo:
            module = self._checker.sources.named(dialect)
            names = {f"{dialect}.{n}" for n in module.tables["op"]} if module else set()
            if not module or module.home.is_builtin:
                names.update(vocabulary.xdsl_ops(dialect))
            self._checker.memo[key] = names
        found: set[str] = self._checker.memo[key]
        return found

    def _op_name(self, text: str, span: Span, is_prefix: bool = False) -> None:
        dialect, dot, rest = text.partition(".")
        if not dot:
            if text and not is_prefix:
                raise error(
                    f"an op's name starts with its dialect, unlike `{text}`", span
                )
            return
        names, homes = self._op_names(dialect), self._checker.sources.namespaces

        def is_known(among: set[str], name: str) -> bool:
            found = name, name.replace(".intr.", ".", 1)
            if is_prefix:
                return any(each.startswith(found) for each in among)
            return not among.isdisjoint(found)

        if is_known(names, text) or (names and self._known.names_raw_op(text)):
            return
        module = self._checker.sources.named(dialect)
        near = "" if is_prefix else self._near(text, names)
        for other in (
            () if names else sorted({*builtin_files(), *(h.name for h in homes)})
        ):
            is_slip = is_near(dialect, other) or _lacks_a_letter(dialect, other)
            if is_slip and is_known(self._op_names(other), f"{other}.{rest}"):
                near = f"; did you mean `{other}.{rest}`?"
        # A built-in dialect may lack some of upstream's ops.
        if near or (module and not module.home.is_builtin):
            what = "no op's name starts with" if is_prefix else "there is no op"
            raise error(
                f"{what} `{text}`{near or self._checker.hint(text, names)}", span
            )
        if module:
            self._warn(f"odsgen does not define `{text}`", span)
        self._about_foreign_ops.add(self._at_hand)


def _lacks_a_letter(name: str, other: str) -> bool:
    return any(name == other[:at] + other[at + 1 :] for at in range(len(other)))
