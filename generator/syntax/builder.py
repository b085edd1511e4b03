"""Makes the tree from the grammar's rules: one method for each rule of `ods.lark`."""

from __future__ import annotations

import re
from contextvars import ContextVar
from typing import Any

from odsgen.generator.runtime.support.diagnostics import Span, error
from odsgen.generator.syntax import tree
from odsgen.generator.syntax.tokens import Token

# Lark hands each rule its children as one list, of kinds that only the grammar knows.
Children = list[Any]

# The items of the running parse. They are kept as they come, to outlast a syntax error.
ITEMS: ContextVar[list[tree.Item]] = ContextVar("ITEMS")

_ESCAPES = {"n": "\n", "t": "\t", "\\": "\\", '"': '"'}
_LONGEST_NUMBER = 400


def _name(token: Token) -> tree.Name:
    text = _text([token]).value if token.type == "STRING" else token.text
    return tree.Name(text, token.span)


def _text(tokens: list[Token]) -> tree.Text:
    characters: list[str] = []
    offsets: list[int] = []
    for token in tokens:
        first, body = token.start + 1, token.text[1:-1]
        if "\\" not in body:
            characters.append(body)
            offsets += range(first, token.end - 1)
            continue
        for match in re.finditer(r"\\(.)|.", body):
            at = first + match.start()
            if match[1] and match[1] not in _ESCAPES:
                raise error(
                    f'unknown escape `{match[0]}`; there are \\n, \\t, \\" and \\\\',
                    Span(token.span.source, at, at + 2),
                )
            characters.append(_ESCAPES[match[1]] if match[1] else match[0])
            offsets.append(at)
    span = tokens[0].span.to(tokens[-1].span)
    return tree.Text("".join(characters), (*offsets, span.end - 1), span)


def _number(token: Token) -> int | float:
    if len(token.text) > _LONGEST_NUMBER or token.type == "FLOAT":
        if len(token.text) > _LONGEST_NUMBER or float(token.text) == float("inf"):
            raise error("this number is too large", token.span)
        return float(token.text)
    return int(token.text, 16 if token.text[:2] in ("0x", "0X") else 10)


def _join_docs(tokens: list[Token]) -> str:
    lines = [token.text[3:].removeprefix(" ").rstrip() for token in tokens]
    return "\n".join(lines).strip()


