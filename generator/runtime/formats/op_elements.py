"""The elements that only an op's format has: values, types, dictionaries."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import DictionaryAttr
from xdsl.ir import Attribute
from xdsl.utils.exceptions import VerifyException

from odsgen.generator.runtime.fields import dialect_kinds
from odsgen.generator.runtime.fields.declarations import Slot
from odsgen.generator.runtime.formats.elements import (
    Element,
    Parser,
    State,
    starts_next_op,
)
from odsgen.generator.runtime.ir.xdsl_internals import peek
from odsgen.generator.runtime.ops import segments

if TYPE_CHECKING:
    from xdsl.printer import Printer

    from odsgen.generator.runtime.ops.definition import Definition

_OPENINGS = {"attr-dict": " ", "prop-dict": " <"}


class Items(Element):
    """The operands, types, regions or successors of one slot, with commas between."""

    noun = ""
    pads = True
    """Whether an empty list leaves its space behind, as in MLIR."""

    def __init__(self, slot: Any) -> None:
        self.slot = slot
        self.name: str = slot.name
        self.wanted = (
            self.noun if self.name[0] == "*" else f"{self.noun} for `{self.name}`"
        )

    def table(self, state: State) -> dict[str, Sequence[Any]]:
        return state.values

    def parse_one(self, parser: Parser, state: State) -> Any:
        raise NotImplementedError

    def print_one(self, printer: Printer, item: Any) -> None:
        raise NotImplementedError

    def most(self, state: State) -> int | None:
        """How many items there can be."""
        return None if self.slot.arity == "..." else 1

    def try_parse(self, parser: Parser, state: State) -> bool:
        most = self.most(state)
        first = None if most == 0 else self.parse_one(parser, state)
        items = self.table(state)[self.name] = [] if first is None else [first]
        while items and len(items) != most and parser.parse_optional_punctuation(","):
            if (item := self.parse_one(parser, state)) is None:
                self.fail(parser)
            items.append(item)
        return bool(items)

    def may_be_absent(self) -> bool:
        return bool(self.slot.arity)

    def is_present(self, state: State) -> bool:
        return bool(self.table(state)[self.name])

    def print(self, printer: Printer, state: State) -> None:
        separator = self.lead
        items = self.table(state)[self.name]
        for item in items:
            printer.print_string(separator)
            self.print_one(printer, item)
            separator = ", "
        if not items and self.pads:
            printer.print_string(self.lead)

    def get(self, state: State) -> Any:
        items = self.table(state).get(self.name, ())
        if getattr(self.slot, "sizes", None):
            return segments.nested("", self.slot, items, state.attributes)
        return tuple(items) if self.slot.arity == "..." else items[0] if items else None

    def set(self, state: State, value: Any) -> None:
        if getattr(self.slot, "sizes", None):
            value = segments.flattened(self.slot, value or (), state.attributes)
        if value is None:
            value = ()
        elif self.slot.arity != "...":
            value = [value]
        self.table(state)[self.name] = list(value)


class Operands(Items):
    noun = "an SSA value"
    may_look_like_results = False
    """Whether its op's format has a line break and an `=`."""

    def parse_one(self, parser: Parser, state: State) -> Any:
        may_end = self.slot.arity and not self.may_look_like_results
        if may_end and starts_next_op(parser):
            return None
        return parser.parse_optional_unresolved_operand()

    def print_one(self, printer: Printer, item: Any) -> None:
        printer.print_ssa_value(item)


class Types(Items):
    noun = "a type"
    counted: Sequence[str] | None = None
    """The operands that it gives the types of, where the format has them earlier."""

    def table(self, state: State) -> dict[str, Sequence[Any]]:
        return state.types

    def most(self, state: State) -> int | None:
        if self.counted is None:
            return super().most(state)
        return sum(len(state.values.get(name, ())) for name in self.counted)

    def parse_one(self, parser: Parser, state: State) -> Any:
        return parser.parse_optional_type()

    def print_one(self, printer: Printer, item: Any) -> None:
        printer.print_attribute(item)


