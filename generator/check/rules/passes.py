"""`pass`: a set of rules, a function in Python, or a list of other passes."""

from __future__ import annotations

import re
from functools import cache

from attrs import evolve

from odsgen.generator.check.checker import Checker
from odsgen.generator.check.names.duplicates import Distinct
from odsgen.generator.check.names.resolution import Env
from odsgen.generator.check.rules.converted import Converted
from odsgen.generator.check.rules.rule_items import (
    check_interface_rule,
    check_pattern_rule,
)
from odsgen.generator.check.rules.type_rules import (
    check_type_rule,
    is_type_rule,
    require_progress,
    root_interface,
)
from odsgen.generator.check.sources import Declared, builtin_files
from odsgen.generator.model.library import Pass, TypeRule
from odsgen.generator.model.sorts import Ref
from odsgen.generator.runtime.support.diagnostics import error
from odsgen.generator.runtime.support.files import read_source
from odsgen.generator.syntax import tree
from odsgen.generator.syntax.contents import contents

_PYTHON_PATH = re.compile(r"[^\W\d][\w.]*:[^\W\d][\w.]*")


def check_pass_head(checker: Checker, declared: Declared) -> Pass:
    item, env = declared.item, Env(checker, declared.file)
    found = Pass(declared.name, checker.ref(declared), item.doc, item.name.span)
    match item.value:
        case None:
            return found
        case tree.Text(path) if _PYTHON_PATH.fullmatch(path):
            return evolve(found, path=path)
        case tree.List(names):
            steps = []
            for name in names:
                with checker:
                    steps.append(_step(env, name))
            return evolve(found, steps=tuple(steps))
    message = 'expected "module:function", or a list of passes such as `[inline, cse]`'
    raise error(message, item.value.span)


def _step(env: Env, written: tree.Expr) -> Pass | str:
    name, sources = tree.dotted(written), env.checker.sources
    if name is None:
        raise error("expected the name of a pass, with `_` for a dash", written.span)
    declared = env.find(name, "pass")
    if not declared and (home := sources.builtin(_built_in_passes().get(name, ""))):
        declared = home.tables["pass"][name]
    if declared:
        step: Pass = env.checker.head(declared, written.span)
        return step
    to_llvm = re.fullmatch(r"convert_(\w+)_to_llvm", name)
    if (to_llvm and _is_dialect(env, to_llvm[1])) or name in _xdsl_passes(name):
        return name.replace("_", "-")
    others = [*_built_in_passes(), *_xdsl_passes(name)]
    raise env.unknown("pass", name, written.span, ["pass"], others)


@cache
def _built_in_passes() -> dict[str, str]:
    """For each, the name of its dialect or library."""
    return {
        name: home
        for home, paths in builtin_files().items()
        for listed in map(contents, map(read_source, paths))
        if '["pass",' in listed.encoded
        for keyword, name, *_ in listed.items()
        if keyword == "pass"
    }


def _xdsl_passes(near: str) -> list[str]:
    if not near.startswith("xdsl_"):
        return []
    from xdsl.transforms import get_all_passes

    return [f"xdsl_{flag.replace('-', '_')}" for flag in get_all_passes()]


def _is_dialect(env: Env, name: str) -> bool:
    found = env.module(name) or env.checker.sources.named(name)
    return found is not None and found.is_dialect


def check_pass(checker: Checker, declared: Declared) -> Pass:
    env, items = Env(checker, declared.file), declared.item.rules
    lowers = []
    for name in (name for clause in declared.item.body for name in clause.values):
        with checker:
            lowers.append(_lowered(env, name))
    type_rules: list[TypeRule] = []
    rules, general, before = [], [], checker.failures
    for item in items:
        if is_type_rule(env, item):
            with checker:
                rule = check_type_rule(env, item, in_pass=True)
                require_progress(checker, type_rules, rule, item.name.span)
                type_rules.append(rule)
    converted = Converted(checker, type_rules, is_whole=checker.failures == before)
    names = Distinct(checker)
    for item in items:
        if item.keyword == "rewrite":
            names.add(item.name)
        if not is_type_rule(env, item):
            with checker:
                if interface := root_interface(env, item):
                    general.append(check_interface_rule(env, item, interface))
                else:
                    rules.append(check_pattern_rule(env, item, converted))
                    converted.roots.add(rules[-1].pattern.op.name)
    head: Pass = checker.head(declared)
    return evolve(
        head,
        lowers=tuple(each for each in lowers if isinstance(each, str)),
        lowered_interfaces=tuple(each for each in lowers if isinstance(each, Ref)),
        interface_rules=tuple(general),
        rules=tuple(rules),
        type_rules=tuple(type_rules),
    )


def _lowered(env: Env, written: tree.Expr) -> str | Ref:
    """A dialect's name, or an interface."""
    assert isinstance(written, tree.Name)
    name, sources = written.text, env.checker.sources
    found = env.module(name) or sources.named(name)
    if found is None:
        if (declared := env.find(name)) and declared.keyword == "interface":
            return env.checker.ref(declared)
        known = [*(home.name for home in sources.namespaces), *builtin_files()]
        hint = env.checker.hint(name, known)
        raise error(f"unknown dialect `{name}`{hint}", written.span)
    if not found.is_dialect:
        raise error(f"`{name}` is a library, not a dialect", written.span)
    return found.home.name
