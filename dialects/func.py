"""The `func` dialect, with the syntax of a function's visibility."""

from __future__ import annotations

from typing import TYPE_CHECKING

from odsgen.dialects._forwarding import forward

if TYPE_CHECKING:
    from xdsl.parser import Parser
    from xdsl.printer import Printer

    from odsgen.generated.func import *  # noqa: F403

forward(globals())


class Visibility:
    def parse(self, parser: Parser) -> str | None:
        return parser.parse_optional_keyword_in({"public", "private", "nested"})

    def print(self, printer: Printer, visibility: str | None) -> None:
        printer.print_string(f"{visibility} " if visibility else "")
