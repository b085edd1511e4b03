"""What a name means at one place in a file."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from itertools import chain
from typing import NamedTuple

from attrs import evolve

from odsgen.generator.check.checker import Broken, Checker
from odsgen.generator.check.names.duplicates import clash
from odsgen.generator.check.names.vocabulary import xdsl_ops
from odsgen.generator.check.sources import Declared, File, Namespace, builtin_files
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import sorts
from odsgen.generator.model.expressions import Expr, builtin
from odsgen.generator.model.python import local_name
from odsgen.generator.model.sorts import Sort
from odsgen.generator.runtime.support.diagnostics import Error, Note, Span, error
from odsgen.generator.syntax import tree

_PRIVATE_DIALECTS = ("lockstep",)
_OF_A_DIALECT = ("op", "type", "attr", "enum", "flags")

# `import-intrinsics` writes its files with `overloaded` and the aliases of `llvm`.
_OFFERED = {
    "formulas": ("def",),
    "lanes": ("def",),
    "llvm": (*_OF_A_DIALECT, "alias"),
    "overloaded": ("def", "family"),
    "prelude": ("trait", "interface", "directive"),
    "targets": ("target",),
}
_OFFERED_BY_NAME = {
    "bufferization.Bufferizable",
    "bufferization.Subset",
    "linalg.Indexes",
    "linalg.Structured",
    "scf.nest",
}


def is_visible(declared: Declared, user: File) -> bool:
    """What users may name of the built-in definitions, every release keeps."""
    namespace = declared.file.namespace
    if user.namespace.home.is_builtin or not namespace.home.is_builtin:
        return True
    if declared.keyword == "pass" or declared.full_name in _OFFERED_BY_NAME:
        return True
    module = namespace.home.name
    is_public = namespace.is_dialect and module not in _PRIVATE_DIALECTS
    return declared.keyword in _OFFERED.get(module, _OF_A_DIALECT if is_public else ())


class Env(NamedTuple):
    checker: Checker
    file: File
    names: Mapping[str, Expr] = {}
    has_op: bool = False
    """Whether there is an op at hand, for `self` and `parent`."""
    builds: bool = False
    """Whether an expression may make ops."""
    prefers_features: bool = False
    """Whether `x86.a` is a feature even where `x86` is also a dialect."""
    properties: frozenset[str] = frozenset()
    """In a target, the keys that a formula can name."""
    depth: int = 0
    parts: Collection[str] | None = None
    """Those of the op at hand, where it is known which op that is."""
    op: Declared | None = None
    """The op at hand, likewise."""

    def infer(self, expr: tree.Expr, hint: Sort = sorts.ANY) -> Expr:
        """`hint` only decides between the meanings of a name."""
        return self.checker.expression(self, expr, hint)

    def check(self, expr: tree.Expr, wanted: Sort, what: str = "this") -> Expr:
        return coerce(self.infer(expr, wanted), wanted, expr.span, what)

    def constant(
        self, expr: tree.Expr, wanted: Sort, fault: str, what: str = "this"
    ) -> Expr:
        """One that has a value as it stands. `fault` is the message if it needs more."""
        found = self.check(expr, wanted, what)
        if not self.checker.is_closed(found):
            raise error(fault, expr.span)
        self.checker.evaluator.value(found, expr.span)
        return found

    def guard(self, expr: tree.Expr | None) -> Expr | None:
        if expr is None:
            return None
        found = self._replace(builds=False).check(expr, sorts.BOOL, "a condition")
        self.require_no_ops(found, expr.span, "a condition")
        return found.at(expr.span)

    def require_no_ops(self, expr: Expr, span: Span, what: str) -> None:
        """A `def` may make them, wherever it is called from."""
        if self.checker.built_ops(expr):
            raise error(f"{what} cannot make ops", span)

    def local(self, name: tree.Name, sort: Sort) -> Env:
        """With what `let` or `for` binds, which in Python must hide nothing else."""
        self.require_unhidden(name)
        spelled = local_name(name.text)
        for other, found in self.names.items():
            is_local = isinstance(found, ex.Local) and other != name.text
            if is_local and local_name(other) == spelled:
                raise error(clash(name.text, other, spelled), name.span)
        return self.binding({name.text: ex.Local(name.text, sort=sort)})

    def require_unhidden(self, name: tree.Name) -> None:
        """That no class of this module has the name of that parameter or local."""
        other = self.file.namespace.tables["name"].get(name.text)
        if other and other.keyword in ("enum", "flags", "interface"):
            message = f"this would hide the {other.keyword} `{name.text}`; rename it"
            raise error(message, name.span)

    def binding(self, names: Mapping[str, Expr]) -> Env:
        return self._replace(names={**self.names, **names})

    def at(self, file: File) -> Env:
        """For a part of an op that a family or a trait in that file supplies."""
        return self if file is self.file else self._replace(file=file)

    def module(self, name: str) -> Namespace | None:
        if name in self.file.uses:
            found = self.checker.sources.used(self.file, name)
            if found is None:
                raise Broken
            return found
        # A file need not be named after its dialect, but the IR's types are.
        for known in (self.file.namespace, *self.file.uses.values()):
            if known and known.home.name == name:
                return known
        return None

    def _places(self, text: str) -> Iterator[tuple[Namespace, str]]:
        yield self.file.namespace, text
        head, _, rest = text.partition(".")
        if rest and (module := self.module(head)):
            yield module, rest
            if head == self.file.namespace.home.name:
                yield self.file.namespace, rest
        if not rest and (prelude := self.checker.sources.builtin("prelude")):
            yield prelude, text

    def find(self, text: str, table: str = "name") -> Declared | None:
        for namespace, name in self._places(text):
            found = namespace.tables[table].get(name)
            if found and is_visible(found, self.file):
                return found
        return None

    def need(self, expr: tree.Expr, *keywords: str) -> Declared:
        """The item that a name stands for, which must be of one of those kinds."""
        noun, text = keywords[0], tree.dotted(expr)
        if text is None:
            raise error(f"expected the name of {_an(noun)}", expr.span)
        found = self.find(text, noun if noun in ("op", "type", "target") else "name")
        if found is None:
            raise self.unknown(noun, text, expr.span, keywords)
        if found.keyword not in keywords:
            raise error(f"`{text}` is {_an(found.keyword)}, not {_an(noun)}", expr.span)
        return found

    def unknown(
        self,
        noun: str,
        text: str,
        span: Span,
        keywords: Sequence[str],
        others: Iterable[str] = (),
    ) -> Error:
        """The error for a name that means nothing. `keywords` say what could be meant."""
        for namespace, name in self._places(text):
            if name in namespace.broken:
                raise Broken
            for table in namespace.tables.values():
                if name in table and not is_visible(table[name], self.file):
                    return _private(table[name], span)
        head, _, rest = text.partition(".")
        if rest and head in builtin_files() and not self.module(head):
            return error(f"`{text}` needs `use {head}` at the top of this file", span)
        hint = self.checker.hint(text, chain(others, self._candidates(text, keywords)))
        for name in self.file.uses:
            if not rest and (found := self._in_module(name, text, keywords)):
                hint = f"; did you mean `{found}`?"
        return error(f"unknown {noun} `{text}`{hint}", span)

    def _candidates(self, text: str, keywords: Sequence[str]) -> Iterator[str]:
        for namespace, name in self._places(text):
            for declared in namespace.items:
                if declared.keyword in keywords and is_visible(declared, self.file):
                    yield text.removesuffix(name) + declared.name
        head, _, rest = text.partition(".")
        if rest and not self.module(head):
            yield from (f"{other}.{rest}" for other in self._modules_with(head, rest))

    def _modules_with(self, misspelt: str, name: str) -> Iterator[str]:
        for other in get_close_matches(misspelt, {*self.file.uses, *builtin_files()}):
            namespace = self.checker.sources.named(other)
            if namespace and any(name in table for table in namespace.tables.values()):
                yield other

    def _in_module(self, module: str, name: str, keywords: Sequence[str]) -> str:
        namespace = self.checker.sources.used(self.file, module)
        tables = namespace.tables.values() if namespace else ()
        found = (t[name] for t in tables if name in t)
        fits = any(d.keyword in keywords and is_visible(d, self.file) for d in found)
        return f"{module}.{name}" if fits else ""

    def op_name(self, text: str, span: Span) -> str:
        """The full name of an op that is only mentioned, so may be xDSL's too."""
        if found := self.find(text, "op"):
            return found.full_name
        head, _, rest = text.partition(".")
        module = self.checker.sources.named(head) if rest else None
        ours = module.tables["op"] if module else {}
        if rest in ours or text in (theirs := xdsl_ops(head) if rest else []):
            return text
        if ours or theirs:
            hint = self.checker.hint(text, chain((f"{head}.{n}" for n in ours), theirs))
            raise error(f"unknown op `{text}`{hint}", span)
        raise self.unknown("op", text, span, ["op"])


