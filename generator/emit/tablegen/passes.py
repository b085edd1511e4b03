"""A `pass`, as a description that the support library runs."""

from __future__ import annotations

from odsgen.generator.emit import quoting
from odsgen.generator.emit.tablegen import cpp_externs, spelling
from odsgen.generator.emit.tablegen.descriptions import Descriptions, described
from odsgen.generator.emit.tablegen.spelling import block, boolean, braces, cpp_string
from odsgen.generator.model.library import (
    InterfaceRule,
    Pass,
    PatternRule,
    TraitDefinition,
)


def describe_pass(cpp: Descriptions, found: Pass) -> str:
    dialect, cpp.place = cpp.dialect, found.span

    def body() -> list[str]:
        rules: list[PatternRule | InterfaceRule] = [
            *found.rules,
            *found.interface_rules,
        ]
        interfaces = block(map(cpp.asked, found.lowered_interfaces))
        fields = {
            "flag": cpp_string(found.flag),
            "summary": cpp_string(quoting.summary(found.doc)),
            "addDialect": f"register{dialect.title}Dialect",
            "function": cpp_externs.declare_pass(dialect, found) if found.path else "",
            "lowers": spelling.strings(found.lowers) * bool(found.lowers),
            "loweredInterfaces": interfaces and f"ods::names({interfaces})",
            "rules": block(_rule(cpp, rule) for rule in rules),
            "typeRules": block(map(cpp.type_rule, found.type_rules)),
        }
        if found.steps is not None:
            flags = (
                step if isinstance(step, str) else step.flag for step in found.steps
            )
            fields["steps"] = spelling.strings(flags)
        return described("PassInfo", fields)

    return dialect.description(found.ref, found.ref.name, "Pass", body)


def _rule(cpp: Descriptions, rule: PatternRule | InterfaceRule) -> str:
    if isinstance(rule, PatternRule):
        root = f"&{cpp.op(rule.pattern.op)}", '""'
    elif isinstance(cpp.dialect.definition(rule.interface), TraitDefinition):
        root = "nullptr", cpp_string(rule.interface.name)
    else:
        root = "nullptr", cpp.asked(rule.interface)
    fields = boolean(rule.stage == "convert"), *root, cpp.rule(rule)
    return f"ods::PassInfo::OpRule{braces(fields)}"
