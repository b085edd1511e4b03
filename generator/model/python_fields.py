"""Translates the parts that ops, types and attributes share to calls of the runtime."""

from __future__ import annotations

from odsgen.generator.model import definitions as model
from odsgen.generator.model import expressions as ex
from odsgen.generator.model.library import TypeRule
from odsgen.generator.model.python import (
    Python,
    call,
    kind_code,
    listing,
    mapping,
    string,
)
from odsgen.generator.runtime.support.python_names import field_name


def attr_code(python: Python, attr: model.Attr) -> str:
    return call(
        "ods.Attr",
        string(attr.name),
        kind_code(python, attr.kind),
        optional="True" if attr.is_optional else None,
        default=python.code(attr.default) if attr.default else None,
        allowed=python.optional_formula(attr.allowed),
        generic=attr.generic and string(attr.generic),
    )


def trait_code(python: Python, trait: model.Trait) -> str:
    name = python.refer(trait.ref) if trait.ref else f"ods.{trait.name}"
    return call(name, *map(string, trait.arguments))


def check_code(python: Python, check: model.Check) -> str:
    is_plain = isinstance(check.message, ex.Constant)
    message = (python.code if is_plain else python.formula)(check.message)
    return call("ods.Check", python.formula(check.condition), message)


def answers_code(python: Python, implementation: model.Implementation) -> str:
    answers = {
        string(field_name(each.name)): python.formula(each.value, *each.parameters)
        for each in implementation.answers
    }
    return mapping(answers) or "{}"


def format_codes(python: Python, format: model.Format) -> dict[str, str | None]:
    directives = {string(name): python.refer(ref) for name, ref in format.directives}
    return {
        "format": None if format.text is None else string(format.text),
        "directives": mapping(directives),
    }


def parametric_keywords(
    python: Python, parametric: model.Parametric
) -> dict[str, str | None]:
    """The arguments of its `AttributeSpec`."""
    attrs = parametric.parameters
    return {
        "parameters": listing(attr_code(python, attr) for attr in attrs),
        "traits": listing(trait_code(python, trait) for trait in parametric.traits),
        "checks": listing(check_code(python, check) for check in parametric.checks),
        **format_codes(python, parametric.format),
        "llvm": python.optional_formula(parametric.llvm),
        "interfaces": mapping(
            {
                python.refer(each.interface): answers_code(python, each)
                for each in parametric.implements
            }
        ),
    }


def parametric_code(python: Python, parametric: model.Parametric) -> str:
    return call("ods.AttributeSpec", **parametric_keywords(python, parametric))


def spellings(enum: model.Enum) -> dict[str, str]:
    """Of the cases that Python must call something else, by that name."""
    return {member: name for name, member in enum.members.items() if member != name}


def storage_code(enum: model.Enum) -> str:
    """The decorator of the enum's class."""
    return call(
        "ods.stored",
        string(enum.storage),
        separator=enum.separator and string(enum.separator),
        quoted="True" if enum.is_quoted else None,
        spellings=mapping({string(k): string(v) for k, v in spellings(enum).items()}),
        format=enum.format and string(enum.format),
    )


def type_rule_code(python: Python, rule: TypeRule) -> str:
    return call(
        "ods.TypeRule",
        python.code(rule.source),
        python.formula(rule.replacement),
        guard=python.optional_formula(rule.guard),
        name=None if rule.name == "_" else string(rule.name),
    )
