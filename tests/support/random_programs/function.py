"""A function being written: its text, what is in scope, and how operands are found."""

import itertools
import math
from contextlib import contextmanager

import numpy as np

from tests.support.random_programs.values import (
    INDEX,
    STORABLE,
    Buffer,
    Type,
    Value,
    declared,
    dense,
    listed,
    literal,
    random_number,
    types_of,
)

_ELEMENTS = ["i1", "i8", "i16", "i32", "i64", "index", "f16", "f32", "f64"]
_ODD_ELEMENTS = ["i3", "i7", "i24", "i33"]
_SHAPES = [(), (1,), (2,), (3,), (4,), (4,), (8,), (2, 2), (2, 3), (1, 4), (2, 1, 2)]


class Module:
    """What the functions of one program share."""

    def __init__(self, name, rng, recipes):
        self.name = name
        self.rng = rng
        self.recipes = recipes
        self.definitions = []
        self.ops = 0
        self._numbers = itertools.count()
        # With few types in a program, results find their way into further ops.
        self.elements = [
            rng.choice(_ELEMENTS[1:5]),
            rng.choice(_ELEMENTS[6:]),
            rng.choice(_ELEMENTS),
            rng.choice(_ELEMENTS * 3 + _ODD_ELEMENTS),
        ]
        self.shapes = [None, None, *rng.sample(_SHAPES, 2)]

    def fresh(self, prefix):
        return f"{prefix}{next(self._numbers)}"


