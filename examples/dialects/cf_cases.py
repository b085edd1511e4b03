"""The one custom directive of cf.ods: the cases of a switch that follow its default."""

from xdsl.dialects.builtin import DenseIntOrFPElementsAttr, IntegerType, VectorType


class Cases:
    def parse(self, parser, type):
        if not isinstance(type, IntegerType):
            parser.raise_error(f"a switch chooses by an integer, not {type}")
        numbers, blocks, operands, types = [], [], [], []
        while parser.parse_optional_punctuation(","):
            number = parser.parse_integer(allow_boolean=False)
            numbers.append(type.normalized_value(number, truncate_bits=True))
            parser.parse_punctuation(":")
            blocks.append(parser.parse_successor())
            operands.append([])
            types.append([])
            if parser.parse_optional_punctuation("("):
                bare, items = parser.Delimiter.NONE, parser.parse_comma_separated_list
                operands[-1] = items(bare, parser.parse_unresolved_operand)
                parser.parse_punctuation(":")
                types[-1] = items(bare, parser.parse_type)
                parser.parse_punctuation(")")
        if not numbers:
            return None, blocks, operands, types
        whole = VectorType(type, [len(numbers)])
        values = DenseIntOrFPElementsAttr.from_list(whole, numbers)
        return values, blocks, operands, types

    def print(self, printer, type, values, blocks, operands, types):
        for at, number in enumerate(values.get_values() if values else ()):
            printer.print_string(f",\n  {number % 2**type.bitwidth}: ")
            printer.print_block_name(blocks[at])
            if operands[at]:
                with printer.in_parens():
                    printer.print_list(operands[at], printer.print_ssa_value)
                    printer.print_string(" : ")
                    printer.print_list(types[at], printer.print_attribute)
        printer.print_string("\n" if values else "")
