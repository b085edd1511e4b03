"""`intrinsic` and `wraps`: the op that a native op becomes, on LLVM's types."""

from __future__ import annotations

import re

from attrs import evolve
from xdsl.ir import Attribute

from odsgen.generator.check.checker import Checker
from odsgen.generator.check.expressions.arguments import plain
from odsgen.generator.check.formats.first_sets import misnamed
from odsgen.generator.check.names.resolution import Env, coerce
from odsgen.generator.check.ops.inference import unknown_slots
from odsgen.generator.check.rules.building import is_untyped_constant
from odsgen.generator.check.rules.erased_values import own_value_in
from odsgen.generator.model import expressions as ex
from odsgen.generator.model import sorts
from odsgen.generator.model.definitions import Attr, Intrinsic, Op, Retype, Table
from odsgen.generator.model.expressions import Expr
from odsgen.generator.model.library import TypeRule
from odsgen.generator.model.python_fields import type_rule_code
from odsgen.generator.model.sorts import Ref
from odsgen.generator.runtime.expressions.constants import make_attribute
from odsgen.generator.runtime.rewriting.type_converter import TypeConverter
from odsgen.generator.runtime.support.diagnostics import Span, error
from odsgen.generator.runtime.support.environment import UNDEFINED
from odsgen.generator.runtime.support.python_names import class_name
from odsgen.generator.runtime.targets import Description, Setting
from odsgen.generator.runtime.types.type_sets import LLVMType, Shaped, TypeSet, Vector
from odsgen.generator.syntax import tree

_INDEX_WIDTHS = (64, 32)
_IMMEDIATES = ("number", "BOOL", "UNIT", "enum", "TYPED", "STRING")


def is_its_own_raw_op(op: Op) -> bool:
    return op.name.startswith("llvm.") or op.has("Dual")


def check_intrinsic(env: Env, op: Op, clause: tree.Clause, number: int) -> Intrinsic:
    assert clause.text is not None
    name = clause.text.value
    if not re.fullmatch(r"llvm\.[\w.-]+", name, re.ASCII):
        message = 'the name of an intrinsic looks like "llvm.ctpop"'
        raise error(message, clause.text.span)
    if op.regions or op.successors:
        raise error("an intrinsic has no regions or successors", clause.keyword.span)
    arguments = None
    if clause.arguments is not None:
        items = tuple(_argument(env, op, argument) for argument in clause.arguments)
        arguments = ex.List(items, sort=sorts.LIST)
    else:
        for attr in op.attributes:
            _require_immediate(attr, attr.span)
    found = Intrinsic(name, arguments, env.guard(clause.guard), clause.text.span)
    if is_its_own_raw_op(op):
        if clause.other:
            raise error("this op has no separate raw op to name", clause.other.span)
        return found
    raw_name = _raw_name(env, op, clause.other, number)
    short = raw_name.removeprefix(f"{op.ref.home.name}.")
    raw = Ref(op.ref.home, class_name(short, "Op"))
    return evolve(found, raw_name=raw_name, raw=raw)


def _raw_name(env: Env, op: Op, given: tree.Name | None, number: int) -> str:
    dialect, _, name = op.name.partition(".")
    if given is None:
        return f"{dialect}.intr.{name}" + (f"_{number}" if number > 1 else "")
    if fault := misnamed(given.text):
        raise error(fault, given.span)
    if env.find(given.text, "op"):
        message = f"`{given.text}` exists already; to lower to it, use `wraps`"
        raise error(message, given.span)
    head = given.text.partition(".")[0]
    is_full = "." in given.text and (head == "llvm" or env.module(head))
    return given.text if is_full else f"{dialect}.{given.text}"


def _require_immediate(attr: Attr, span: Span) -> None:
    if attr.kind.form not in _IMMEDIATES or (attr.is_optional and not attr.default):
        message = (
            f"`{attr.name}` cannot be an argument of an intrinsic;"
            ' list those that are, as in `intrinsic "llvm.x"(a, b)`'
        )
        raise error(message, span)


def _argument(env: Env, op: Op, argument: tree.Argument) -> Expr:
    if argument.name:
        raise error("an intrinsic's arguments have no names", argument.name.span)
    written = plain(argument._replace(spread=False))
    for attr in op.attributes:
        if attr.name == tree.dotted(written):
            _require_immediate(attr, written.span)
            return ex.immediate(attr.name)
    found = env.infer(written)
    if own_value_in(found, {slot.name for slot in op.results}):
        raise error("a result cannot be an argument", written.span)
    if found.sort.name not in ("bool", "string"):
        _require_values(env, found, written.span)
    return found


def _require_values(env: Env, found: Expr, span: Span) -> None:
    is_number = found.sort.element.name in ("int", "float", "any")
    match found:
        case ex.List(items):
            for item in items:
                _require_values(env, item, span)
        case ex.If(_, then, otherwise):
            _require_values(env, then, span)
            _require_values(env, otherwise, span)
        case ex.Let(body=body) | ex.For(body=body):
            _require_values(env, body, span)
        case ex.Builtin("Constant", (ex.Constant(value), ex.Literal(spelled))):
            if not _is_constant_of(value, env.checker.evaluator.literal(spelled)):
                raise error(f"LLVM has no such constant of {spelled}", span)
        case _ if is_number or is_untyped_constant(found):
            raise error("a constant needs its type here: `const(value, i32)`", span)
        case _:
            wanted = sorts.VALUES if found.sort.name == "list" else sorts.VALUE
            coerce(found, wanted, span, "an argument")


