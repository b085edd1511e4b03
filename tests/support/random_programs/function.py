"""A function being written: its arguments, what is in scope, and how operands are found."""

import itertools
import math
from contextlib import contextmanager

import numpy as np

from tests.support.random_programs.values import (
    INDEX,
    STORABLE,
    Buffer,
    Tensor,
    Type,
    Value,
    declared,
    listed,
    random_number,
    types_of,
)
from tests.support.random_programs.writer import Writer

_ELEMENTS = ["i1", "i8", "i16", "i32", "i64", "index", "f16", "f32", "f64"]
_ODD_ELEMENTS = ["i3", "i7", "i24", "i33"]
_READ_ONLY = " {bufferization.writable = false}"
_RANKS = [0, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 3]
_SHAPES = [(), (1,), (2,), (3,), (4,), (4,), (8,), (2, 2), (2, 3), (1, 4), (2, 1, 2)]


class Module:
    """What the functions of one program share."""

    def __init__(self, name, rng, recipes, tensor_rate):
        self.name = name
        self.rng = rng
        self.recipes = recipes
        self.tensor_rate = tensor_rate
        """How often a loop, a call or the like takes a tensor, where it can."""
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
        self.stored = rng.choice([e for e in self.elements if e in STORABLE])
        """What most tensors hold."""

    def fresh(self, prefix):
        return f"{prefix}{next(self._numbers)}"


class Function(Writer):
    """Only the public one gains arguments, through which it reads and reports."""

    def __init__(self, module, is_public):
        super().__init__(module)
        self.is_public = is_public
        self.values = []
        self.buffers = []
        self.dims = []
        """The indices that an affine map may take."""
        self.depth = 0
        """Of nested scopes."""
        self.at_scope_end = []
        self._unused = []
        self._arguments = {}
        self._inputs = []
        self._counting = Buffer("%counting", "index", (64,), (64,))
        self._outputs = {}

    def text(self, name, parameters=(), results=()):
        head = "func.func" if self.is_public else "func.func private"
        # Stock MLIR may write to a tensor argument, unless it is told not to.
        signature = listed(
            declared([each])
            + _READ_ONLY * (self.is_public and isinstance(each.type, Tensor))
            for each in [*parameters, *self._arguments]
        )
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

    # Operands

    def offer(self, *values):
        """Make values operands for later ops. Those that none takes are reported."""
        self.values += values
        self._unused += values

    def existing(self, accepts, kind=Type):
        """A value in scope whose type is accepted, or None. Unused ones come first."""

        def fits(value):
            return isinstance(value.type, kind) and accepts(value.type)

        unused = list(filter(fits, self._unused))
        found = unused or list(filter(fits, self.values))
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
        if isinstance(type, Tensor):
            return self.retyped(self.tensor(type.elem, type.sizes), type)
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

    def hidden(self, number, constant_rate=0.4):
        """An index of that value, which the compiler often cannot know."""
        index = self.constant(INDEX, number)
        if not self.is_public or self.chance(constant_rate):
            return index
        self._arguments[self._counting] = np.arange(64)
        return self.op(f"memref.load %counting[{index}] : memref<64xindex>", INDEX)

    # Tensors

    def random_sizes(self, rank):
        return tuple(self.rng.choices([1, 2, 3, 4, 4, 6 if rank < 3 else 2], k=rank))

    def tensor_type(self, elem, sizes):
        shape = tuple(size if self.chance(0.7) else None for size in sizes)
        return Tensor(elem, tuple(sizes), shape)

    def retyped(self, value, type):
        if value.type == type:
            return value
        return self.op(f"tensor.cast {value} : {value.type} to {type}", type)

    def tensor(self, elem, sizes):
        sizes = tuple(sizes)
        found = self.existing(lambda type: type[:2] == (elem, sizes), Tensor)
        if found and self.chance(0.1 if found in self._arguments else 0.3):
            # So that it is still needed after whatever updates it.
            self._unused.append(found)
        if found and self.chance(0.85):
            return found
        numbers = [random_number(self.rng, elem, 0.1) for _ in range(math.prod(sizes))]
        if not self.is_public or self.chance(0.4):
            return self.constant(Tensor(elem, sizes, sizes), *numbers)
        value = self.named(self.tensor_type(elem, sizes))
        self._arguments[value] = np.array(numbers, STORABLE[elem]).reshape(sizes)
        self.values.append(value)
        return value

    def any_tensor(self, least_rank=0):
        found = self.existing(lambda type: len(type.sizes) >= least_rank, Tensor)
        if not found:
            rank = max(least_rank, self.rng.choice(_RANKS))
            return self.tensor(self.module.stored, self.random_sizes(rank))
        if self.chance(0.25):
            self._unused.append(found)
        return found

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
        if isinstance(value.type, Tensor):
            buffer = self.argument(value.type.elem, value.type.sizes)
            operands = f"{value} in writable {buffer} : ({types_of([value, buffer])})"
            self.do(f"bufferization.materialize_in_destination {operands} -> ()")
            return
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
        outer = self.values.copy(), self.buffers.copy(), self.dims.copy()
        outer_at_end, self.at_scope_end = self.at_scope_end, []
        # What only a branch uses would go unchecked whenever it is not taken.
        outer_unused, self._unused = self._unused, []
        self.depth += 1
        self.offer(*arguments)
        yield
        if self.is_public:
            for value in dict.fromkeys(self._unused):
                self._report(value)
        for text in self.at_scope_end:
            self.do(text)
        self.depth -= 1
        self.values, self.buffers, self.dims = outer
        self.at_scope_end, self._unused = outer_at_end, outer_unused


def _storable(type):
    if type.elem in STORABLE:
        return type.elem
    return "f32" if type.is_float else "i8" if type.bits < 8 else "i64"
