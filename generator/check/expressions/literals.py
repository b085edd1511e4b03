"""Types and attributes in MLIR's spelling, and text with expressions in braces."""

from __future__ import annotations

import re
from collections.abc import Sequence

from xdsl.ir import TypeAttribute
from xdsl.utils.exceptions import ParseError, VerifyException

from odsgen.generator.check.expressions.arguments import plain
from odsgen.generator.check.names.resolution import Env
from odsgen.generator.check.sources import Declared
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import sorts
from odsgen.generator.model.expressions import Expr, builtin, constant
from odsgen.generator.model.sorts import Sort, SortName
from odsgen.generator.runtime.support.diagnostics import Span, error
from odsgen.generator.runtime.support.environment import UNDEFINED
from odsgen.generator.syntax import tree
from odsgen.generator.syntax.parser import parse_embedded

_DIALECT_NAME = re.compile(r'"(?:\\.|[^"\\])*"|([!#])([A-Za-z_][\w.$]*)')
_PIECE = re.compile(r'\{\{|\}\}|\{((?:"[^"]*"|[^{}"])*)\}|[{}]|[^{}]+')


def parametric_named(env: Env, sigil: str, name: str, span: Span) -> Declared:
    keyword, noun = ("type", "type") if sigil == "!" else ("attr", "attribute")
    found = env.find(name, "type" if sigil == "!" else "name")
    if found is None or found.keyword != keyword:
        raise env.unknown(noun, name, span, [keyword])
    if name != found.full_name:
        raise error(f"write `{sigil}{found.full_name}`, with its dialect", span)
    return found


def op_names(env: Env, arguments: Sequence[tree.Argument]) -> tuple[str, ...]:
    """In full, of the ops that the arguments name."""
    names = map(plain, arguments)
    return tuple(env.op_name(tree.dotted(n) or n.span.text, n.span) for n in names)


def instances(env: Env, declared: Declared) -> Expr:
    sort = Sort("set", about=env.checker.ref(declared))
    return builtin("family", sort, constant(declared.full_name))


def check_literal(env: Env, literal: tree.Mlir) -> Expr:
    """A bare name is every instance of the type, unless it is a whole type as it is."""
    text, (source, start, _) = literal.text, literal.span
    outer = None
    for match in _DIALECT_NAME.finditer(text) if "!" in text or "#" in text else ():
        if match[1]:
            span = Span(source, start + match.start(), start + match.end())
            found = parametric_named(env, match[1], match[2], span)
            outer = found if match.start() == 0 else outer
    if outer and outer.keyword == "type" and "<" not in text:
        signature = outer.item.signature
        parameters = (*signature.params, *signature.attributes)
        if any(p.default is None and p.arity != "?" for p in parameters):
            return instances(env, outer)
    evaluator = env.checker.evaluator
    try:
        value = evaluator.literal(text)
    except (ParseError, VerifyException, *UNDEFINED) as fault:
        cause = fault.msg if isinstance(fault, ParseError) else str(fault)
        message = f"`{text}` is not valid: {cause[:1].lower()}{cause[1:]}"
        raise error(message, literal.span) from None
    name: SortName = "attribute" if text[0] == "#" else "type"
    assert name == "attribute" or isinstance(value, TypeAttribute)
    about = env.checker.ref(outer) if outer else None
    return ex.Literal(text, sort=Sort(name, about=about))


def interpolate(env: Env, text: tree.Text) -> Expr:
    parts: list[Expr] = []
    for match in _PIECE.finditer(text.value):
        if match[1] is not None:
            part = env.infer(parse_embedded(text, *match.span(1)))
        elif match[0] in "{}":
            message = f"this brace has no partner; write `{match[0] * 2}` for a brace"
            raise error(message, text.part(*match.span()))
        else:
            words = match[0][:1] if match[0] in ("{{", "}}") else match[0]
            if parts and _string(parts[-1]) is not None:
                words = f"{_string(parts.pop())}{words}"
            part = constant(words)
        parts.append(part)
    strings = [found for part in parts if (found := _string(part)) is not None]
    if len(strings) == len(parts):
        return constant("".join(strings))
    return builtin("text", sorts.STRING, *parts)


def _string(expr: Expr) -> str | None:
    match expr:
        case ex.Constant(str(text), sort=sorts.STRING):
            return text
    return None