def _is_constant_of(value: object, of: Attribute) -> bool:
    try:
        make_attribute(value, of)
    except UNDEFINED:
        return False
    return of in Vector or of not in Shaped


def check_wraps(env: Env, op: Op, clause: tree.Clause) -> Retype:
    assert clause.other is not None
    span = clause.other.span
    other: Op = env.checker.head(env.need(clause.other, "op"), span)
    if other.ref == op.ref:
        raise error("an op cannot wrap itself", span)
    if op.regions or op.successors or other.regions or other.successors:
        raise error("`wraps` does not carry regions or successors", span)
    for noun in ("operands", "results"):
        ours, theirs = getattr(op, noun), getattr(other, noun)
        if len(ours) > len(theirs) or not all(s.arity for s in theirs[len(ours) :]):
            message = (
                f"{other.name} has {len(theirs)} {noun}, but this op has {len(ours)}"
            )
            raise error(message, span)
    attrs = {attr.name: attr for attr in other.attributes}
    for attr in op.attributes:
        if attr.name not in attrs:
            hint = env.checker.hint(attr.name, attrs)
            raise error(f"{other.name} has no attribute `{attr.name}`{hint}", attr.span)
        what = f"`{attr.name}`, for {other.name},"
        wanted = sorts.of_any_enum(attrs.pop(attr.name).kind.sort)
        coerce(env.names[attr.name], wanted, attr.span, what)
    for attr in attrs.values():
        if attr.is_required:
            raise error(f"{other.name} also needs the attribute `{attr.name}`", span)
    return Retype(other.ref, other.name, wrapped=other)


def converters(checker: Checker) -> list[TypeConverter]:
    """One for each width of `index`."""
    return checker.once("converters", lambda: _converters(checker))


def _converters(checker: Checker) -> list[TypeConverter]:
    sources, evaluator = checker.sources, checker.evaluator
    modules = [m for m in sources.namespaces.values() if not m.home.is_builtin]
    rules = []
    for module in filter(None, [*modules, sources.builtin("builtin")]):
        for declared in module.items:
            rule = checker.head(declared) if declared.keyword == "convert" else None
            if isinstance(rule, TypeRule):
                rules.append(evaluator.run(type_rule_code(evaluator.python, rule)))
    # Such a target names no machine, so it lacks no feature and no type.
    widths = (Setting("index_bits", bits, None) for bits in _INDEX_WIDTHS)
    return [TypeConverter(Description("any", [width]), rules) for width in widths]


def llvm_table(checker: Checker, op: Op, span: Span) -> Table | None:
    """The op's exact types on each target, where they are not LLVM's already."""
    evaluator, slots = checker.evaluator, op.slots
    table = op.table or Table((), ((),))
    fixed = {}
    for slot in slots:
        if slot.name not in table.columns and checker.is_closed(slot.type):
            value = evaluator.value(slot.type, slot.type_span)
            if not isinstance(value, TypeSet | tuple):
                fixed[slot.name] = evaluator.spell(value)
    key = table, *fixed.items(), *(slot.name for slot in slots)
    return checker.once(key, lambda: _lowered(checker, op, fixed, span))


def _lowered(
    checker: Checker, op: Op, fixed: dict[str, str], span: Span
) -> Table | None:
    """`fixed` has the slots that have one type in every overload."""
    evaluator, slots = checker.evaluator, {slot.name for slot in op.slots}
    own = op.table or Table((), ((),))
    whole = tuple((*row, *fixed.values()) for row in own.rows)
    table = Table((*own.columns, *fixed), whole)
    places = [at for at, name in enumerate(table.columns) if name in slots]
    if all(evaluator.literal(row[at]) in LLVMType for row in whole for at in places):
        return None
    rows = []
    for row in table.rows:
        for converter in converters(checker):
            cells = list(row)
            for at in places:
                if (found := converter.convert(evaluator.literal(row[at]))) is None:
                    message = f"{row[at]} has no LLVM type; a `convert` can give it one"
                    raise error(message, span)
                cells[at] = evaluator.spell(found)
            rows.append(tuple(cells))
    return Table(table.columns, tuple(dict.fromkeys(rows)))


def prints_generically(
    op: Op, intrinsic: Intrinsic, typed: frozenset[str] | None
) -> bool:
    """Where the op's format would not parse back, or is not the owner's of the name."""
    if op.format.text is None:
        is_foreign = not (intrinsic.raw_name or "").startswith(f"{op.ref.home.name}.")
        return is_foreign or op.format.is_generic
    if op.llvm_table is None or typed is None:
        return False
    return bool(unknown_slots(evolve(op, table=op.llvm_table), typed))
