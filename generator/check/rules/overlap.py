"""Rules that undo themselves, and rules that an earlier one hides."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar, assert_never

from odsgen.generator.model import expressions as ex
from odsgen.generator.model import patterns as pat
from odsgen.generator.model.definitions import Op
from odsgen.generator.model.expressions import Expr

_Bound = dict[str, object]
_Part = TypeVar("_Part", bound=pat.Pattern | Expr)


def covers(pattern: pat.Pattern, other: pat.Pattern | Expr, bound: _Bound) -> bool:
    """Whether the pattern matches all that another pattern matches, or a rule builds."""
    match pattern, other:
        case pat.Bind(name), _:
            same = _identity(other)
            return name == "_" or bound.setdefault(name, same) == same
        case pat.Typed(inner, allowed), pat.Typed(narrower, theirs):
            return allowed == theirs and covers(inner, narrower, bound)
        case pat.Typed(inner, allowed), ex.Field(name):
            return bound.get(f":{name}") == allowed and covers(inner, other, bound)
        case _, pat.Typed(inner):
            return covers(pattern, inner, bound)
        case pat.Match(), pat.Match(Op(ref=ref), parts) | ex.Build(ref, _, parts):
            return pattern.op.ref == ref and _covers_parts(pattern, parts, bound)
        case pat.Equals(value), _:
            return other in (pattern, value)
        case pat.Const(inner), pat.Const(held) | ex.Builtin("Constant", (held, *_)):
            return covers(inner, held, bound)
        case pat.Items(first, None), ex.List(items):
            return _covers_each(first, items, bound)
        case pat.Items(_, rest), pat.Items(_, more) if bool(rest) == bool(more):
            return _covers_each(pat.children(pattern), pat.children(other), bound)
    return False


def _covers_each(
    patterns: Sequence[pat.Pattern], others: Sequence[_Part], bound: _Bound
) -> bool:
    pairs = zip(patterns, others, strict=True)
    return len(patterns) == len(others) and all(covers(*pair, bound) for pair in pairs)


def _covers_parts(root: pat.Match, parts: Mapping[str, _Part], bound: _Bound) -> bool:
    op = root.op
    ours, theirs = _without_defaults(op, root.parts), _without_defaults(op, parts)
    results = {slot.name for slot in op.results}
    if not (theirs.keys() - results) <= ours.keys():
        return False
    return all(
        covers(p, theirs[name], bound) if name in theirs else isinstance(p, pat.Bind)
        for name, p in ours.items()
    )


def _without_defaults(op: Op, parts: Mapping[str, _Part]) -> dict[str, _Part]:
    """To give an attribute's default, or to ask for it, is to leave it out."""
    defaults = {attr.name: attr.default for attr in op.attributes}
    return {
        name: part
        for name, part in parts.items()
        if defaults.get(name) != (part.value if isinstance(part, pat.Equals) else part)
    }


def demands(pattern: pat.Pattern, path: tuple[object, ...] = ()) -> Iterator[object]:
    """Each op, value and type that the pattern asks for, with the way to it."""
    match pattern:
        case pat.Match(op, parts):
            if path:
                yield path, op.name
            for name, part in parts.items():
                yield from demands(part, (*path, name))
        case pat.Equals(value):
            yield path, value
        case pat.Typed(inner, allowed):
            yield path, allowed
            yield from demands(inner, path)
        case pat.Bind() | pat.Const() | pat.Items():
            for at, part in enumerate(pat.children(pattern)):
                yield from demands(part, (*path, at))
        case _:
            assert_never(pattern)


def _identity(part: pat.Pattern | Expr) -> object:
    if isinstance(part, pat.Bind | ex.Field) and part.name != "_":
        return part.name
    return _identity(part.pattern) if isinstance(part, pat.Typed) else object()


def rewrites_to_itself(pattern: pat.Match, replacement: Expr, is_guarded: bool) -> bool:
    """With a guard, only if the very op comes back: any change may make the guard fail."""
    tests: dict[str, object] = {
        f":{part.pattern.name}": part.allowed
        for part in pat.walk(pattern)
        if isinstance(part, pat.Typed) and isinstance(part.pattern, pat.Bind)
    }
    if is_guarded:
        tests |= {name: name for name in pat.bound_names(pattern)}
    pending = [replacement]
    while pending:
        found = pending.pop()
        if isinstance(found, ex.Build):
            changes_type = any(slot.name in found.parts for slot in pattern.op.results)
            may_stop = is_guarded and changes_type
            if not may_stop and covers(pattern, found, dict(tests)):
                return True
        if isinstance(found, ex.Build | ex.List):
            pending += found.children
    return False
