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
from odsgen.generator.emit.tablegen.passes import describe_pass
from odsgen.generator.emit.tablegen.spelling import block
from odsgen.generator.emit.tablegen.traits import write_interface
from odsgen.generator.model import expressions as ex
from odsgen.generator.model.definitions import Attr, Enum, Op, Rule
from odsgen.generator.model.library import Library, Module

# What `mlir-tblgen` writes for each dialect: the file, its generator, and its filter.
_GENERATORS = [
    ("Dialect", "dialect", "dialect"),
    ("Enums", "enum", ""),
    ("Attrs", "attrdef", "attrdefs-dialect"),
    ("Types", "typedef", "typedefs-dialect"),
    ("Interfaces", "op-interface", ""),
    ("TypeInterfaces", "type-interface", ""),
    ("AttrInterfaces", "attr-interface", ""),
    ("Ops", "op", ""),
]


class Output(NamedTuple):
    """Of one dialect."""

    dialect: Dialect
    registrations: list[str]
    rewrites: list[str]
    selections: list[str]
    conversions: list[str]
    passes: list[str]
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
            if "Interfaces" not in part or part in self.dialect.interface_files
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
        found.append(f"ods::addTypeRule(converter, {cpp.type_rule(rule)});")
    roots = {each.name: each.info for each in ops if each.op.lowerings}
    roots |= {name: cpp.op(root) for name, (root, _) in groups.items()}
    for name, info in roots.items():
        rules = _rules(cpp, groups[name][1] if name in groups else ())
        found.append(f"ods::addLowering(patterns, target, converter, {info}, {rules});")
    if found and "scf" in cpp.dialect.needed:
        cpp.dialect.need("cf")
        found.append("ods::addControlFlowLowering(patterns);")
    return found


def _write_ops(cpp: Descriptions, registrations: list[str]) -> list[OpContext]:
    dialect, module, written = cpp.dialect, cpp.dialect.module, []
    for op in module.ops:
        cpp.place = op.span
        prefix = f"{dialect.name}."
        raws = [i for i in op.intrinsics if (i.raw_name or "").startswith(prefix)]
        for intrinsic in (None, *raws):
            written.append(context := OpContext(cpp, op, intrinsic))
            write_op(context)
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


def _with_meanings(module: Module, op: Op) -> Op:
    """What an op `means` lowers it where nothing else does."""
    extended = (each.rule for each in module.meanings if each.op.ref == op.ref)
    op = evolve(op, meanings=(*op.meanings, *extended))
    if any(rule.guard is None for rule in op.lowerings):
        return op
    return evolve(op, lowerings=(*op.lowerings, *op.meanings))


def gather(library: Library, module: Module) -> Output:
    completed = (_with_meanings(module, _with_empty_defaults(op)) for op in module.ops)
    module = evolve(module, ops=tuple(completed))
    dialect = Dialect(library, module)
    cpp, registrations = Descriptions(dialect), []
    for enum in module.enums:
        write_enum(cpp, enum)
    for interface in module.interfaces:
        write_interface(dialect, interface)
    for parametric in module.parametrics:
        writer = ParametricWriter(cpp, parametric)
        writer.write()
        registrations.append(f"registry.add({writer.info});")
        for each in parametric.implements:
            registrations.append(cpp.implementation(writer.title, None, each))
    for function in module.functions:
        if function.keyword == "extern":
            cpp_externs.declare_extern(dialect, function)
    ops = _write_ops(cpp, registrations)
    cpp.place = None
    registrations += map(cpp.extension, module.extensions)
    for rule in module.rules:
        if rule.stage == "select":
            dialect.warn(
                f"{rule.name} needs a target, so `--canonicalize` leaves it out;"
                f" a C++ pass gets it from `populate{dialect.title}SelectionPatterns`",
                rule.span,
            )
    if (
        module.rules
        or module.passes
        or any(op.folds or op.lowerings for op in module.ops)
    ):
        dialect.need("arith")
    if module.type_rules or any(op.lowerings for op in module.ops):
        dialect.need("llvm")
    if any(op.has("Unrollable") or op.has("Elementwise") for op in module.ops):
        dialect.needed |= {"ub", "vector"} - {dialect.name}
    enums = (each for each in library.definitions.values() if isinstance(each, Enum))
    registrations += [f"registry.add({cpp.enum(e)});" for e in enums if e.is_attribute]
    roots = (rule.pattern.op.ref for rule in module.rules)
    return Output(
        dialect,
        registrations,
        _rewrites(cpp, "rewrite"),
        _rewrites(cpp, "select"),
        _conversions(cpp, ops),
        [describe_pass(cpp, each) for each in module.passes],
        bool(module.type_rules or module.extensions)
        or not all(map(dialect.owns, roots)),
    )
