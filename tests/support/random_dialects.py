"""Writes random dialects. Their signatures are valid; a format may well be ambiguous."""

import keyword
import re
from random import Random

from odsgen.generator.check import check
from odsgen.generator.emit.examples.ops import ExampleOps
from odsgen.generator.emit.examples.program import Program
from odsgen.generator.runtime.support.diagnostics import Error

ODD_NAMES = [
    *keyword.kwlist,
    *("type", "format", "op", "results", "operands", "parent", "regions", "name"),
    *("self", "print", "verify", "attributes", "ods", "_", "__init__", "_build", "len"),
    *("DIALECT", "tuple", "int", "str", "parameters", "value", "data", "match", "mro"),
    "a_name_so_long_that_no_line_which_holds_it_twice_can_possibly_fit_in_the_width",
    "quite_a_long_name_for_a_part",
]
ODD_DOCS = [
    'Ends in a quote "',
    '"""',
    "'''\\",
    "\\N{dash} \\x \\u12",
    "{{ a }} {% b %} {# c #}",
    "<script>*a* | _b_ [c](d) `e",
    "é 中文 \u2028 \u202e \x0c",
    "   indented\n/// less so\n///\n///     more so   ",
    "# heading\n/// ---",
    "long " * 30,
    "x" * 78,
    "x" * 81,
]
TYPES = ["i32", "index", "f32", "Any", "Int", "i8 | i64", "MemRef", "vector<4xf32>"]
BOUNDS = ["Int", "Any", "Vector", "i8 | i16", "vectors(i8 | f32, bits = 64 | 128)"]
DEFAULTS = {
    "i32": "-1",
    "i64": "2",
    "ui8": "7",
    "index": "0",
    "i1": "1",
    "f32": "1.5",
    "f64": "1.0",
    "bool": "true",
    "string": '"text"',
    "Type": "i32",
    "dims": "[4, 4]",
    "array(i64)": "[]",
    "array(f32)": None,
    "array(bool)": None,
    "array(string)": None,
    "array(Type)": None,
    "list(i32)": None,
    "symbol": None,
    "unit": None,
    "Attribute": None,
    "dictionary": None,
    "elements": None,
    "affine_map": None,
}
MARKS = ["`,`", "`:`", "`->`", "`=`", "`to`", "`*`", "`?`", "` `", "`\\\\n`", "`+`"]
ALL_TYPES = [
    "`:` functional-type(operands, results)",
    "`:` type(operands) `->` type(results)",
]
BRACKETS = [("`(`", "`)`"), ("`[`", "`]`"), ("`of` `<`", "`>`")]
AMBIGUOUS = re.compile("is ambiguous|would take the")


def write_dialect(file, seed, count=12):
    """Without the ops whose formats `check` refuses, which is its only fault."""
    dialect = RandomDialect(seed, count)
    file.write_text(text := dialect.text(), encoding="utf-8")
    try:
        return check([file])
    except Error as fault:
        errors = [d for d in fault.diagnostics if d.severity == "error"]
        assert all(AMBIGUOUS.search(d.message) for d in errors), str(fault)
    kept = [
        op
        for op in dialect.ops
        if not any(0 <= d.place.start - text.index(op) < len(op) for d in errors)
    ]
    assert len(kept) > count / 3
    file.write_text(dialect.text(kept), encoding="utf-8")
    return check([file])


class _Seeds:
    def __init__(self, seed):
        self._seed = seed

    def get(self, name):
        return Random(f"{self._seed} {name}").getrandbits(32)


def random_programs(library, count):
    """For each op of the first module, those of `count` tries that are valid."""
    ops = ExampleOps(library, runs_externs=True)
    for op in library.modules[0].ops:
        tries = (Program(ops, op, None, _Seeds(seed)) for seed in range(count))
        yield from ((op, program) for program in tries if not program.faults)