class Builder:
    docs = staticmethod(_join_docs)
    text = staticmethod(_text)
    start = generics = params = results = entries = staticmethod(tuple)

    def item(self, children: Children) -> None:
        doc, item = children
        ITEMS.get().append(item._replace(doc=doc) if doc else item)

    def dialect(self, children: Children) -> tree.Item:
        return tree.Item("dialect", _name(children[0]))

    def use(self, children: Children) -> tree.Item:
        return tree.Item("use", _name(children[0]))

    def alias(self, children: Children) -> tree.Item:
        return tree.Item("alias", _name(children[0]), value=children[1])

    def op(self, children: Children) -> tree.Item:
        name, generics, signature, results, body = children
        return tree.Item(
            "op", name, "", generics or (), signature, results or (), body or ()
        )

    def instance(self, children: Children) -> tree.Item:
        return tree.Item("op", children[0], value=children[1], body=children[2] or ())

    def family(self, children: Children) -> tree.Item:
        return self.op([_name(children[0]), *children[1:]])._replace(keyword="family")

    def enum(self, children: Children) -> tree.Item:
        keyword, name, storage, *cases = children
        return tree.Item(keyword.text, _name(name), value=storage, cases=tuple(cases))

    def parametric(self, children: Children) -> tree.Item:
        keyword, name, signature, body = children
        signature = signature or tree.Signature()
        return tree.Item(keyword.text, name, signature=signature, body=body or ())

    def interface(self, children: Children) -> tree.Item:
        name, signature, *methods = children
        signature = signature or tree.Signature()
        return tree.Item(
            "interface", _name(name), signature=signature, methods=tuple(methods)
        )

    def trait(self, children: Children) -> tree.Item:
        name, signature, body = children
        signature = signature or tree.Signature()
        return tree.Item("trait", _name(name), signature=signature, body=body or ())

    def function(self, children: Children) -> tree.Item:
        name, signature, results, value = children
        return tree.Item(
            "def", _name(name), signature=signature, results=results or (), value=value
        )

    def extern(self, children: Children) -> tree.Item:
        return self.function(children)._replace(keyword="extern")

    def method(self, children: Children) -> tree.Item:
        return self.function(children[1:])._replace(doc=children[0])

    def directive(self, children: Children) -> tree.Item:
        name, signature, path = children
        return tree.Item("directive", _name(name), signature=signature, value=path)

    def extension(self, children: Children) -> tree.Item:
        name, *others, body = children
        first = tree.Name(name.text, name.span)
        return tree.Item("extend", first, body=body, others=tuple(others))

    def convert(self, children: Children) -> tree.Item:
        keyword, subject, test, value, guard = children
        pattern = tree.Argument(None, subject, test, False)
        return tree.Item(
            "convert", _name(keyword), pattern=pattern, value=value, guard=guard
        )

    def rewrite(self, children: Children) -> tree.Item:
        name, subject, value, guard = children
        pattern = tree.Argument(None, subject, None, False)
        return tree.Item(
            "rewrite", _name(name), pattern=pattern, value=value, guard=guard
        )

    def rule_set(self, children: Children) -> tree.Item:
        parts = list(zip(children[1::2], children[2::2], strict=True))
        rules = (p._replace(doc=doc) for doc, p in parts if isinstance(p, tree.Item))
        name = _name(children[0])
        return tree.Item("pass", name, body=self.body(children), rules=tuple(rules))

    def lowers(self, children: Children) -> tree.Clause:
        return tree.Clause(_name(children[0]), tuple(map(_name, children[1:])))

    def named_pass(self, children: Children) -> tree.Item:
        name, value, *clauses = children
        return tree.Item("pass", _name(name), value=value, body=tuple(clauses))

    def table(self, children: Children) -> tree.Item:
        keyword, name, base, entries = children
        return tree.Item(keyword.text, _name(name), base=base, entries=entries)

    def quoted(self, children: Children) -> tree.Name:
        return _name(children[0])

    name = numbered = quoted

    def dotted(self, children: Children) -> tree.Name:
        text = ".".join(_name(token).text for token in children)
        return tree.Name(text, children[0].span.to(children[-1].span))

    def generic(self, children: Children) -> tree.Generic:
        return tree.Generic(children[0], _name(children[1]), children[2])

    def signature(self, children: Children) -> tree.Signature:
        return tree.Signature(children[0] or (), *children[1:])

    def param(self, children: Children) -> tree.Param:
        doc, name, kind, arity, allowed, default = children
        return tree.Param(doc, _name(name), kind, arity or "", allowed, default)

    def arity(self, children: Children) -> str:
        return str(children[0].text)

    def unnamed_result(self, children: Children) -> tuple[tree.Param]:
        kind, arity = children
        return (tree.Param("", tree.Name("result", kind.span), kind, arity or ""),)

    def result(self, children: Children) -> tree.Param:
        *docs, name, kind, arity = children
        return tree.Param(_join_docs(docs), _name(name), kind, arity or "")

    documented_result = result

    def case(self, children: Children) -> tree.Case:
        return tree.Case(children[0], _name(children[1]), children[2])

    def body(self, children: Children) -> tuple[tree.Clause, ...]:
        return tuple(child for child in children if isinstance(child, tree.Clause))

    def listing(self, children: Children) -> tree.Clause:
        return tree.Clause(_name(children[0]), tuple(children[1:]))

    requires = listing

    def effect(self, children: Children) -> tree.Clause:
        keyword, *names, guard = children
        return tree.Clause(_name(keyword), tuple(map(_name, names)), guard=guard)

    def verify(self, children: Children) -> tree.Clause:
        return tree.Clause(_name(children[0]), (children[1],), children[2])

    def format(self, children: Children) -> tree.Clause:
        keyword, text = children
        return tree.Clause(_name(keyword), (), None if type(text) is Token else text)

    def part(self, children: Children) -> tree.Clause:
        keyword, name, arity, signature, other = children
        return tree.Clause(
            _name(keyword),
            name=_name(name),
            arity=arity or "",
            signature=signature,
            other=other,
        )

    def rule(self, children: Children) -> tree.Clause:
        return tree.Clause(_name(children[0]), (children[1],), guard=children[2])

    def intrinsic(self, children: Children) -> tree.Clause:
        keyword, text, listed, raw, guard = children
        arguments = listed[0] if listed else None
        return tree.Clause(
            _name(keyword), (), text, guard, arguments=arguments, other=raw
        )

    def instruction(self, children: Children) -> tree.Clause:
        return tree.Clause(_name(children[0]), (), children[1], children[2])

    def wraps(self, children: Children) -> tree.Clause:
        return tree.Clause(_name(children[0]), other=children[1])

    def setting(self, children: Children) -> tree.Entry:
        _, key, operator, value = children
        return tree.Entry(key, operator.text, value)

    def group(self, children: Children) -> tree.Entry:
        _, keyword, key, count, base, entries = children
        copies = int(_number(count)) if count else None
        return tree.Entry(key, keyword.text, None, entries, copies, base)

    def binary(self, children: Children) -> tree.Binary:
        left, operator, right = children
        return tree.Binary(left, operator.text, right, left.span.to(right.span))

    def unary(self, children: Children) -> tree.Unary:
        operator, operand = children
        return tree.Unary(operator.text, operand, operator.span.to(operand.span))

    def member(self, children: Children) -> tree.Member:
        owner, name = children
        return tree.Member(owner, _name(name), owner.span.to(name.span))

    def call(self, children: Children) -> tree.Call:
        callee, (arguments, close) = children
        if isinstance(callee, tree.Text):  # The name of an op, such as "all-sum".
            callee = tree.Name(callee.value, callee.span)
        return tree.Call(callee, arguments, callee.span.to(close))

    def index(self, children: Children) -> tree.Index:
        owner, *indices, close = children
        return tree.Index(owner, tuple(indices), owner.span.to(close.span))

    def number(self, children: Children) -> tree.Number:
        return tree.Number(_number(children[0]), children[0].span)

    def mlir(self, children: Children) -> tree.Mlir:
        return tree.Mlir(children[0].text, children[0].span)

    def conditional(self, children: Children) -> tree.Conditional:
        keyword, condition, then, otherwise = children
        span = keyword.span.to(otherwise.span)
        return tree.Conditional(condition, then, otherwise, span)

    def binding(self, children: Children) -> tree.Let:
        keyword, name, value, body = children
        return tree.Let(_name(name), value, body, keyword.span.to(body.span))

    def do(self, children: Children) -> tree.Do:
        keyword, (parameters, _), body = children
        return tree.Do(parameters, body, keyword.span.to(body.span))

    def list(self, children: Children) -> tree.List:
        return tree.List(tuple(children[1:-1]), children[0].span.to(children[-1].span))

    def map(self, children: Children) -> tree.Map:
        return tree.Map(tuple(children[1:-1]), children[0].span.to(children[-1].span))

    def field(self, children: Children) -> tuple[tree.Name, tree.Expr]:
        return _name(children[0]), children[1]

    def arguments(self, children: Children) -> tuple[tuple[tree.Argument, ...], Span]:
        return tuple(children[:-1]), children[-1].span

    def positional(self, children: Children) -> tree.Argument:
        return tree.Argument(None, children[0], children[1], children[2] is not None)

    def named(self, children: Children) -> tree.Argument:
        return self.positional(children[1:])._replace(name=_name(children[0]))

    def each(self, children: Children) -> tree.Argument:
        keyword, name, items, value = children
        each = tree.Each(_name(name), items, value, keyword.span.to(value.span))
        return tree.Argument(None, each, None, False)
