"""Finds the subcommands, and turns whatever stops one into a message and an exit code."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

import click

from odsgen.cli import commands
from odsgen.cli.options import example
from odsgen.cli.streams import report
from odsgen.generator.runtime.support.diagnostics import (
    ON_WARNING,
    Diagnostic,
    Error,
    Note,
    did_you_mean,
)
from odsgen.generator.runtime.support.environment import using
from odsgen.generator.runtime.support.files import noting_inputs
from odsgen.generator.runtime.support.limits import room_to_recurse

TRACEBACK = "ODSGEN_TRACEBACK"


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(
            name.removesuffix(".py").replace("_", "-")
            for name in os.listdir(commands.__path__[0])
            if name.endswith(".py") and name[0].isalpha()
        )

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        names = self.list_commands(ctx)
        if cmd_name not in names:
            if ctx.resilient_parsing:
                return None
            ctx.fail(f"no command `{cmd_name}`{did_you_mean(cmd_name, names)}")
        module = import_module(f"{commands.__name__}.{cmd_name.replace('-', '_')}")
        command: click.Command = module.command
        command.name = cmd_name
        return command

    def format_commands(self, ctx: click.Context, formatter: Any) -> None:
        """Each with its whole first sentence, which click would cut to one line."""
        listed = [self.get_command(ctx, name) for name in self.list_commands(ctx)]
        rows = [(c.name, c.get_short_help_str(200)) for c in listed if c]
        with formatter.section("Commands"):
            formatter.write_dl(rows)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _faults_reported():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        shown: set[str] = set()

        def show_once(warning: Diagnostic) -> None:
            if warning.render() not in shown:
                shown.add(warning.render())
                report([warning])

        with (
            _faults_reported(),
            room_to_recurse(),
            noting_inputs(),
            using(ON_WARNING, show_once),
        ):
            super().invoke(ctx)
            sys.stdout.flush()


@contextmanager
def _faults_reported() -> Iterator[None]:
    try:
        yield
    except (click.ClickException, click.exceptions.Exit):
        raise
    except BrokenPipeError:
        # The reader has seen enough, as with `| head`.
        raise click.exceptions.Exit(0) from None
    except (Exception, KeyboardInterrupt) as fault:
        if os.environ.get(TRACEBACK):
            import traceback

            traceback.print_exc()
        with suppress(OSError):
            report(_diagnostics(fault))
        interrupted = isinstance(fault, KeyboardInterrupt)
        raise click.exceptions.Exit(130 if interrupted else 1) from None


def _diagnostics(fault: BaseException) -> tuple[Diagnostic, ...]:
    match fault:
        case Error():
            return fault.diagnostics
        case KeyboardInterrupt():
            return (Diagnostic("interrupted"),)
        case RecursionError():
            return (Diagnostic("the input is nested too deeply"),)
        case MemoryError():
            return (Diagnostic("out of memory"),)
        case OSError(strerror=str(reason), filename=name):
            return (Diagnostic(reason, None if name is None else str(name)),)
    message = f"internal error: {type(fault).__name__}: {fault}"
    advice = Note(f"this is a bug in odsgen; set {TRACEBACK}=1 to see where")
    return (Diagnostic(message, None, (advice,)),)


@click.group(
    cls=_LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=example("odsgen new toy", "odsgen generate toy.ods -o out"),
)
@click.version_option(package_name="odsgen", message="%(prog)s %(version)s")
def odsgen() -> None:
    """MLIR dialects from one definition, from the op to running machine code."""
