"""Every use of xDSL's private names. Read this module when xDSL's version changes.

Each is here because the public interface lacks it, or is too slow for every op.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from xdsl.ir import Attribute, Block, BlockArgument, Operation, SSAValue

if TYPE_CHECKING:
    from xdsl.context import Context
    from xdsl.dialects.builtin import SymbolRefAttr
    from xdsl.parser import AttrParser, Parser
    from xdsl.printer import Printer
else:
    # The classes below are mixins, so that importing a dialect loads neither of these.
    Parser = Printer = object

# `op.operands` and `op.successors` make a view each time.
operands_of: Callable[[Operation], tuple[SSAValue, ...]] = attrgetter("_operands")
successors_of: Callable[[Operation], tuple[Block, ...]] = attrgetter("_successors")


def drop_uses(op: Operation) -> None:
    """The op stops being a user of its operands, but can still be asked for them."""
    for operand, use in zip(op._operands, op._operand_uses, strict=False):
        operand.remove_use(use)
    op._operand_uses = ()


def set_name(value: SSAValue, name: str | None) -> None:
    """The setter of `name_hint` would turn `a_1` into `a`."""
    value._name = name


def set_type(value: SSAValue, type: Attribute) -> None:
    value._type = type


def set_arguments(block: Block, arguments: Iterable[BlockArgument]) -> None:
    """All at once: adding them one by one copies the earlier ones each time."""
    block._args = tuple(arguments)
    for argument in block._args:
        argument.block = block


def loaded_classes(context: Context) -> tuple[dict[str, Any], ...]:
    """Of ops, types and attributes, by name. xDSL's getters invent unregistered ones."""
    return context._loaded_ops, context._loaded_types, context._loaded_attrs


def peek(parser: AttrParser) -> str:
    """The text of the next token."""
    return parser._current_token.text


def seek(parser: AttrParser, offset: int) -> None:
    parser._resume_from(offset)


def parse_optional_x(parser: AttrParser) -> bool:
    """Cuts an `x` off the next token, as in `4xi32`."""
    return parser._parse_optional_shape_delimiter() is not None


def parse_optional_symbol_ref(parser: AttrParser) -> SymbolRefAttr | None:
    return parser._parse_optional_symref_attr()


class ParserHooks(Parser):
    """Sends the private calls of xDSL's parser to the public methods of a subclass."""

    def use_state(self, state: Any) -> None:
        self._parser_state = state

    def parse_dialect_symbol(self, name: str, is_type: Any) -> Attribute:
        """What follows `!name` or `#name`, by the class that the context has for it."""
        found: Attribute = self._parse_extended_type_or_attribute(name, is_type)
        return found

    if not TYPE_CHECKING:

        def __init_subclass__(cls) -> None:
            super().__init_subclass__()
            for private, public in _PARSER_HOOKS.items():
                if public in vars(cls):
                    setattr(cls, private, vars(cls)[public])


_PARSER_HOOKS = {
    "_current_token": "token",
    "_consume_token": "consume",
    "_parse_token": "parse_token",
    "_parse_optional_token": "parse_optional_token",
    "_parse_builtin_densearray_attr": "parse_dense_array",
    "_parse_memref_attrs": "parse_memref_parameters",
}


class PrinterHooks(Printer):
    """Sends all that xDSL's printer writes to `write`."""

    write: Callable[[str], None]

    def _write(self, content: str) -> None:
        self.write(content)

    def line_break(self) -> str:
        return "\n" + " " * (self._indent * self.indent_num_spaces)