class RandomDialect:
    """`items` are the definitions, in an order in which each needs only earlier ones."""

    def __init__(self, seed, ops=12):
        self._random = Random(seed)
        self._kinds = dict(DEFAULTS)
        self._types = list(TYPES)
        self._count = 0
        self.header = f"{self._doc()}dialect d\n"
        self.shared = ["op done(values: Any...) { is Terminator }"]
        self.shared += [self._enum() for _ in range(3)]
        self.shared += [self._parametric(word) for word in ("attr", "type") * 2]
        self.ops = [self._op(at) for at in range(ops)]

    def text(self, ops=None):
        items = (*self.shared, *(self.ops if ops is None else ops))
        return self.header + "\n".join(items) + "\n"

    def _chance(self, probability):
        return self._random.random() < probability

    def _pick(self, choices):
        return self._random.choice(list(choices))

    def _doc(self):
        return f"/// {self._pick(ODD_DOCS)}\n" if self._chance(0.4) else ""

    def _names(self):
        odd = self._random.sample(ODD_NAMES, 20)
        return (name if self._chance(0.4) else f"n{at}" for at, name in enumerate(odd))

    def _fresh(self, prefix):
        self._count += 1
        return f"{prefix}{self._count}"

    def _enum(self):
        name, names = self._fresh("E"), self._names()
        cases = [f"{next(names)}{self._count}" for _ in range(3)] + [next(names)]
        storage = self._pick(["", ": i64", ": i8", f': attr("{name.lower()}")'])
        self._kinds[name] = cases[0]
        listed = ",\n".join(self._doc() + case for case in cases)
        return f"{self._doc()}{self._pick(['enum', 'flags'])} {name}{storage} {{\n{listed} }}"

    def _attribute(self, name):
        """Its declaration, and whether it may be absent."""
        kind = self._pick(self._kinds)
        if kind != "unit" and self._chance(0.3):
            return f"{name}: {kind}?", True
        if self._kinds[kind] and self._chance(0.4):
            return f"{name}: {kind} = {self._kinds[kind]}", True
        return f"{name}: {kind}", kind == "unit"

    def _parametric(self, word):
        name, names = self._fresh(word[0]), self._names()
        names = [next(names) for _ in range(self._pick([0, 1, 2, 2, 3]))]
        declared = [self._attribute(each) for each in names]
        spelled = " ".join(
            f"(`k{at}` ${each}^ `,`)?" if absent else f"`[` ${each} `]`"
            for at, (each, (_, absent)) in enumerate(zip(names, declared, strict=True))
        )
        format = self._pick(["", "", "`<` struct(params) `>`", f"`<` {spelled} `>`"])
        body = f' {{ format "{format}" }}' if format and names else ""
        if word == "type":
            self._types.append(f"instances(!d.{name})")
        else:
            self._kinds[name] = None
        listed = ",\n".join(self._doc() + text for text, _ in declared)
        return f"{self._doc()}{word} {name}(\n{listed}){body}"

    def _op(self, number):
        names, pick = self._names(), self._pick
        bound = pick(BOUNDS) if self._chance(0.5) else None
        types = self._types + ["T", "T", "T", "T.elem", "mask(T)"] * bool(bound)
        if bound in ("Any", "Int"):
            types.remove("mask(T)")

        def slots(most):
            return [
                (next(names), pick(types), pick(["", "", "?", "..."]))
                for _ in range(self._random.randint(0, most))
            ]

        operands, results = slots(3), slots(2)
        if bound:
            pick([operands, results]).append((next(names), "T", ""))
        attributes = {
            n: self._attribute(n) for n in [next(names) for _ in range(pick(range(4)))]
        }
        clauses, pieces, typed, may_type_all = [], [], [], True
        for name, _, arity in operands:
            pieces.append(self._piece(f"${name}", bool(arity)))
        for name, type, arity in (*operands, *results):
            if arity or type not in ("i32", "index", "f32") or self._chance(0.3):
                typed.append(self._piece(f"type(${name})", bool(arity)))
        attributes_left = dict(attributes)
        loose = [name for name, (_, absent) in attributes.items() if absent]
        if len(loose) > 1 and self._chance(0.5):
            pieces.append(f"(`both` `(` ${loose[0]}^ `)` `[` ${loose[1]} `]`)?")
            del attributes_left[loose[0]], attributes_left[loose[1]]
        for name, (_, absent) in attributes_left.items():
            if self._chance(0.7):
                pieces.append(self._piece(f"${name}", absent))
        if self._chance(0.2):
            name, arity = next(names), pick(["", "?", "..."])
            arguments = pick(["", "()", "(i: index, rest: Any...)"])
            clauses.append(f"region {name}{arity}{arguments} ends done")
            pieces.append(self._piece(f"${name}", bool(arity)))
        elif self._chance(0.15):
            name, passed = next(names), next(names)
            clauses += ["is Terminator", f"successor {name}({passed}: Any...)"]
            may_type_all = False
            pieces.append(f"${name} (`(` ${passed}^ `:` type(${passed}) `)`)?")
        elif self._chance(0.5):
            clauses.append("is Pure")
        if may_type_all and self._chance(0.25):
            typed = [pick(ALL_TYPES)]
        if self._chance(0.85):
            clauses.append(f'format "{self._format(pieces, typed)}"')

        def listed(slots):
            return ",\n".join(f"{self._doc()}{n}: {t}{a}" for n, t, a in slots)

        declared = ", ".join(text for text, _ in attributes.values())
        name = pick(
            [
                f"o{number}",
                f'"{number}d.{pick(ODD_NAMES)}"',
                f"{pick(ODD_NAMES)}.o{number}",
            ]
        )
        return (
            f"{self._doc()}op {name}{f'[T: {bound}]' if bound else ''}"
            f"(\n{listed(operands)}{'; ' + declared if declared else ''})"
            f" -> (\n{listed(results)}) {{\n  " + "\n  ".join(clauses) + "\n}"
        )

    def _piece(self, variable, may_be_absent):
        word = f"`{self._fresh('k')}`"
        left, right = self._pick(BRACKETS)
        ways = [variable, f"{word} {variable}", f"{left} {variable} {right}"]
        ways.append(f"{self._pick(MARKS)} {variable}")
        if may_be_absent:
            ways += [f"({way}^)?" for way in ways[:2]]
            ways += [f"({left} {variable}^ {right})?", f"oilist({word} {variable})"]
            ways += [f"({word} {variable}^):(`no`)?", f"({word}):(`=` {variable}^)?"]
        return self._pick(ways)

    def _format(self, pieces, typed):
        self._random.shuffle(pieces)
        dictionary = self._pick(
            ["attr-dict", "attr-dict-with-keyword", "prop-dict attr-dict"]
        )
        everything = pieces + typed
        if self._chance(0.2):
            self._random.shuffle(everything)
        everything.insert(self._random.randint(0, len(everything)), dictionary)
        return " ".join(everything)
