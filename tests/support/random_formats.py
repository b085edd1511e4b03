"""Writes dialects whose formats are as loose as `check` allows, and IR that strains them."""

from random import Random

from xdsl.dialects.builtin import NoneAttr

from odsgen.compiler.ir.context import Context
from odsgen.compiler.ir.parsing.module_parser import ModuleParser, parse_module
from odsgen.compiler.ir.verify import verify
from odsgen.generator.check import check
from odsgen.generator.loading import load_library
from odsgen.generator.runtime.support.diagnostics import Error, Source

HEADER = """dialect f
enum Word { return, call, module, loc, i32, to }
enum Quoted: integer(i32, quoted = true) { "f.plain", other }
flags Bits: attr("bits") { call, return, low }
type bare(n: i64?)
attr mark(n: i64 = 1)
op end(values: Any...) { is Terminator format "attr-dict ($values^ `:` type($values))?" }
op plain() { format generic }
op jump() { is Terminator successor to() }
"""
TYPES = ["i32", "!f.bare", "!f.bare<2>", "(i32) -> i32", "() -> ()", "vector<2xf32>"]
# Each kind's default, and some values. The first is the default.
KINDS = {
    "i64": ("4", ["4", "0", "-1", "7"]),
    "f32": ("0.0", ["0.0 : f32", "-0.0 : f32", "1.5 : f32", "0x7F800000 : f32"]),
    "bool": ("false", ["false", "true"]),
    "unit": (None, ["unit"]),
    "string": ('"a"', ['"a"', '""', '"return"']),
    "symbol": (None, ["@g", '@g::@"a b"']),
    "Type": ("i32", TYPES),
    "dims": ("[]", ["array<i64>", "array<i64: 0, 4>"]),
    "array(Type)": (None, ["[]", "[i32, !f.bare]"]),
    "dictionary": (None, ["{}", "{a = 1}"]),
    "Attribute": (None, ["1", '"s"', "unit", "{}", "[1]", "@g", "#f.mark", "f32"]),
    "typed": (None, ["1", "true", "dense<1> : vector<2xi8>"]),
    "Word": ("to", [f"{at} : i32" for at in (5, 0, 1, 2, 3, 4)]),
    "Quoted": ("other", ["1 : i32", "0 : i32"]),
    "Bits": ("none", ["#f.bits<none>", "#f.bits<call>", "#f.bits<return, low>"]),
    "mark": (None, ["#f.mark", "#f.mark<2>"]),
}
WORDS = ["return", "call", "module", "loc", "to", "of", "x", "f.end", "func.call"]
MARKS = [",", ":", "->", "=", "*", "?", "-", "|"]
BRACKETS = ["()", "[]", "<>", "{}"]
END = '"f.end"() : () -> ()'
PLAIN = '"f.plain"() : () -> ()'
REGIONS = [
    "{}",
    "{^bb0:}",
    "{^bb0(%x: i32):}",
    f"{{{PLAIN}}}",
    f"{{{END}}}",
    f"{{{PLAIN} {END}}}",
    '{"f.end"() {note} : () -> ()}',
    '{^bb0(%x: i32): "f.end"(%x) : (i32) -> ()}',
    f'{{"f.jump"()[^bb1] : () -> () ^bb1: {END}}}',
    f'{{{END} ^bb1: "f.jump"()[^bb1] : () -> ()}}',
]
REGION_TRAITS = [
    "",
    " ends end",
    " ends end is ImplicitTerminator",
    " ends end is ImplicitTerminator, SingleBlock",
    " is NoTerminator",
    " is NoTerminator, SingleBlock",
    " is SingleBlock",
]
NEIGHBOURS = ["", "%n = arith.constant 1 : i8", "func.call @g() : () -> ()", PLAIN]
NEIGHBOURS += ["builtin.module {}"]


def write_formats(file, seed, ops=0, parametrics=0):
    """The library, and the definitions in it: those whose formats `check` accepts."""
    random = Random(seed)
    items = [RandomOp(random, f"o{at}") for at in range(ops)]
    items += [RandomParametric(random, f"p{at}") for at in range(parametrics)]
    while True:
        file.write_text(HEADER + "".join(f"{item.text}\n" for item in items))
        try:
            return check([file]), items
        except Error as fault:
            errors = (d for d in fault.diagnostics if d.severity == "error")
            refused = {d.place.line - HEADER.count("\n") - 1 for d in errors}
            assert min(refused) >= 0, str(fault)
        items = [item for at, item in enumerate(items) if at not in refused]


def context_of(library):
    return Context([load_library(library)[library.modules[0]].DIALECT])


def read(text, context):
    module = parse_module(Source("in", text), context)
    verify(module)
    return module


def valid_modules(ops, context, tries):
    for text in (op.program(ops) for op in ops for _ in range(tries)):
        try:
            yield read(text, context)
        except Error:
            continue


def random_instances(parametrics, context, tries):
    for each in parametrics:
        find = context.get_type if each.keyword == "type" else context.get_attr
        for values in (each.values() for _ in range(tries)):
            parameters = [
                (
                    ModuleParser(Source("in", values[name]), context).parse_attribute()
                    if name in values
                    else NoneAttr()
                )
                for name in each.attributes
            ]
            yield each, find(f"f.{each.name}").new(parameters)