class Lists(Element):
    """`(%a, %b), (), (%c)`: the operands, or the types, of a list of lists."""

    def __init__(self, items: Items) -> None:
        self._items = items
        self.wanted = f"'(' for `{items.name}`"

    def try_parse(self, parser: Parser, state: State) -> bool:
        def item() -> Any:
            found = self._items.parse_one(parser, state)
            return self._items.fail(parser) if found is None else found

        lists = parser.parse_optional_undelimited_comma_separated_list(
            lambda: parser.parse_optional_comma_separated_list(
                parser.Delimiter.PAREN, item
            ),
            lambda: parser.parse_comma_separated_list(parser.Delimiter.PAREN, item),
        )
        self.set(state, lists)
        return bool(lists)

    def may_be_absent(self) -> bool:
        return True

    def is_present(self, state: State) -> bool:
        return bool(self.get(state))

    def print(self, printer: Printer, state: State) -> None:
        def show(items: Sequence[Any]) -> None:
            with printer.in_parens():
                printer.print_list(items, partial(self._items.print_one, printer))

        printer.print_string(self.lead)
        printer.print_list(self.get(state), show)

    def get(self, state: State) -> Any:
        return self._items.get(state)

    def set(self, state: State, value: Any) -> None:
        name = self._items.slot.sizes
        earlier = state.attributes.get(name)
        self._items.set(state, value)
        if earlier not in (None, state.attributes[name]):
            what = f"the lists of `{self._items.name}` and of its types"
            raise VerifyException(f"{what} differ in length")


class UnqualifiedType(Types):
    """`<4>` for `!d.tile<4>`, as ODS prints a type whose class it knows."""

    def __init__(self, slot: Slot, family: str | None) -> None:
        super().__init__(slot)
        self._family = family

    def parse_one(self, parser: Parser, state: State) -> Any:
        known = self._family and parser.ctx.get_optional_type(self._family)
        if hasattr(known, "_described") and peek(parser)[:1] != "!":
            return dialect_kinds.parse_unqualified(parser, known)
        return super().parse_one(parser, state)

    def print_one(self, printer: Printer, item: Any) -> None:
        if item.name == self._family and hasattr(item, "_described"):
            dialect_kinds.print_unqualified(printer, item)
        else:
            printer.print_attribute(item)


class Successors(Items):
    noun = "a block"

    def parse_one(self, parser: Parser, state: State) -> Any:
        if self.slot.arity and starts_next_op(parser):
            return None
        return parser.parse_optional_successor()

    def print_one(self, printer: Printer, item: Any) -> None:
        printer.print_block_name(item)


class FunctionalType(Element):
    wanted = "a function type"

    def __init__(self, inputs: Slot, outputs: Slot) -> None:
        self._slots = inputs, outputs

    def try_parse(self, parser: Parser, state: State) -> bool:
        if peek(parser) != "(":
            return False
        found = parser.parse_function_type()
        for slot, types in zip(self._slots, (found.inputs, found.outputs), strict=True):
            state.types[slot.name] = types.data
        return True

    def is_present(self, state: State) -> bool:
        return any(state.types[slot.name] for slot in self._slots)

    def print(self, printer: Printer, state: State) -> None:
        printer.print_string(self.lead)
        printer.print_function_type(*(state.types[slot.name] for slot in self._slots))


class AttrDict(Element):
    """`attr-dict`, `attr-dict-with-keyword` or `prop-dict`."""

    def __init__(
        self, definition: Definition, spelling: str, shown: Collection[str] | None
    ) -> None:
        """`shown` names the op's own attributes that belong here; None if none can."""
        self._definition = definition
        self._spelling = spelling
        self._is_properties = spelling == "prop-dict"
        self._shown = shown

    def try_parse(self, parser: Parser, state: State) -> bool:
        start, word = parser.pos, peek(parser)
        found: dict[str, Attribute] = {}
        if self._is_properties:
            found = parser.parse_optional_properties_dict()
        elif self._spelling == "attr-dict":
            found = parser.parse_optional_attr_dict() if word == "{" else {}
        elif keyed := parser.parse_optional_attr_dict_with_keyword():
            found = dict(keyed.data)
        for name in sorted(found.keys() & state.attributes.keys()):
            parser.raise_error(f"`{name}` is given twice", start)
        self.set(state, found)
        return True

    def may_be_absent(self) -> bool:
        return True

    def set(self, state: State, value: Any) -> None:
        for name, attribute in dict(getattr(value, "data", value) or {}).items():
            is_own = self._is_properties or name in self._definition.properties
            (state.attributes if is_own else state.discardable)[name] = attribute

    def get(self, state: State) -> DictionaryAttr:
        return DictionaryAttr(self._entries(state))

    def _entries(self, state: State) -> dict[str, Attribute]:
        attrs = self._definition.attributes
        entries = {
            name: found
            for name, found in state.attributes.items()
            if self._shown is not None
            and (name in self._shown or name in state.unprinted)
            and (name not in attrs or state.differs_from_default(attrs[name]))
        }
        if not self._is_properties:
            entries |= state.discardable
        return dict(sorted(entries.items()))

    def print(self, printer: Printer, state: State) -> None:
        if entries := self._entries(state):
            printer.print_string(_OPENINGS.get(self._spelling, " attributes "))
            printer.print_attr_dict(entries)
            printer.print_string(">" if self._is_properties else "")
        elif self._is_properties:
            printer.print_string(" ")
