"""Finds the passes that a pipeline names, as steps for the pass manager."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.utils.exceptions import ParseError, VerifyException

from odsgen.compiler.ir.context import Context
from odsgen.compiler.passes.environment import PassEnvironment, run_on_each_target
from odsgen.compiler.passes.manager import ANY, Nest, Step, Work, run_steps
from odsgen.compiler.passes.pipeline_syntax import Entry, parse_pipeline
from odsgen.generator.runtime.expressions.externs import Extern
from odsgen.generator.runtime.ops.structural_traits import traits_of
from odsgen.generator.runtime.registry.dialect import Dialect
from odsgen.generator.runtime.registry.passes import Pass
from odsgen.generator.runtime.registry.plugins import installed_dialects
from odsgen.generator.runtime.support.diagnostics import (
    Error,
    Place,
    Source,
    did_you_mean,
    error,
)
from odsgen.generator.runtime.support.environment import Unknown

XDSL = "xdsl-"
# These write the target onto the op that they are given, or change functions' signatures.
_ON_MODULES = ("attach-target", "convert-to-llvm", "assign-buffers")
# Options of MLIR's pass that ask for what ours always does.
_IMPLIED = {
    "one-shot-bufferize": re.compile(
        r"(bufferize-function-boundaries|allow-return-allocs-from-loops)(=(1|true))?"
        r"|(function-boundary|unknown)-type-conversion=identity-layout-map"
    )
}
_TO_LLVM = re.compile("convert-(.+)-to-llvm")


def read_pipeline(source: Source, context: Context) -> list[Step | Nest]:
    """For a module. A list that no `builtin.module(...)` encloses is read as if one did."""
    match entries := parse_pipeline(source):
        case [Entry(name, _, list(nested))] if name.text in (ModuleOp.name, ANY):
            entries = nested
    return [_resolve(entry, context) for entry in entries]


def _resolve(entry: Entry, context: Context) -> Step | Nest:
    name = entry.name.text
    if entry.nested is None:
        return require_step(name, context, entry.name, entry.options)
    op_class = None if name == ANY else context.get_optional_op(name)
    if name != ANY and not op_class:
        hint = did_you_mean(name, context.known_names(name))
        if find_step(name, context):
            hint = f"; a pass takes its options in braces, as `{name}{{...}}`"
        raise error(f"there is no op `{name}` to run passes on{hint}", entry.name)
    if op_class and not traits_of(op_class).isolated:
        message = (
            f"passes run only on ops that are IsolatedFromAbove, and {name} is not"
        )
        raise error(message, entry.name)
    return Nest(name, [_resolve(each, context) for each in entry.nested], str(entry))


def require_step(
    name: str, context: Context, place: Place = None, options: str = ""
) -> Step:
    if step := find_step(name, context, place, options):
        return step
    raise error(
        f"there is no pass `{name}`{did_you_mean(name, pass_names(context))}", place
    )


def find_step(
    name: str, context: Context, place: Place = None, options: str = ""
) -> Step | None:
    if found := context.find_pass(name):
        step = step_of(found, context)
    elif name.startswith(XDSL):
        from odsgen.compiler.passes.xdsl_passes import find_xdsl_pass

        work = find_xdsl_pass(name.removeprefix(XDSL), options, place)
        return Step(name, work, is_trusted=False, needs_module=True) if work else None
    elif owner := next((d for d in _installed() if name in d.passes), None):
        step = step_of(context.install(owner).passes[name], context)
    elif (named := _TO_LLVM.fullmatch(name)) and context.has_dialect(
        dialect := named[1].replace("-", "_")
    ):
        step = _each_target(name, partial(_dialect_to_llvm, dialect), is_trusted=False)
    else:
        return None
    for option in options.split():
        if name not in _IMPLIED:
            first = option.partition("=")[0]
            raise error(
                f"unknown option `{first}`: the pass `{name}` takes none", place
            )
        if not _IMPLIED[name].fullmatch(option):
            raise error(f"the pass `{name}` does not support `{option}`", place)
    return step


def step_of(found: Pass, context: Context) -> Step:
    if found.steps:
        steps = [
            (
                step_of(each._replace(spares=found.spares), context)
                if isinstance(each, Pass)
                else require_step(each, context, found.place)
            )
            for each in found.steps()
        ]
        step = Step(found.name, partial(run_steps, steps))
    elif found.function is None:
        from odsgen.compiler.passes.rule_passes import apply_pass

        return _each_target(found.name, partial(apply_pass, found), is_trusted=False)
    elif found.function.is_built_in:
        step = _each_target(found.name, found.function.target, is_trusted=True)
    else:
        step = _each_target(
            found.name, partial(_call, found.function), is_trusted=False
        )
    if found.lowers or found.lowered_interfaces():
        return step._replace(work=partial(_keep_promise, found, step.work))
    return step


def _each_target(name: str, work: Work, is_trusted: bool) -> Step:
    return Step(
        name, partial(run_on_each_target, work), is_trusted, name in _ON_MODULES
    )


def _keep_promise(found: Pass, work: Work, op: Operation, env: PassEnvironment) -> None:
    from odsgen.compiler.passes.rule_passes import require_lowered

    work(op, env)
    require_lowered(found, op)


def lower_dialects(op: Operation, env: PassEnvironment, dialect: str = "") -> bool:
    """Applies the passes that ops with no lowering of their own need. Says if there were any."""
    from odsgen.compiler.passes.needed_passes import needed_passes

    found = None
    for found in needed_passes(op, env, dialect):
        step_of(found, env.context).run(op, env)
    return found is not None


def convert_all_to_llvm(op: Operation, env: PassEnvironment) -> None:
    from odsgen.compiler.lowering.stages import convert_to_stock_llvm

    lower_dialects(op, env)
    convert_to_stock_llvm(op, env)


def _dialect_to_llvm(dialect: str, op: Operation, env: PassEnvironment) -> None:
    from odsgen.compiler.lowering.stages import convert_dialect_to_llvm

    lower_dialects(op, env, dialect)
    convert_dialect_to_llvm(dialect, op, env)


def _call(function: Extern, op: Operation, env: PassEnvironment) -> None:
    from odsgen.compiler.ir.xdsl_classes import use_own_classes

    try:
        result = function(op, env.target)
    except (ParseError, Unknown, VerifyException) as fault:
        raise function.blame("failed", fault) from fault
    if isinstance(result, Operation) and result is not op:
        raise function.blame("returned an op; a pass changes its module in place")
    use_own_classes(op, env.context)


def _installed() -> Iterator[Dialect]:
    """One that cannot be loaded is reported only to an input that uses it."""
    for load in installed_dialects().values():
        with suppress(Error):
            yield load()


def pass_summaries(context: Context) -> dict[str, str]:
    """Of all but xDSL's passes. This imports every installed dialect."""
    installed = {p.name: p.summary for d in _installed() for p in d.passes.values()}
    return installed | context.pass_summaries()


def pass_names(context: Context) -> Iterable[str]:
    from xdsl.transforms import get_all_passes

    return [*pass_summaries(context), *(XDSL + name for name in get_all_passes())]