class Function:
    """Only the public one gains arguments, through which it reads and reports."""

    def __init__(self, module, is_public):
        self.module = module
        self.rng = module.rng
        self.is_public = is_public
        self.values = []
        self.buffers = []
        self.depth = 0
        """Of nested scopes."""
        self.regions = 0
        """Of nested regions, which hold one block each."""
        self.at_scope_end = []
        self._lines = []
        self._constants = {}
        self._unused = []
        self._arguments = {}
        self._inputs = []
        self._outputs = {}

    # Text

    def line(self, text):
        self._lines.append("  " * (self.regions + 1) + text)

    def do(self, text, *result_types):
        """Write an op, and give its results."""
        self.module.ops += 1
        results = [self.named(type) for type in result_types]
        self.line(f"{listed(results)} = {text}" if results else text)
        return results

    def op(self, text, result_type):
        return self.do(text, result_type)[0]

    def named(self, type):
        return Value(self.module.fresh("%v"), type)

    def text(self, name, parameters=(), results=()):
        head = "func.func" if self.is_public else "func.func private"
        signature = declared([*parameters, *self._arguments])
        returns = f" -> ({types_of(results)})" if results else ""
        end = f" {listed(results)} : {types_of(results)}" if results else ""
        constants = [
            f"  {value} = arith.constant {text}"
            for text, value in self._constants.items()
        ]
        first = f"{head} @{name}({signature}){returns} {{"
        return "\n".join([first, *constants, *self._lines, f"  func.return{end}", "}"])

    def arrays(self):
        for buffer, used in self._outputs.values():
            self._arguments[buffer] = np.zeros(used, STORABLE[buffer.elem])
        return list(self._arguments.values())

    # Common ops

    def constant(self, type, *numbers):
        """One number for every lane, or one for all."""
        if type.is_vector:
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

    # Operands

    def chance(self, probability):
        return self.rng.random() < probability

    def offer(self, *values):
        """Make values operands for later ops. Those that none takes are reported."""
        self.values += values
        self._unused += values

    def existing(self, accepts):
        """A value in scope whose type is accepted, or None. Unused ones come first."""
        unused = [value for value in self._unused if accepts(value.type)]
        found = unused or [value for value in self.values if accepts(value.type)]
        if not found:
            return None
        value = self.rng.choice(found)
        if unused:
            self._unused.remove(value)
        return value

    def random_type(self, accepts=lambda type: True):
        module = self.module
        for elements, shapes in (module.elements, module.shapes), (_ELEMENTS, _SHAPES):
            types = itertools.starmap(Type, itertools.product(elements, shapes))
            if accepted := list(filter(accepts, types)):
                return self.rng.choice(accepted)
        raise ValueError("no type is accepted")

    def any_value(self, accepts=lambda type: True):
        found = self.existing(accepts) if self.chance(0.85) else None
        return found or self.value(self.random_type(accepts))

    def value(self, type, constant_rate=0.12):
        if self.chance(constant_rate):
            return self.random_constant(type)
        if self.chance(0.75) and (found := self.existing(lambda other: other == type)):
            return found
        if type.elem == "i1" and self.chance(0.7):
            a = self.existing(lambda other: other.shape == type.shape)
            a = a or self.value(type.of(self.rng.choice(self.module.elements[:2])))
            return self.compare("ult", a, self.value(a.type))
        if self.is_public and self.chance(0.6):
            found = self._read(type)
        else:
            found = self.existing(lambda other: other.shape == type.shape)
        if not found:
            return self._read(type) if self.is_public else self.random_constant(type)
        return self.converted(found, type.elem)

    def position(self, bound):
        """An index from zero up to, and without, the bound."""
        if bound == 1 or self.chance(0.6):
            return self.constant(INDEX, self.rng.randrange(bound))
        return self.arith("remui", self.value(INDEX), bound)

    # Arguments

    def argument(self, elem, sizes):
        name = self.module.fresh("%a")
        shape = tuple(size if self.chance(0.5) else None for size in sizes)
        buffer = Buffer(name, elem, sizes, shape)
        numbers = [random_number(self.rng, elem, 0.2) for _ in range(math.prod(sizes))]
        self._arguments[buffer] = np.array(numbers, STORABLE[elem]).reshape(sizes)
        return buffer

    def new_input(self, elem, rank):
        sizes = (self.rng.randint(2, 4), self.rng.randint(8, 13))[-rank:]
        self._inputs.append(self.argument(elem, sizes))
        return self._inputs[-1]

    def buffers_in_scope(self):
        return self._inputs + self.buffers

    def _read(self, type):
        elem = _storable(type)
        fitting = [
            buffer
            for buffer in self._inputs
            if buffer.elem == elem and buffer.sizes[-1] >= type.lanes
        ]
        if fitting:
            buffer = self.rng.choice(fitting)
        elif type.lanes <= 8:
            buffer = self.new_input(elem, self.rng.choice([1, 2]))
        else:
            buffer = self.argument(elem, (type.lanes,))
        rooms = (*buffer.sizes[:-1], buffer.sizes[-1] - type.lanes + 1)
        at = listed(self.constant(INDEX, self.rng.randrange(room)) for room in rooms)
        place = f"{buffer}[{at}] : {buffer.type}"
        if not type.is_vector:
            value = self.op(f"memref.load {place}", Type(elem))
        else:
            row = Type(elem, (type.lanes,) if type.rank else ())
            value = self.op(f"vector.load {place}, {row}", row)
            value = self.reshaped(value, type.shape) if type.rank > 1 else value
        value = self.converted(value, type.elem)
        self.values.append(value)
        return value

    def _report(self, value):
        elem = _storable(value.type)
        value = self.converted(value, elem)
        if value.type.rank > 1:
            value = self.reshaped(value, (value.type.lanes,))
        if elem not in self._outputs:
            name = self.module.fresh("%out")
            self._outputs[elem] = Buffer(name, elem, (), (None,)), 0
        buffer, used = self._outputs[elem]
        self._outputs[elem] = buffer, used + value.type.lanes
        self._arguments[buffer] = None
        place = f"{buffer}[{self.constant(INDEX, used)}] : {buffer.type}"
        if value.type.is_vector:
            self.do(f"vector.store {value}, {place}, {value.type}")
        else:
            self.do(f"memref.store {value}, {place}")

    # Scopes

    def grow(self, steps):
        """Apply some recipes. A recipe may return a value, or several, to offer."""
        recipes, weights = zip(*self.module.recipes.items(), strict=True)
        for recipe in self.rng.choices(recipes, weights, k=steps):
            made = recipe(self) or []
            self.offer(*([made] if isinstance(made, Value) else made))

    def ops_owed(self):
        """About how many ops it will take to report what is still unused."""
        return 3 * len(self._unused) // 2 + len(self.at_scope_end)

    @contextmanager
    def scope(self, *arguments):
        """What is made inside is not visible afterwards. The terminator follows it."""
        values, buffers = self.values.copy(), self.buffers.copy()
        outer_at_end, self.at_scope_end = self.at_scope_end, []
        # What only a branch uses would go unchecked whenever it is not taken.
        outer_unused, self._unused = self._unused, []
        self.depth += 1
        self.offer(*arguments)
        yield
        if self.is_public:
            for value in self._unused:
                self._report(value)
        for text in self.at_scope_end:
            self.do(text)
        self.depth -= 1
        self.values, self.buffers = values, buffers
        self.at_scope_end, self._unused = outer_at_end, outer_unused


def _storable(type):
    if type.elem in STORABLE:
        return type.elem
    return "f32" if type.is_float else "i8" if type.bits < 8 else "i64"
