"""Goes through a dialect, and gathers its records and its C++."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from attrs import evolve

from odsgen.generator.emit.tablegen import cpp_externs, parts
from odsgen.generator.emit.tablegen.descriptions import Descriptions
from odsgen.generator.emit.tablegen.dialect import Dialect
from odsgen.generator.emit.tablegen.enums import write_enum
from odsgen.generator.emit.tablegen.op_context import OpContext
from odsgen.generator.emit.tablegen.ops import write_op
from odsgen.generator.emit.tablegen.parametrics import ParametricWriter
from odsgen.generator.emit.tablegen.spelling import block, cpp_string
from odsgen.generator.emit.tablegen.traits import write_interface
from odsgen.generator.model import expressions as ex
from odsgen.generator.model.definitions import Attr, Op, Rule
from odsgen.generator.model.library import Library, Module

# What `mlir-tblgen` writes for each dialect: the file, its generator, and its filter.
_GENERATORS = [
    ("Dialect", "dialect", "dialect"),
    ("Enums", "enum", ""),
    ("Attrs", "attrdef", "attrdefs-dialect"),
    ("Types", "typedef", "typedefs-dialect"),
    ("Interfaces", "op-interface", ""),
    ("Ops", "op", ""),
]


class Output(NamedTuple):
    """Of one dialect."""

    dialect: Dialect
    registrations: list[str]
    rewrites: list[str]
    selections: list[str]
    conversions: list[str]
    is_eager: bool
    """Whether it acts on other dialects, and so must be loaded before it is used."""

    @property
    def generated(self) -> dict[str, list[str]]:
        """The options of `mlir-tblgen`, by the file that each run writes."""
        title, name = self.dialect.title, self.dialect.name
        return {
            f"{title}{part}.{suffix}.inc": [f"-gen-{generator}-{what}"]
            + [f"-{only}={name}"] * bool(only)
            for part, generator, only in _GENERATORS
            for suffix, what in (("h", "decls"), ("cpp", "defs"))
        }


def _rule_groups(cpp: Descriptions, stage: str) -> dict[str, tuple[Op, list[Rule]]]:
    groups: dict[str, tuple[Op, list[Rule]]] = {}
    for rule in cpp.dialect.module.rules:
        if rule.stage == stage:
            root = rule.pattern.op
            groups.setdefault(root.name, (root, []))[1].append(rule)
    return groups


def _rules(cpp: Descriptions, rules: Iterable[Rule]) -> str:
    return block(map(cpp.rule, rules)) or "{}"


def _rewrites(cpp: Descriptions, stage: str) -> list[str]:
    return [
        f"ods::addRewrites(patterns, {cpp.op(root)}, {_rules(cpp, rules)});"
        for root, rules in _rule_groups(cpp, stage).values()
    ]


def _conversions(cpp: Descriptions, ops: list[OpContext]) -> list[str]:
    found, groups = [], _rule_groups(cpp, "convert")
    # The converter tries the last rule first.
    for rule in reversed(cpp.dialect.module.type_rules):
        formulas = map(cpp.formula, (rule.source, rule.replacement, rule.guard))
        arguments = ", ".join([cpp_string(rule.name), *formulas])
        found.append(f"ods::addTypeRule(converter, {arguments});")
    roots = {each.name: each.info for each in ops if each.op.lowerings}
    roots |= {name: cpp.op(root) for name, (root, _) in groups.items()}
    for name, info in roots.items():
        rules = _rules(cpp, groups[name][1] if name in groups else ())
        found.append(f"ods::addLowering(patterns, target, converter, {info}, {rules});")
    return found


def _write_ops(cpp: Descriptions, registrations: list[str]) -> list[OpContext]:
    dialect, module, written = cpp.dialect, cpp.dialect.module, []
    for op in module.ops:
        cpp.place = op.span
        prefix = f"{dialect.name}."
        raws = [i for i in op.intrinsics if (i.raw_name or "").startswith(prefix)]
        extended = [e.implementation for e in module.extensions if e.op == op.name]
        interfaces = [
            dialect.record_name(dialect.class_for(each.interface))
            for each in (*op.implements, *extended)
            if dialect.owns(each.interface)
        ]
        for intrinsic in (None, *raws):
            written.append(context := OpContext(cpp, op, intrinsic))
            write_op(context, list(dict.fromkeys(interfaces)))
            registrations.append(f"registry.add({context.info});")
            for each in op.implements:
                registrations.append(cpp.implementation(context.name, op, each))
    return written


def _with_empty_defaults(op: Op) -> Op:
    """A format may leave out an empty variadic attribute, which ODS allows for a default."""

    def completed(attr: Attr) -> Attr:
        if attr.kind.form != "several" or attr.name not in parts.spelled(op):
            return attr
        return evolve(attr, default=attr.default or ex.List((), sort=attr.kind.sort))

    return evolve(op, attributes=tuple(map(completed, op.attributes)))


def gather(library: Library, module: Module) -> Output:
    module = evolve(module, ops=tuple(map(_with_empty_defaults, module.ops)))
    dialect = Dialect(library, module)
    cpp, registrations = Descriptions(dialect), []
    for enum in module.enums:
        write_enum(cpp, enum)
    for parametric in module.parametrics:
        writer = ParametricWriter(cpp, parametric)
        writer.write()
        registrations.append(f"registry.add({writer.info});")
    for interface in module.interfaces:
        write_interface(dialect, interface)
    for function in module.functions:
        if function.keyword == "extern":
            cpp_externs.declare_extern(dialect, function)
    ops = _write_ops(cpp, registrations)
    cpp.place = None
    registrations += [
        cpp.implementation(e.op, e.definition, e.implementation)
        for e in module.extensions
    ]
    for rule in module.rules:
        if rule.stage == "select":
            dialect.warn(
                f"{rule.name} needs a target, so `--canonicalize` leaves it out;"
                f" a C++ pass gets it from `populate{dialect.title}SelectionPatterns`",
                rule.span,
            )
    if module.rules or any(op.folds or op.lowerings for op in module.ops):
        dialect.need("arith")
    if module.type_rules or any(op.lowerings for op in module.ops):
        dialect.need("llvm")
    if any(op.has("Unrollable") or op.has("Elementwise") for op in module.ops):
        dialect.needed |= {"ub", "vector"} - {dialect.name}
    roots = (rule.pattern.op.ref for rule in module.rules)
    return Output(
        dialect,
        registrations,
        _rewrites(cpp, "rewrite"),
        _rewrites(cpp, "select"),
        _conversions(cpp, ops),
        bool(module.type_rules or module.extensions)
        or not all(map(dialect.owns, roots)),
    )
