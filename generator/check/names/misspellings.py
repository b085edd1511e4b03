"""Finds the names that only a run could look up, and that no run can find.

Where an expression has no value, a `verify` passes and a rule declines. So a misspelt
member, op name or target key would turn them off without a word. This comes after all
else, since it asks about other ops, whose own heads may need the one at hand.
"""

from __future__ import annotations

from odsgen.generator.check.checker import Checker
from odsgen.generator.check.names.misspelt_members import Members
from odsgen.generator.check.names.misspelt_strings import Strings, place_of, strings_in
from odsgen.generator.model import expressions as ex
from odsgen.generator.model.expressions import Expr
from odsgen.generator.syntax import tree


def check_spelling(checker: Checker) -> None:
    noted, checker.noted = checker.noted, []
    members = Members(checker, noted)
    strings = Strings(checker, members)
    # Comparisons go first: one may show that an op is of a dialect that we do not know.
    for env, written, found in sorted(noted, key=lambda n: type(n[1]) is tree.Member):
        members.at_hand = env.op
        with checker:
            _check(members, strings, written, found)


def _check(members: Members, strings: Strings, written: tree.Expr, found: Expr) -> None:
    span = written.span
    match found:
        case ex.Member(owner) if isinstance(written, tree.Member):
            members.member(owner, *written.name)
        case ex.TargetValue(key) if span.text.startswith("target"):
            members.target_key(key, span)
        case ex.Index(ex.Map() as owner, index):
            for name in strings_in(index):
                members.member(owner, name, place_of(name, span))
        case _ if isinstance(written, tree.Member):
            return
        case ex.Binary("==" | "!=", left, right):
            strings.require_comparable(left, right, span)
            strings.comparison(left, right, span)
        case ex.Builtin("contains" | "count" | "index_of", (items, _)) if (
            items.sort.name == "string"
        ):
            pass  # Any text may be a part of a string.
        case ex.Builtin("contains" | "count" | "index_of", (items, item)):
            strings.comparison(items, item, span)
        case ex.Builtin("starts_with", (text, starts)) if strings.is_op_name(text):
            for start in strings_in(starts):
                strings.op_name(start, place_of(start, span), is_prefix=True)
