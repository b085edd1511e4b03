"""The sorts that operators take and give."""

from __future__ import annotations

from odsgen.generator.check.names.resolution import Env, as_test, coerce
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import sorts
from odsgen.generator.model.expressions import Expr, builtin, constant, negation
from odsgen.generator.model.sorts import Sort
from odsgen.generator.runtime.ops.requirements import negated
from odsgen.generator.runtime.support.diagnostics import error
from odsgen.generator.syntax import tree

_LONGEST_CHAIN = 200
_NUMBERS = ("int", "float", "any")


def check_unary(env: Env, expr: tree.Unary, hint: Sort) -> Expr:
    if expr.operator == "not":
        wanted = sorts.NEEDS if env.prefers_features else sorts.BOOL
        found = env.check(expr.operand, wanted)
        match found:
            case ex.Constant(str(feature), sort=sorts.NEEDS) if "." in feature:
                return ex.Constant(negated(feature), sort=sorts.NEEDS)
        return negation(as_test(found))
    operand = env.check(expr.operand, sorts.FLOAT)
    if expr.operator == "+":
        return operand
    if isinstance(operand, ex.Constant) and isinstance(operand.value, int | float):
        return constant(-operand.value)
    return ex.Unary("-", operand, sort=operand.sort)


def check_binary(env: Env, expr: tree.Binary, hint: Sort) -> Expr:
    spelling = expr.operator
    if spelling == "|":
        return _union(env, _chain(expr), hint)
    if spelling in ("and", "or"):
        return _logic(env, _chain(expr), spelling)
    if spelling in ("==", "!="):
        return _equality(env, expr)
    if spelling in ("+", "*"):
        first, *others = _chain(expr)
        if len(others) > _LONGEST_CHAIN:
            raise error(f"this joins more than {_LONGEST_CHAIN} terms", expr.span)
        found = env.infer(first)
        for other in others:
            found = _arithmetic(found, env.infer(other), expr)
        return found
    return _arithmetic(env.infer(expr.left), env.infer(expr.right), expr)


def _chain(expr: tree.Binary) -> list[tree.Expr]:
    """The terms of `a | b | c`, found without a recursion for each."""
    terms, rest = [expr.right], expr.left
    while isinstance(rest, tree.Binary) and rest.operator == expr.operator:
        terms.append(rest.right)
        rest = rest.left
    return [rest, *reversed(terms)]


def _union(env: Env, terms: list[tree.Expr], hint: Sort) -> Expr:
    first = env.infer(terms[0], hint)
    kind = first.sort.name
    wanted = {"type": sorts.SET, "set": sorts.SET, "enum": first.sort}.get(kind)
    wanted = wanted or sorts.CHOICES
    parts = [coerce(first, wanted, terms[0].span, "a choice")]
    parts += [env.check(term, wanted, "this choice") for term in terms[1:]]
    if wanted is sorts.SET:
        abouts = {part.sort.about for part in parts}
        about = abouts.pop() if len(abouts) == 1 else None
        return builtin("union", Sort("set", about=about), *parts)
    about = first.sort.about
    if kind == "enum" and about and env.checker.definition(about).is_flags:
        for part in parts[1:]:
            first = ex.Binary("|", first, part, sort=first.sort)
        return first
    item = first.sort.element
    for part, term in zip(parts, terms, strict=True):
        theirs = part.sort.element
        if not (both := sorts.common(item, theirs)):
            raise error(f"this choice must be {item}, but it is {theirs}", term.span)
        item = both
    return builtin("either", Sort("choices", item), *parts)


def _logic(env: Env, terms: list[tree.Expr], spelling: str) -> Expr:
    parts = [env.check(term, sorts.NEEDS, f"a side of `{spelling}`") for term in terms]
    if any(part.sort.name == "needs" for part in parts):
        return _of_features(parts, spelling)
    if len(parts) > _LONGEST_CHAIN:
        raise error(f"this joins more than {_LONGEST_CHAIN} terms", terms[0].span)
    found = parts[0]
    for part in parts[1:]:
        found = ex.Binary(spelling, found, part, sort=sorts.BOOL)
    return found


def _of_features(parts: list[Expr], spelling: str) -> Expr:
    """A test still spares the terms after it, where one of them may have no value."""
    for at, test in enumerate(parts[:-1]):
        rest = parts[at + 1 :]
        if test.sort.name != "needs" and any(map(_is_about_values, rest)):
            later, decided = _of_features(rest, spelling), constant(spelling == "or")
            branches = (decided, later) if spelling == "or" else (later, decided)
            parts = [*parts[:at], ex.If(test, *branches, sort=sorts.NEEDS)]
            break
    return builtin("all_of" if spelling == "and" else "any_of", sorts.NEEDS, *parts)


def _is_about_values(expr: Expr) -> bool:
    sorts_named = (e.sort.name for e in expr.walk() if isinstance(e, ex.Field))
    return not {"value", "list"}.isdisjoint(sorts_named)


def _equality(env: Env, expr: tree.Binary) -> Expr:
    left = as_test(env.infer(expr.left))
    right = as_test(env.infer(expr.right, left.sort))
    names = {left.sort.name, right.sort.name}
    if names & {"set", "choices"}:
        test = "isa(T, set)" if "set" in names else "contains(range, x)"
        message = f"`{expr.operator}` cannot test for one of several; use `{test}`"
        raise error(message, expr.span)
    if not sorts.common(left.sort, right.sort):
        hint = ""
        if "value" in names:
            hint = "; use `.type`" if "type" in names else "; use `const(...)`"
        raise error(f"{left.sort} never equals {right.sort}{hint}", expr.span)
    if names == {"value"}:
        same = builtin("same", sorts.BOOL, left, right)
        return same if expr.operator == "==" else negation(same)
    return ex.Binary(expr.operator, left, right, sort=sorts.BOOL)


def _arithmetic(left: Expr, right: Expr, expr: tree.Binary) -> Expr:
    spelling, sort = expr.operator, sorts.common(left.sort, right.sort)
    joins = spelling == "+" and {left.sort.name, right.sort.name} <= {"list", "any"}
    if joins or (spelling == "+" and sort and sort.name == "string"):
        return ex.Binary("+", left, right, sort=sort or sorts.LIST)
    may_join = spelling == "+" and sort is sorts.ANY
    for side in (left, right):
        if side.sort.name not in _NUMBERS and not may_join:
            hint = "; a constant's number is its `.value`" * (side.sort.name == "value")
            raise error(f"`{spelling}` takes numbers, not {side.sort}{hint}", expr.span)
    assert sort is not None
    if spelling == "..":
        return builtin("between", Sort("choices", sort), left, right)
    # A float may be given as an integer, which `divide` would round.
    if spelling == "/" and sorts.FLOAT not in (left.sort, right.sort):
        return builtin("divide", sort, left, right)
    result = sort if spelling in "+-*/%" else sorts.BOOL
    return ex.Binary(spelling, left, right, sort=result)
