"""Random dialects that pass `check`, and random ops of them in the generic form."""

from itertools import chain

from xdsl.context import Context
from xdsl.dialects.builtin import NoneAttr
from xdsl.parser import Parser

from odsgen.generator.api import load
from odsgen.generator.check import check
from odsgen.generator.runtime.diagnostics import Error
from odsgen.generator.runtime.enums import kind_of
from tests.support.random_dialects import RandomDialect

_TYPES = {
    "Any": ["i8", "f32", "tensor<?xi8>"],
    "Int": ["i1", "i32"],
    "Vector": ["vector<4xf32>", "vector<2x[4]xi8>"],
    "MemRef": ["memref<?xf32>"],
    "vectors(i8 | f32, bits = 64 | 128)": ["vector<8xi8>", "vector<4xf32>"],
}
_VALUES = {
    "i32": ["-1 : i32", "5 : i32"],
    "i64": ["2", "-9000000000"],
    "ui8": ["7 : ui8", "200 : ui8"],
    "index": ["0 : index", "3 : index"],
    "i1": ["true", "false"],
    "bool": ["true", "false"],
    "f32": ["1.5 : f32", "-0.1 : f32"],
    "f64": ["1.0", "1.0e300"],
    "string": ['"text"', '"a\\"\\0A"'],
    "Type": ["i32", "vector<2xf16>"],
    "dims": ["array<i64: 4, 4>", "array<i64: -9223372036854775808>"],
    "array(i64)": ["array<i64>", "array<i64: 1, -2>"],
    "array(f32)": ["array<f32: 1.5, 0.1>"],
    "array(bool)": ["array<i1: true, false>"],
    "array(string)": ['["a", "b"]', "[]"],
    "array(Type)": ["[i8, f32]"],
    "list(i32)": ["[1 : i32, 2 : i32]"],
    "symbol": ["@a", "@a::@b"],
    "unit": ["unit"],
    "Attribute": ["[1, unit]", "{a = 1}"],
    "dictionary": ["{a = 1}"],
    "elements": ["dense<[1, 2]> : tensor<2xi8>"],
    "affine_map": ["affine_map<(d0) -> (d0)>"],
}


def write_dialect(path, seed, count):
    """Without the ops that `check` refuses."""
    dialect = RandomDialect(seed, count)
    ops = dialect.ops
    while True:
        text = dialect.text(ops)
        path.write_text(text, encoding="utf-8")
        try:
            return check([path])
        except Error as fault:
            places = [d.place.start for d in fault.diagnostics if d.severity == "error"]
            kept = [
                op
                for op in ops
                if all(not 0 <= at - text.index(op) <= len(op) for at in places)
            ]
            if kept == ops:
                raise
            ops = kept


class Instances:
    def __init__(self, path, random):
        self.module = check([path]).modules[0]
        self._classes = load(path)
        self._random = random
        self._pick = random.choice

    def _type(self, text):
        for each in self.module.parametrics:
            if text == f"instances(!{each.name})":
                return str(self._instance(each))
        return self._pick(_TYPES.get(text) or text.split(" | "))

    def _instance(self, parametric):
        values = [self._value(attr) for attr in parametric.parameters]
        values = [NoneAttr() if value is None else value for value in values]
        return getattr(self._classes, parametric.ref.name).new(values)

    def _value(self, attr):
        """None where it is left out."""
        kind = attr.kind
        if not attr.is_required and self._random.random() < 0.4:
            return None
        if kind.form == "enum":
            cases = getattr(self._classes, kind.sort.about.name)
            one, other = self._pick(list(cases)), self._pick(list(cases))
            return kind_of(cases).store(one | other if hasattr(one, "__or__") else one)
        if kind.form == "dialect":
            owners = (p for p in self.module.parametrics if p.ref == kind.sort.about)
            return self._instance(next(owners))
        return Parser(Context(), self._pick(_VALUES[kind.text])).parse_attribute()

    def _groups(self, slots, generic):
        element = generic.rpartition("x")[2].strip(">") if "<" in generic else generic
        derived = {
            "T": generic,
            "T.elem": element,
            "mask(T)": generic.replace(element, "i1"),
        }
        counts = {"": [1], "?": [0, 1], "...": [0, 1, 2]}
        return [
            [
                derived.get(slot.type_span.text) or self._type(slot.type_span.text)
                for _ in range(self._pick(counts[slot.arity]))
            ]
            for slot in slots
        ]

    def program(self, op):
        generic = self._type(op.generics[0].text) if op.generics else ""
        operands, results = self._groups(op.operands, generic), self._groups(
            op.results, generic
        )
        values = {attr.name: self._value(attr) for attr in op.attributes}
        properties = [
            f"{name} = {value}" for name, value in values.items() if value is not None
        ]
        for noun, slots, groups in ("operand", op.operands, operands), (
            "result",
            op.results,
            results,
        ):
            if sum(bool(slot.arity) for slot in slots) > 1:
                sizes = ", ".join(str(len(group)) for group in groups)
                properties.append(f"{noun}SegmentSizes = array<i32: {sizes}>")
        inputs, outputs = [*chain(*operands)], [*chain(*results)]
        names = [f"%arg{at}" for at in range(len(inputs))]
        text = f'"{op.name}"({", ".join(names)}){"[^next]" * bool(op.successors)}'
        text += f" <{{{', '.join(properties)}}}>" * bool(properties)
        for region in op.regions:
            label = "^entry(%i: index, %x: f32):" * bool(region.arguments)
            text += f' ({{{label} "d.done"() : () -> ()}})'
        text += f" : ({', '.join(inputs)}) -> ({', '.join(outputs)})"
        if op.successors:
            passed = (f"%p{at}: {type}" for at, type in enumerate(operands[-1]))
            text += f"\n^next({', '.join(passed)}):"
        arguments = ", ".join(map("{}: {}".format, names, inputs))
        return f"func.func @f({arguments}) {{\n{text}\nfunc.return\n}}"