def _private(declared: Declared, span: Span) -> Error:
    what = f"the {declared.keyword} `{declared.full_name}`"
    note = Note("it is defined here, and may be copied", declared.item.name.span)
    return error(f"{what} is private to the built-in definitions", span, note)


def _an(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def as_test(found: Expr) -> Expr:
    """A feature stands for whether the target has it."""
    return builtin("is_met", sorts.BOOL, found) if found.sort.name == "needs" else found


def coerce(found: Expr, wanted: Sort, span: Span, what: str = "this") -> Expr:
    if found.sort.name == "needs" and wanted.name in ("bool", "any"):
        return as_test(found)
    is_mixed = wanted.name == "list" and found.sort.item == sorts.ANY
    if isinstance(found, ex.List) and is_mixed:
        wanted_item, each = wanted.item or sorts.ANY, f"each item of {what}"
        items = (coerce(item, wanted_item, span, each) for item in found.items)
        return evolve(found, items=tuple(items))
    if isinstance(found, ex.If) and found.sort == sorts.ANY:
        then, other = (coerce(e, wanted, span, what) for e in found.children[1:])
        return evolve(found, then=then, otherwise=other)
    if not sorts.fits(found.sort, wanted):
        hint = ""
        if found.sort.name == "value" and wanted.name in ("type", "set"):
            hint = f"; its type is `{span.text}.type`"
        elif found.sort.name == "value" and wanted.name in ("int", "float"):
            hint = f"; a constant's number is `{span.text}.value`"
        elif wanted.name == "value" and found.sort.name in ("int", "float", "bool"):
            hint = f"; write `const({span.text})`"
        raise error(f"{what} must be {wanted}, but it is {found.sort}{hint}", span)
    return found
