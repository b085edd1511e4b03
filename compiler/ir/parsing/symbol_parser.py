"""`!name` and `#name`: an alias, or a type or attribute of any dialect, known or not."""

from __future__ import annotations

import re
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any

from xdsl.context import Context
from xdsl.ir import Attribute
from xdsl.utils.mlir_lexer import MLIRTokenKind as Kind

from odsgen.compiler.ir.parsing.elements_parser import ElementsParser
from odsgen.compiler.ir.parsing.lexer import Token
from odsgen.compiler.ir.parsing.raw_text import Aliases, end_of_body, on_one_line
from odsgen.generator.runtime.attributes.attribute_printer import attribute_text
from odsgen.generator.runtime.attributes.verbatim import Verbatim, VerbatimType
from odsgen.generator.runtime.ir.xdsl_internals import seek
from odsgen.generator.runtime.ops.structural_traits import is_xdsls
from odsgen.generator.runtime.support.diagnostics import (
    Source,
    did_you_mean,
    error,
)

_mnemonic = re.compile(r"<\s*([A-Za-z_][\w$.]*)").match


class SymbolParser(ElementsParser):
    def __init__(self, source: Source, context: Context) -> None:
        super().__init__(source, context)
        self._aliases = Aliases()

    def _parse_symbol(self) -> Any:
        """An alias, or a dialect's type or attribute."""
        first = self.consume()
        is_type = first.kind is Kind.EXCLAMATION_IDENT
        if self._is_alias(first):
            if first.text not in self._aliases:
                near = did_you_mean(first.text, self._aliases)
                raise error(f"undefined symbol alias id '{first.text}'{near}")
            return self._aliases[first.text].value
        name = self._symbol_name(first)
        find = self.ctx.get_optional_type if is_type else self.ctx.get_optional_attr
        parse = partial(self.parse_dialect_symbol, first.text[1:], is_type)
        if (known := find(name)) is None:
            # Stock's importer marks nearly every op of LLVM IR with one of these.
            is_annotation = not is_type and name.startswith("llvm.")
            if not (self.ctx.allow_unregistered or is_annotation):
                what = f"type '!{name}'" if is_type else f"attribute '#{name}'"
                raise error(f"unknown {what}{self.suggestion(name)}")
        elif not is_xdsls(known):
            return parse()
        symbol = self._verbatim_symbol(first)
        end = first.start + len(symbol.text)
        if known:
            with suppress(Exception) if self.ctx.allow_unregistered else nullcontext():
                if self._keeps_text(found := parse(), symbol.text, end):
                    return found
        seek(self, end)
        return symbol

    def _keeps_text(self, found: Attribute, text: str, end: int) -> bool:
        """xDSL's ops need its classes, which serve only where they lose nothing."""
        # It may have read a `: type` too.
        text += on_one_line(self.source.text[end : self.pos]).rstrip()
        key = self._aliases.key(text)
        if key != self._aliases.key(attribute_text(found)):
            return False
        aliases = self._aliases.named_in(text)
        vars(found)["_verbatim"] = Verbatim(text, key, None, aliases)
        return True

    def _is_alias(self, token: Token) -> bool:
        return "." not in token.text and not self.source.text.startswith("<", token.end)

    def _symbol_name(self, token: Token) -> str:
        """`d.name`, of both `#d.name<...>` and `#d<name ...>`."""
        if "." in token.text:
            return token.text[1:]
        mnemonic = _mnemonic(self.source.text, token.end)
        return token.text[1:] + (f".{mnemonic[1]}" if mnemonic else "")

    def _verbatim_symbol(self, first: Token) -> Verbatim:
        has_body = self.source.text.startswith("<", first.end)
        end = end_of_body(self.source, first.end) if has_body else first.end
        text, aliases = self.source.text[first.start : end], self._aliases
        kind = VerbatimType if first.kind is Kind.EXCLAMATION_IDENT else Verbatim
        name = self._symbol_name(first)
        return kind(text, aliases.key(text), None, aliases.named_in(text), name)

    def _at_undefined_alias(self) -> bool:
        token = self.token
        is_alias = token.kind is Kind.HASH_IDENT and self._is_alias(token)
        return is_alias and token.text not in self._aliases
