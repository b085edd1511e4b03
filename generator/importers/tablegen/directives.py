"""C++ syntax, as `directive` declarations that the user has to fill in."""

from __future__ import annotations

import re
from collections.abc import Mapping

from odsgen.generator.importers.tablegen.context import Context
from odsgen.generator.importers.tablegen.items import Item, fresh, quote
from odsgen.generator.importers.tablegen.records import Record

_STRING = r'"(?:\\.|[^"\\])*"'
_NESTED = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
CUSTOM = rf'custom\s*<\s*([\w:]+)\s*>\s*\(((?:{_STRING}|[^()"]|{_NESTED})*)\)'
# The prelude's has no form with scalable flags, types or another bracket.
_IN_PRELUDE = r"custom\s*<DynamicIndexList>\s*\(\s*\$\w+\s*,\s*\$\w+\s*\)"
_WHOLES = {
    "operands": "operands: Value...",
    "regions": "regions: Region...",
    "successors": "successors: Block...",
    "type(operands)": "operand_types: Type...",
    "type(results)": "result_types: Type...",
    "attr-dict": "attributes: dictionary",
    "attr-dict-with-keyword": "attributes: dictionary",
    "prop-dict": "properties: dictionary",
}


def has_cpp_syntax(record: Record) -> bool:
    format = record["assemblyFormat"] or ""
    return bool(record["hasCustomAssemblyFormat"] or re.search(CUSTOM, format))


class Directives:
    """Of one op, type or attribute."""

    def __init__(self, context: Context, item: Item, passed: Mapping[str, str]) -> None:
        """`passed` has a directive's parameter, as `name: kind`, for each `$x` and `type($x)`."""
        self._context = context
        self._item = item
        self._passed = {**_WHOLES, **passed}

    def declared_in(self, format: str) -> str:
        """The format, with each `custom<...>` declared."""

        def declared(found: re.Match[str]) -> str:
            if not found[1] or re.fullmatch(_IN_PRELUDE, found[0]):
                return found[0]
            listed = re.sub(
                r"functional-type\s*\(([^,]*),([^)]*)\)", r"type(\1),type(\2)", found[2]
            )
            arguments = re.findall(rf'{_STRING}|[^,\s"][^,]*', listed)
            return self.call(
                found[1], arguments, f"`parse{found[1]}` and `print{found[1]}`"
            )

        return re.sub(rf"`[^`]*`|{CUSTOM}", declared, format)

    def call(self, wanted: str, arguments: list[str], in_cpp: str) -> str:
        """`custom<...>(...)`. C++ overloads a name, so each signature gets its own."""
        constants = [text for text in arguments if text[0] == '"']
        given = ["".join(text.split()) for text in arguments if text[0] != '"']
        parameters: dict[str, str] = {}
        for text in given:
            bare = re.sub(r"^(ref\()?(qualified\()?|\)+$", "", text)
            bare += ")" * ("(" in bare)
            name, _, kind = self._passed.get(bare, "unknown: any").partition(": ")
            # With a capital, it might hide an enum.
            parameters[fresh(name[0].lower() + name[1:], list(parameters))] = kind
        references = (text.startswith("ref(") for text in given)
        key = (wanted, *constants, *parameters.values(), *references)
        if key not in self._context.directives:
            item = Item(self._context.new_name(wanted), self._context.dialect)
            bound = f", called with {', '.join(constants)}" if constants else ""
            item.doc = f"In C++, {in_cpp}{bound}."
            signature = ", ".join(map(": ".join, parameters.items()))
            item.head = f'directive {item.title}({signature}) = "TODO"'
            untyped = ", ".join(f"{name}: any" for name in parameters)
            spare = f'directive {item.title}({untyped}) = "TODO"'
            item.spare_heads = [(spare, "the kinds of its parameters")]
            self._context.directives[key] = item
        name = self._context.directives[key].title
        is_op = self._item.record.isa("Op")
        instead = (
            "it has the generic form" if is_op else "its parameters print in order"
        )
        text = f"its parser and printer, which are C++; {instead} until you write the directive {quote(name)}"
        self._item.lose("directive", text)
        return f"custom<{name}>({', '.join(given)})"
