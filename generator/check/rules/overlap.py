"""Rules that undo themselves, and rules that an earlier one hides."""

from __future__ import annotations

from collections.abc import Iterator

from odsgen.generator.model.definitions import Op
from odsgen.generator.model.expressions import Expr


def covers(pattern: Expr, other: Expr, bound: dict[str, object]) -> bool:
    """Whether the pattern matches all that another pattern matches, or a rule builds."""
    if pattern.form == "bind":
        same = _identity(other)
        return pattern.value == "_" or bound.setdefault(pattern.value, same) == same
    if (other.form, other.value) == ("builtin", "Of") and pattern.value != "Of":
        return covers(pattern, other.arguments[0], bound)
    if pattern.form == "match":
        if other.form not in ("match", "build") or other.value.ref != pattern.value.ref:
            return False
        op: Op = pattern.value
        ours, theirs = (_without_defaults(op, e.named) for e in (pattern, other))
        results = {slot.name for slot in op.results}
        return (theirs.keys() - results) <= ours.keys() and all(
            covers(part, theirs[name], bound) if name in theirs else part.form == "bind"
            for name, part in ours.items()
        )
    if pattern.value == "Equals":
        return other in (pattern, pattern.arguments[0])
    if pattern.value == "Const" and other.value == "Constant":
        return covers(pattern.arguments[0], other.arguments[0], bound)
    if pattern.value == "Of" and other.form == "field":
        test = pattern.arguments[1]
        return bound.get(f":{other.value}") == test and covers(
            pattern.arguments[0], other, bound
        )
    if pattern.value == "Of":
        return (
            other.value == "Of"
            and pattern.arguments[1] == other.arguments[1]
            and covers(pattern.arguments[0], other.arguments[0], bound)
        )
    is_alike = other.value == pattern.value or (pattern.value, other.form) == (
        "Items",
        "list",
    )
    return (
        is_alike
        and len(pattern.arguments) == len(other.arguments)
        and all(
            covers(*pair, bound)
            for pair in zip(pattern.arguments, other.arguments, strict=True)
        )
    )


def _without_defaults(op: Op, parts: dict[str, Expr]) -> dict[str, Expr]:
    """To give an attribute's default, or to ask for it, is to leave it out."""
    defaults = {attr.name: attr.default for attr in op.attributes}
    return {
        name: part
        for name, part in parts.items()
        if defaults.get(name) != (part.arguments[0] if part.value == "Equals" else part)
    }


def demands(pattern: Expr, path: tuple[object, ...] = ()) -> Iterator[object]:
    """Each op, value and type that the pattern asks for, with the way to it."""
    if pattern.form == "match":
        if path:
            yield path, pattern.value.name
        for name, part in pattern.named.items():
            yield from demands(part, (*path, name))
    elif pattern.form == "builtin" and pattern.value in ("Equals", "Of"):
        yield path, pattern.arguments[-1]
        if pattern.value == "Of":
            yield from demands(pattern.arguments[0], path)
    elif pattern.form == "builtin":
        for at, part in enumerate(pattern.arguments):
            yield from demands(part, (*path, at))


def _identity(expr: Expr) -> object:
    if expr.form in ("bind", "field") and expr.value != "_":
        return expr.value
    return _identity(expr.arguments[0]) if expr.value == "Of" else object()


def rewrites_to_itself(pattern: Expr, replacement: Expr, is_guarded: bool) -> bool:
    """With a guard, only if the very op comes back: any change may make the guard fail."""
    tests: dict[str, object] = {
        f":{part.arguments[0].value}": part.arguments[1]
        for part in pattern.walk()
        if part.value == "Of" and part.arguments[0].form == "bind"
    }
    if is_guarded:
        tests |= {p.value: p.value for p in pattern.walk() if p.form == "bind"}
    pending = [replacement]
    while pending:
        found = pending.pop()
        if found.form == "build":
            changes_type = any(
                slot.name in found.keywords for slot in found.value.results
            )
            if not (is_guarded and changes_type) and covers(
                pattern, found, dict(tests)
            ):
                return True
        if found.form in ("build", "list"):
            pending += found.arguments
    return False
