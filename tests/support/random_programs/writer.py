"""The text of a function's body, and the ops that every recipe uses."""

from contextlib import contextmanager

from tests.support.random_programs.values import (
    Tensor,
    Type,
    Value,
    declared,
    dense,
    listed,
    literal,
    random_number,
)


class Writer:
    def __init__(self, module):
        self.module = module
        self.rng = module.rng
        self.regions = 0
        """Of nested regions, which hold one block each."""
        self._lines = []
        self._constants = {}

    def chance(self, probability):
        return self.rng.random() < probability

    # Text

    def line(self, text):
        self._lines.append("  " * (self.regions + 1) + text)

    def do(self, text, *result_types):
        """Write an op, and give its results."""
        self.module.ops += 1
        results = [self.named(type) for type in result_types]
        self.line(f"{listed(results)} = {text}" if results else text)
        return results

    @contextmanager
    def region(self, *arguments, closing="}"):
        """Follows the line that opens it. The arguments are declared in a label."""
        if arguments:
            self.line(f"{self.module.fresh('^b')}({declared(arguments)}):")
        self.regions += 1
        yield
        self.regions -= 1
        self.line(closing)

    def op(self, text, result_type):
        return self.do(text, result_type)[0]

    def named(self, type):
        return Value(self.module.fresh("%v"), type)

    # Common ops

    def constant(self, type, *numbers):
        """One number for every lane, or one for all."""
        if isinstance(type, Tensor):
            text = f"{dense(numbers, type.elem, type.sizes)} : {type}"
        elif type.is_vector:
            text = f"{dense(numbers, type.elem, type.shape)} : {type}"
        else:
            text = literal(numbers[0], type.elem)
            text += "" if type.elem == "i1" else f" : {type}"
        if text not in self._constants:
            self._constants[text] = Value(self.module.fresh("%c"), type)
        return self._constants[text]

    def random_constant(self, type):
        count = self.rng.choice([1, type.lanes])
        numbers = [random_number(self.rng, type.elem, 0.8) for _ in range(count)]
        return self.constant(type, *numbers)

    def _like(self, value, other):
        return other if isinstance(other, Value) else self.constant(value.type, other)

    def arith(self, name, a, b, flags=""):
        """`b` may be a number, here and in `compare` and `select`."""
        return self.op(
            f"arith.{name} {a}, {self._like(a, b)}{flags} : {a.type}", a.type
        )

    def compare(self, predicate, a, b):
        name = "cmpf" if a.type.is_float else "cmpi"
        text = f"arith.{name} {predicate}, {a}, {self._like(a, b)} : {a.type}"
        return self.op(text, a.type.of("i1"))

    def select(self, condition, a, b):
        types = f"{condition.type}, " * condition.type.is_vector + str(a.type)
        text = f"arith.select {condition}, {a}, {self._like(a, b)} : {types}"
        return self.op(text, a.type)

    def cast(self, name, value, elem, flags=""):
        type = value.type.of(elem)
        return self.op(f"arith.{name} {value}{flags} : {value.type} to {type}", type)

    def reshaped(self, value, shape):
        type = Type(value.type.elem, shape)
        return self.op(f"vector.shape_cast {value} : {value.type} to {type}", type)

    def converted(self, value, elem):
        """By a cast that is defined for every value."""
        source, target = value.type, value.type.of(elem)
        is_signed = self.chance(0.5)
        if source == target:
            return value
        if "index" in (source.elem, elem):
            if source.is_float or target.is_float:
                return self.converted(self.converted(value, "i64"), elem)
            return self.cast("index_cast" if is_signed else "index_castui", value, elem)
        if source.is_float and target.is_float:
            name = "extf" if target.bits > source.bits else "truncf"
        elif target.is_float:
            name = "sitofp" if is_signed else "uitofp"
        elif source.is_float:
            limit = 2.0 ** (target.bits - is_signed)
            above = self.compare("ogt", value, -limit if is_signed else -1)
            fits = self.arith("andi", above, self.compare("olt", value, limit))
            value = self.select(fits, value, 0)
            name = "fptosi" if is_signed else "fptoui"
        elif target.bits < source.bits:
            name = "trunci"
        else:
            name = "extsi" if is_signed else "extui"
        return self.cast(name, value, elem)
