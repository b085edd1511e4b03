"""The state of one run: what has been worked out, and what was found wrong."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Literal, TypeVar, cast

from odsgen.generator.check.expressions.evaluation import Evaluator
from odsgen.generator.check.ops.python_names import class_of
from odsgen.generator.check.sources import Declared, Sources
from odsgen.generator.model import expressions as ex
from odsgen.generator.model.definitions import Op
from odsgen.generator.model.expressions import Expr
from odsgen.generator.model.library import Extension
from odsgen.generator.model.sorts import Ref
from odsgen.generator.runtime.support.diagnostics import (
    Diagnostic,
    Error,
    Note,
    Place,
    did_you_mean,
    error,
)
from odsgen.generator.runtime.support.limits import MAX_CHAIN
from odsgen.generator.runtime.support.python_names import global_name

_T = TypeVar("_T")
Input = Literal["target", "extern", "op", "build"]

# Most expressions are one of these, and need no walk.
_PLAIN = (ex.Literal, ex.Constant, ex.Known, ex.Field)
_PRIVATE = ("def", "extern", "directive", "alias", "pass")
# Each compares a name with every other, and thousands of mistakes would take minutes.
_MOST_HINTS = 50


class Broken(Exception):
    """What this depends on has a mistake, which is reported where it was made."""


class Checker:
    """Works on demand, so that a built-in file costs only what is used of it."""

    def __init__(
        self,
        sources: Sources,
        stages: Mapping[tuple[str, str], Callable[[Checker, Declared], Any]],
        expression: Callable[..., Expr],
    ) -> None:
        """`stages` goes by keyword and by "head" or "whole". A user needs only the head."""
        self.sources = sources
        self.expression = expression
        self.diagnostics = list(sources.diagnostics)
        self.failures = 0
        self.evaluator = Evaluator(self)
        self.declared: dict[Ref, Declared] = {}
        self.built: dict[Ref, Op] = {}
        """The heads of the ops that expressions make."""
        self.memo: dict[Any, Any] = {}
        self.noted: list[Any] = []
        """The expressions whose names are judged last, each with its place and its text."""
        self._hints = 0
        self._stages = stages
        self._results: dict[tuple[Declared, str], Any] = {}
        self._unsound: set[Declared] = set()
        self._open: list[tuple[Declared, str]] = []
        self._chains: dict[tuple[Declared, str], int] = {}
        """The longest chain of definitions beneath each."""

    def report(self, message: str, place: Place, *notes: Note) -> None:
        self.failures += 1
        self.diagnostics.append(Diagnostic(message, place, notes))

    def warn(self, message: str, place: Place) -> None:
        """Not of a built-in definition that is only used, which the user cannot mend."""
        if self._open[-1][0].file.namespace.is_emitted:
            self.diagnostics.append(Diagnostic(message, place, severity="warning"))

    def hint(self, name: str, candidates: Iterable[str]) -> str:
        """A clause that suggests one of them. Give a long list as a generator."""
        self._hints += 1
        return did_you_mean(name, candidates) if self._hints <= _MOST_HINTS else ""

    def once(self, key: object, compute: Callable[[], _T]) -> _T:
        if key not in self.memo:
            self.memo[key] = compute()
        return cast(_T, self.memo[key])

    def __enter__(self) -> None:
        """`with checker:` notes a mistake in the block, and goes on after it."""

    def __exit__(self, kind: object, fault: BaseException | None, _: object) -> bool:
        if isinstance(fault, Error):
            self.diagnostics += fault.diagnostics
        is_mistake = isinstance(fault, Error | Broken)
        self.failures += is_mistake
        return is_mistake

    def ref(self, declared: Declared) -> Ref:
        keyword, name = declared.keyword, declared.name
        if keyword in ("op", "type", "attr"):
            name = class_of(declared)
        else:
            name = f"_{keyword}_{name}" if keyword in _PRIVATE else global_name(name)
        ref = Ref(declared.file.namespace.home, name)
        self.declared.setdefault(ref, declared)
        return ref

    def head(self, declared: Declared, place: Place = None) -> Any:
        """What others need to know of an item. Raises where it has a mistake."""
        found = self.draft(declared, "head", place)
        if declared in self._unsound:
            raise Broken
        return found

    def whole(self, declared: Declared, place: Place = None) -> Any:
        has_rest = (declared.keyword, "whole") in self._stages
        return self.draft(declared, "whole" if has_rest else "head", place)

    def definition(self, ref: Ref) -> Any:
        self.head(self.declared[ref])
        return self.whole(self.declared[ref])

    def evaluable(self, ref: Ref) -> object:
        return None if self.declared[ref].keyword == "op" else self.definition(ref)

    def parametrics(self, name: str) -> Iterator[Ref]:
        dialect, _, rest = name.partition(".")
        namespace = self.sources.named(dialect)
        # The type comes first, since an attribute of the same name may be of that type.
        for keyword in ("type", "attr"):
            for table in namespace.tables.values() if namespace else ():
                if rest in table and table[rest].keyword == keyword:
                    yield self.ref(table[rest])

    def extensions(self, interface: Ref) -> list[Extension]:
        name = self.declared[interface].name
        items = [d for each in self.sources.namespaces.values() for d in each.items]
        likely = (d for d in items if d.keyword == "extend" and d.mentions(name))
        found = (each for declared in likely for each in self.head(declared))
        return [each for each in found if each.implementation.interface == interface]

    def is_sound(self, declared: Declared) -> bool:
        return declared not in self._unsound

    def draft(self, declared: Declared, stage: str, place: Place = None) -> Any:
        """The result of a stage, with stand-ins for the parts that have mistakes."""
        key = declared, stage
        if key not in self._results:
            if key in self._open:
                raise self._cycle(key, place)
            self._require_short(len(self._open), place or declared.item.name.span)
            found, before = None, self.failures
            self._open.append(key)
            try:
                with self, self.evaluator.meter.definition(declared.item.name.span):
                    found = self._stages[declared.keyword, stage](self, declared)
            finally:
                self._open.pop()
            self._results[key] = found
            if self.failures > before and stage == "head":
                self._unsound.add(declared)
            # Whoever asked is at fault only if it cannot do without the result.
            self.failures = before
        if self._results[key] is None:
            raise Broken
        if self._open and self._open[-1][0] is not declared:
            user, length = self._open[-1], self._chains.get(key, 0) + 1
            self._require_short(length, place or user[0].item.name.span)
            self._chains[user] = max(length, self._chains.get(user, 0))
        return self._results[key]

    def _require_short(self, chain: int, place: Place) -> None:
        if chain > MAX_CHAIN:
            message = f"this rests on a chain of more than {MAX_CHAIN} definitions"
            raise error(message, place)

    def _cycle(self, key: tuple[Declared, str], place: Place) -> Error:
        names = [item.name for item, _ in (*self._open[self._open.index(key) :], key)]
        message = f"`{key[0].name}` is defined in terms of itself: {' -> '.join(names)}"
        return error(message, place or key[0].item.name.span)

    def reached(self, expr: Expr) -> Iterator[Expr]:
        """Its parts, and those of the `def`s that it comes to call."""
        pending, seen = [expr], set()
        while pending:
            for found in pending.pop().walk():
                yield found
                if isinstance(found, ex.Call) and found.ref not in seen:
                    seen.add(found.ref)
                    if self.declared[found.ref].keyword == "def":
                        pending.append(self.definition(found.ref).body)

    def inputs(self, expr: Expr) -> frozenset[Input]:
        """What it needs besides its fields."""
        if isinstance(expr, _PLAIN):
            return frozenset()
        # All uses of an alias are one object. It is kept, so that its id stays its own.
        key = "inputs", id(expr)
        return self.once(key, lambda: (expr, frozenset(self._inputs(expr))))[1]

    def _inputs(self, expr: Expr) -> Iterator[Input]:
        for part in self.reached(expr):
            match part:
                case ex.TargetValue() | ex.Builtin("is_met" | "lowered"):
                    yield "target"
                case ex.Call(ref) if self.declared[ref].keyword == "extern":
                    yield "extern"
                case ex.Construct(ref) if self._has_own_syntax(ref):
                    yield "extern"
                case ex.OpScope():
                    yield "op"
                case ex.Build():
                    yield "build"

    def _has_own_syntax(self, parametric: Ref) -> bool:
        """Whether only a user's Python can spell it, so that no table can hold one."""
        if (self.declared[parametric], "whole") in self._open:
            return False
        return not self.evaluator.can_spell(self.definition(parametric).format)

    def is_closed(self, expr: Expr) -> bool:
        """Whether it can be evaluated as it stands."""
        if isinstance(expr, _PLAIN):
            return not isinstance(expr, ex.Field)
        return not expr.fields and not self.inputs(expr)

    def built_ops(self, expr: Expr) -> list[Op]:
        builds = (part for part in self.reached(expr) if isinstance(part, ex.Build))
        return [self.built[build.ref] for build in builds]
