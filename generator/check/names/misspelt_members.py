"""Judges `x.name` where the sort of `x` does not settle it, and the keys of targets."""

from __future__ import annotations

from collections.abc import Collection, Sequence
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
from odsgen.generator.check.sources import Declared
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import sorts
from odsgen.generator.model.definitions import Op
from odsgen.generator.model.expressions import OPERATION, Expr
from odsgen.generator.model.sorts import Sort
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Span, error
from odsgen.generator.runtime.support.spelling import is_near
from odsgen.generator.runtime.targets import keys
from odsgen.generator.syntax import tree

_MOST_COMPARISONS = 100_000


class Members:
    def __init__(
        self, checker: Checker, noted: list[tuple[Env, tree.Expr, Expr]]
    ) -> None:
        self._checker = checker
        self.known = Vocabulary(checker.sources)
        maps = (found for _, _, found in noted if isinstance(found, ex.Map))
        self._map_keys = {key for found in maps for key in found.entries}
        self._comparisons = 0
        self.at_hand: Declared | None = None
        """The definition whose expression is being judged."""
        self.about_foreign_ops: set[Declared | None] = set()

    def near(self, name: str, candidates: Collection[str]) -> str:
        """A clause to end a message with, where the name is one slip from a known one."""
        self._comparisons += len(candidates)
        if self._comparisons > _MOST_COMPARISONS:
            return ""
        alike = (each for each in candidates if abs(len(each) - len(name)) < 4)
        meant = min((each for each in alike if is_near(name, each)), default="")
        return f"; did you mean `{meant}`?" if meant else ""

    def warn(self, message: str, span: Span) -> None:
        self._checker.diagnostics.append(Diagnostic(message, span, severity="warning"))

    def ops(self, owner: Expr) -> list[Op] | None:
        """The ops that it can be: none where it can be any, and None for another's."""
        names: Sequence[str] = ()
        match owner:
            case ex.OPERATION if self.at_hand and self.at_hand.keyword == "op":
                return [self._checker.draft(self.at_hand, "head")]
            case ex.Build(ref):
                return [self._checker.built[ref]]
            case ex.Lookup(symbol, names):
                for op in () if names else self.ops(OPERATION) or ():
                    same = (each for each in op.lookups if each.symbol == symbol)
                    names = [name for each in same for name in each.ops]
            case ex.Builtin("parent", (child,)):
                inner = self.ops(child) or ()
                lists = [[n for t in op.traits for n in t.arguments] for op in inner]
                names = list(chain(*lists)) if all(lists) else []
        found = [self._checker.sources.op(name) for name in dict.fromkeys(names)]
        ours = list(filter(None, found))
        return list(map(self._checker.head, ours)) if ours == found else None

    def sorts_of(self, expr: Expr) -> list[Sort]:
        """Those that it can have, where the checker took it for anything; else none."""
        if expr.sort != sorts.ANY:
            return [expr.sort]
        if isinstance(expr, ex.Index):
            items = [sort.item for sort in self.sorts_of(expr.owner)]
            return list(filter(None, items)) if all(items) else []
        if not isinstance(expr, ex.Member):
            return []
        owner, name = expr.owner, expr.name
        if isinstance(owner, ex.Map) and name in owner.entries:
            return self.sorts_of(owner.entries[name])
        found = []
        for sort in self.sorts_of(owner):
            members = members_of(sort)
            if name in members:
                found.append(members[name])
            elif parameter := parameters_of(self._checker, sort).get(name):
                found.append(parameter.kind.sort)
            elif sort.name == "op":
                parts = map(fields_of, self.ops(owner) or self._only_with(name))
                found += [each[name].sort for each in parts if name in each]
        return [] if sorts.ANY in found else list(dict.fromkeys(found))

    def _only_with(self, part: str) -> list[Op]:
        """The ops that have a part of that name, if they are few and all the user's."""
        owners = self.known.own_parts(OPS).get(part, [])
        is_few = len(owners) < 10 and all(each.keyword == "op" for each in owners)
        if not is_few or vocabulary.is_built_in_part(part, OPS):
            return []
        return list(map(self._checker.head, owners))

    def member(self, owner: Expr, name: str, span: Span) -> None:
        possible = self.sorts_of(owner)
        if isinstance(owner, ex.Map):
            self.require_among(name, owner.entries, "this map", span)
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
            self.require_among(name, known, " or ".join(map(str, possible)), span)

    def require_among(
        self, name: str, known: Collection[str], owner: str, span: Span
    ) -> None:
        if name not in known:
            hint = self._checker.hint(name, known)
            if "op" in known and name in members_of(sorts.TYPE):
                hint = f"; its type has, as `.type.{name}`"
            raise error(f"{owner} has no `{name}`{hint}", span)

    def _is_part(self, name: str, keywords: tuple[str, ...]) -> bool:
        is_own = name in self.known.own_parts(keywords)
        return is_own or vocabulary.is_built_in_part(name, keywords)

    def _part(self, owner: Expr, name: str, span: Span) -> None:
        if ops := self.ops(owner):
            known = set(members_of(sorts.OP)).union(*map(part_names, ops))
            self.require_among(name, known, " or ".join(op.name for op in ops), span)
        elif name not in self._op_members:
            # Of an op that we do not define, any attribute can be read.
            is_open = ops is None or self.at_hand in self.about_foreign_ops
            self._require_somewhere(name, span, of_op=True, is_open=is_open)

    def _member_of_anything(self, owner: Expr, name: str, span: Span) -> None:
        known, words = self._all_members, self.known
        if name not in known and name not in words.target_keys:
            is_target = any(isinstance(part, ex.TargetValue) for part in owner.walk())
            is_open = is_target or words.has_open_externs
            self._require_somewhere(name, span, of_op=False, is_open=is_open)

    @cached_property
    def _op_members(self) -> set[str]:
        common = "sym_name", "sym_visibility", "function_type", "callee", "value"
        return {*members_of(sorts.OP), *self.known.own_parts(OPS), *common}

    @cached_property
    def _all_members(self) -> set[str]:
        parameters = self.known.own_parts(PARAMETRICS)
        return {*MEMBER_NAMES, *self._op_members, *parameters, *self._map_keys}

    def _require_somewhere(
        self, name: str, span: Span, of_op: bool, is_open: bool
    ) -> None:
        kinds = [OPS] if of_op else [OPS, PARAMETRICS]
        likely = self._op_members if of_op else self._all_members
        near = self.near(name, likely)
        if is_open or any(self._is_part(name, keywords) for keywords in kinds):
            if near:
                self.warn(f"`{name}` may be misspelt{near}", span)
        elif near or name not in vocabulary.xdsl_attributes():
            hint = near or self._checker.hint(name, likely)
            if of_op:
                hint = hint or "; if another dialect's op has it, `use` that dialect"
            owner = "op" if of_op else "op, type or value"
            raise error(f"no {owner} has `{name}`{hint}", span)

    def target_key(self, key: tuple[str, ...], span: Span) -> None:
        """A JSON file or `--set` may add any key, so only a near miss is suspect."""
        for at, step in enumerate(key):
            rule = keys.RULES.get(key[:at])
            if rule and rule.kind != "a map":
                raise error(f"`{'.'.join(key[:at])}` is {rule.kind}, not a map", span)
            if key[: at + 1] not in keys.RULES and step not in self.known.target_keys:
                if near := self.near(step, self.known.target_keys):
                    self.warn(f"no target has the key `{step}`{near}", span)