class _Definition:
    def __init__(self, random, name):
        self.name, self._random, self._pick = name, random, random.choice
        self.attributes, self._declared = {}, []
        for at in range(self._pick([0, 1, 1, 2, 3])):
            kind = self._pick(list(KINDS))
            default, values = KINDS[kind]
            endings = [
                "",
                "?",
                "?",
                *[f" = {default}", f"? = {default}"] * bool(default),
            ]
            ending = "" if kind == "unit" else self._pick(endings)
            self._declared.append(f"a{at}: {kind}{ending}")
            self.attributes[f"a{at}"] = [
                *values,
                *[None] * 2 * (bool(ending) or kind == "unit"),
            ]

    def _variables(self):
        return [
            (f"${name}", None in values) for name, values in self.attributes.items()
        ]

    def _literal(self):
        return f"`{self._pick(self._pick([WORDS, MARKS]))}`"

    def _piece(self, variable, may_be_absent):
        word, (left, right) = self._literal(), self._pick(BRACKETS)
        ways = [variable, variable, f"{word} {variable}", f"{variable} {word}"]
        ways += [f"`{left}` {variable} `{right}`", f"`` {variable}"]
        if may_be_absent:
            ways += [f"({way.replace(variable, variable + '^')})?" for way in ways]
            ways += [f"({word} {variable}^):({self._literal()})?"]
            ways += [f"oilist({word} {variable})"] * isinstance(self, RandomOp)
        return self._pick(ways)

    def values(self):
        """Of some of its attributes, as they stand in a dictionary."""
        chosen = {name: self._pick(values) for name, values in self.attributes.items()}
        return {name: value for name, value in chosen.items() if value}


class RandomParametric(_Definition):
    def __init__(self, random, name):
        super().__init__(random, name)
        self.keyword = self._pick(["type", "attr"])
        pieces = " ".join(self._piece(*each) for each in self._variables())
        inner = self._pick(["params", "struct(params)", pieces, pieces, pieces])
        format = self._pick(["", f"`<` {inner} `>`", f"`<` {inner} `>`", inner])
        body = f' {{ format "{format}" }}' * bool(format and self.attributes)
        self.text = f"{self.keyword} {name}({', '.join(self._declared)}){body}"


class RandomOp(_Definition):
    def __init__(self, random, name):
        super().__init__(random, name)
        pick = self._pick
        self._operands, self._results, self._regions, self._blocks = (
            pick([None] * rarity + ["", "?", "..."]) for rarity in (2, 5, 4, 12)
        )
        variables = [each for each in self._variables() if random.random() < 0.85]
        operands = results = clauses = ""
        if self._operands is not None:
            operands = f"x: {pick(['i32', 'Any'])}{self._operands}"
            variables.append((pick(["$x", "$x", "operands"]), bool(self._operands)))
            variables += [("type($x)", bool(self._operands))] * ("Any" in operands)
        if self._results is not None:
            results = f" -> (r: Any{self._results})"
            variables.append(("type($r)", bool(self._results)))
        if self._regions is not None:
            clauses += f" region body{self._regions}{pick(REGION_TRAITS)}"
            variables.append((pick(["$body", "$body", "regions"]), bool(self._regions)))
        if self._blocks is not None:
            self._blocks = self._blocks and "..."
            clauses += f" is Terminator successor to{self._blocks}()"
            variables.append(("$to", bool(self._blocks)))
        pieces = [self._piece(*each) for each in variables]
        pieces.append(
            pick(["attr-dict", "attr-dict-with-keyword", "prop-dict attr-dict"])
        )
        random.shuffle(pieces)
        clauses += f' format "{" ".join(pieces)}"' * (random.random() < 0.92)
        attributes = f"; {', '.join(self._declared)}" * bool(self._declared)
        self.text = f"op {name}({operands}{attributes}){results} {{{clauses} }}"

    def _some(self, arity, choices):
        counts = {None: [0], "": [1], "?": [0, 1], "...": [0, 1, 2]}[arity]
        return [self._pick(choices) for _ in range(self._pick(counts))]

    def instance(self, number):
        """In the generic form. It may well be invalid."""
        most = len(TYPES) if "x: Any" in self.text else 1
        operands = self._some(self._operands, range(most))
        results = self._some(self._results, TYPES)
        regions = self._some("" if self._regions == "?" else self._regions, REGIONS)
        blocks = self._some(self._blocks, ["^next"])
        values = ", ".join(f"{name} = {value}" for name, value in self.values().items())
        return "".join(
            [
                f"%r{number}:{len(results)} = " * bool(results),
                f'"f.{self.name}"({", ".join(f"%a{at}" for at in operands)})',
                f"[{', '.join(blocks)}]" * bool(blocks),
                f" <{{{values}}}>" * bool(values),
                f" ({', '.join(regions)})" * bool(regions),
                self._pick(["", "", " {note = 1}"]),
                f" : ({', '.join(TYPES[at] for at in operands)}) -> ({', '.join(results)})",
            ]
        )

    def program(self, others):
        """An instance, and after it something that its parser could go on to read."""
        lines = [self.instance(0)]
        if self._blocks is not None:
            lines.append("^next:")
        elif (other := self._pick(others))._blocks is None:
            lines.append(self._pick([*NEIGHBOURS, other.instance(1)]))
        arguments = ", ".join(f"%a{at}: {type}" for at, type in enumerate(TYPES))
        body = "\n".join(lines)
        if self._blocks is None and not self._operands and "%a" not in body:
            if self._random.random() < 0.2:
                return f"func.func private @g()\n{body}\nbuiltin.module {{}}\n"
        return f"func.func private @g()\nfunc.func @f({arguments}) {{\n{body}\nreturn\n}}\n"
