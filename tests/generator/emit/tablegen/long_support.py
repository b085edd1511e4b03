"""The externs of long.ods. long_support.cpp has the same in C++."""


def is_prime(n):
    return n > 1 and all(n % d for d in range(2, min(n, 1000)))


def is_lucky(name, sizes):
    return name != "friday" or sizes[0] != 3


class Twice:
    def parse(self, parser):
        return 2 * parser.parse_integer(allow_boolean=False)

    def print(self, printer, value):
        printer.print_string(str(value // 2))
