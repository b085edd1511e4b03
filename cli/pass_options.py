"""The options that name passes, and those that show what the passes do."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from odsgen.cli.options import Command, with_options
from odsgen.generator.runtime.support.diagnostics import Source, did_you_mean
from odsgen.generator.runtime.support.environment import using

if TYPE_CHECKING:
    from odsgen.compiler.ir.context import Context
    from odsgen.compiler.passes.manager import Nest, Step

_PIPELINE = "--pass-pipeline"
_TRACE = "--trace-rules"
_PASS_FLAG = re.compile(r"(--\w|-[a-z])([\w-]*\w)?")
_WHEN = ("before", "after")


def pass_options(command: Command) -> Command:
    printing = []
    for when in _WHEN:
        flag, does = f"--mlir-print-ir-{when}", f"Print the IR {when}"
        printing += [
            click.option(f"{flag}-all", is_flag=True, help=f"{does} each pass."),
            click.option(
                flag, metavar="A,B", multiple=True, help=f"{does} these passes."
            ),
        ]
    return with_options(
        command,
        click.option(
            "-p",
            _PIPELINE,
            metavar="PIPELINE",
            multiple=True,
            help="Run passes: `cse,tidy`, or `builtin.module(func.func(cse),tidy)`.",
        ),
        *printing,
        click.option("--mlir-timing", is_flag=True, help="Print each pass's time."),
        click.option(
            _TRACE,
            metavar="[=GLOB]",
            help="Show each rule that fires or declines; GLOB picks by rule, op or file.",
        ),
        # RUN lines have it beside the options that print the IR.
        click.option(
            "--mlir-disable-threading", is_flag=True, hidden=True, expose_value=False
        ),
    )


class PassCommand(click.Command):
    """As in `mlir-opt`, an option may have one dash."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, list(self._for_click(ctx, iter(args))))

    def _for_click(self, ctx: click.Context, words: Iterator[str]) -> Iterator[str]:
        options = _options(ctx)
        for word in words:
            name, equals, _ = word.partition("=")
            if name.startswith("-") and f"-{name}" in options:
                name, word = f"-{name}", f"-{word}"
            if word == _TRACE:
                yield f"{word}=*"
            elif word == "--":
                yield from (word, *words)
            elif name in options:
                yield word
                yield from islice(words, not (equals or options[name].is_flag))
            else:
                yield self._other(word) if _PASS_FLAG.fullmatch(name) else word

    def _other(self, flag: str) -> str:
        return flag


class PassFlagsCommand(PassCommand):
    """Each pass is also a flag. Which there are is known only once `--defs` are loaded."""

    def _other(self, flag: str) -> str:
        return f"{_PIPELINE}=--{flag.lstrip('-')}"

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[__name__] = list(args)
        return super().parse_args(ctx, args)

    def format_options(self, ctx: click.Context, formatter: Any) -> None:
        from odsgen.cli.loaded_defs import dialects_of
        from odsgen.compiler.ir.context import Context
        from odsgen.compiler.passes.pipelines import pass_summaries

        super().format_options(ctx, formatter)
        # Click shows the help before it reads the other options.
        words = self._for_click(ctx, iter(ctx.meta.get(__name__, ())))
        given, _, _ = self.make_parser(ctx).parse_args(list(words))
        defs, include = (
            [*map(Path, given.get(key) or ())] for key in ("defs", "include")
        )
        summaries = pass_summaries(Context(dialects_of(defs, include) if defs else ()))
        rows = [(f"--{name}", text) for name, text in sorted(summaries.items())]
        with formatter.section("Passes"):
            formatter.write_dl([*rows, *_FAMILIES])


_FAMILIES = [
    ("--convert-DIALECT-to-llvm", "Lowers the ops of one dialect to the llvm dialect."),
    ("--xdsl-NAME[=OPTIONS]", "Runs that pass of xDSL's."),
]


def _options(ctx: click.Context) -> dict[str, click.Option]:
    options = (p for p in ctx.command.get_params(ctx) if isinstance(p, click.Option))
    return {spelling: option for option in options for spelling in option.opts}


def take_passes(options: dict[str, Any], context: Context) -> list[Step | Nest]:
    """Takes `pass_options` out of a command's. What they show lasts to its end."""
    from odsgen.compiler.passes.pipelines import read_pipeline
    from odsgen.generator.runtime.rewriting.tracing import TRACED

    ctx = click.get_current_context()
    steps: list[Step | Nest] = []
    for text in options.pop("pass_pipeline"):
        if text.startswith("--"):
            name, _, given = text.removeprefix("--").partition("=")
            steps.append(_step(ctx, name, given, context))
        else:
            steps += read_pipeline(Source(_PIPELINE, text), context)
    ctx.with_resource(using(TRACED, options.pop("trace_rules")))
    _instrument(ctx, options, context)
    return steps


def _step(ctx: click.Context, name: str, options: str, context: Context) -> Step:
    from odsgen.compiler.passes.pipelines import find_step, pass_names

    if step := find_step(name, context, options=options):
        return step
    known = [*_options(ctx), *(f"--{each}" for each in pass_names(context))]
    ctx.fail(f"no option or pass `--{name}`{did_you_mean(f'--{name}', known)}")


def _instrument(ctx: click.Context, options: dict[str, Any], context: Context) -> None:
    from odsgen.compiler.ir.printing.printer import print_module
    from odsgen.compiler.passes.instrumentation import (
        ALL,
        INSTRUMENTATION,
        Instrumentation,
    )
    from odsgen.compiler.passes.pipelines import XDSL, pass_names, require_step

    printed: dict[str, list[str]] = {}
    for when in _WHEN:
        lists = options.pop(f"mlir_print_ir_{when}")
        printed[when] = [name.strip() for each in lists for name in each.split(",")]
        for name in printed[when]:
            # One of xDSL's may have options that it cannot be made without.
            if not (name.startswith(XDSL) and name in pass_names(context)):
                require_step(name, context, f"--mlir-print-ir-{when}")
        printed[when] += [ALL] * options.pop(f"mlir_print_ir_{when}_all")
    show = partial(
        print_module,
        generic=options.get("mlir_print_op_generic", False),
        locations=options.get("mlir_print_debuginfo", False),
    )
    active = Instrumentation(printed["before"], printed["after"], show)
    ctx.with_resource(using(INSTRUMENTATION, active))
    if options.pop("mlir_timing"):
        ctx.call_on_close(active.print_timing)
