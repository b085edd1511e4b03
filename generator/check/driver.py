"""Which function checks which item, and how a run begins and ends."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from odsgen.generator.check.checker import Checker
from odsgen.generator.check.expressions import callables
from odsgen.generator.check.expressions.elaboration import check_expression
from odsgen.generator.check.names.misspellings import check_spelling
from odsgen.generator.check.ops import clauses, interfaces
from odsgen.generator.check.ops.declarations import check_head
from odsgen.generator.check.ops.meanings import check_extended_meanings
from odsgen.generator.check.ops.op_bodies import check_op
from odsgen.generator.check.rules.passes import check_pass, check_pass_head
from odsgen.generator.check.rules.rule_items import check_rule
from odsgen.generator.check.sources import Declared, Parse, Sources, parse_path
from odsgen.generator.check.targets.features import check_facts
from odsgen.generator.check.targets.target_items import check_target
from odsgen.generator.check.types import parametrics
from odsgen.generator.check.types.enums import check_enum
from odsgen.generator.model.library import Library, Module
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Error, Span

_Stage = Callable[[Checker, Declared], Any]

# For each keyword: what others need of the item, and then the rest, if there is more.
_CHECKS: dict[str, tuple[_Stage, ...]] = {
    "op family": (check_head, check_op),
    "type attr": (parametrics.check_parameters, parametrics.check_parametric),
    "enum flags": (check_enum,),
    "alias": (callables.check_alias,),
    "def": (callables.check_function_head, callables.check_def),
    "extern directive": (callables.check_function_head,),
    "interface": (interfaces.check_questions, interfaces.check_interface),
    "trait": (clauses.check_trait, clauses.check_whole_trait),
    "extend": (interfaces.check_extension, check_extended_meanings),
    "rewrite convert": (check_rule,),
    "pass": (check_pass_head, check_pass),
    "target": (check_target,),
    "features cpus": (check_facts,),
}
_STAGES = {
    (keyword, stage): function
    for keywords, functions in _CHECKS.items()
    for keyword in keywords.split()
    for stage, function in zip(("head", "whole"), functions, strict=False)
}
_UNSHARED = ("op", "family", "alias", "pass")


def start(
    paths: Sequence[Path], include: Sequence[Path] = (), parse: Parse = parse_path
) -> Checker:
    sources = Sources(include, parse)
    sources.load(paths)
    return Checker(sources, _STAGES, check_expression)


def finish(checker: Checker, modules: Sequence[Module]) -> Library:
    library = gather(checker, modules)
    if any(found.severity == "error" for found in library.warnings):
        raise Error(*library.warnings)
    return library


def gather(checker: Checker, modules: Sequence[Module]) -> Library:
    """Whatever could be checked. Its `warnings` hold the errors too."""
    definitions, done = {}, 0
    # Checking one definition may bring in more.
    while (fresh := list(checker.declared.items())[done:]) or checker.noted:
        done += len(fresh)
        if not fresh:
            check_spelling(checker)
        for ref, declared in fresh:
            with checker:
                if declared.keyword not in _UNSHARED:
                    definitions[ref] = checker.whole(declared)
    diagnostics = sorted(dict.fromkeys(checker.diagnostics), key=_position)
    homes = sorted(checker.sources.namespaces, key=lambda home: not home.is_builtin)
    by_name = {home.name: home for home in homes}
    files = checker.sources.paths
    return Library(
        tuple(modules), files, by_name, definitions, checker.built, tuple(diagnostics)
    )


def _position(diagnostic: Diagnostic) -> tuple[str, int]:
    place = diagnostic.place
    if isinstance(place, Span):
        return place.source.name, place.start
    return str(place), 0
