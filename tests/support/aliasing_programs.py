"""Random programs that tempt bufferization to share buffers, each with its twin in NumPy.

Every tensor is a `tensor<?xi32>` of 8, 4 or 2 elements. `@f` takes two of 8 and a number,
whose bits decide the branches. Along the way it shows tensors to `@see`, and `@seen` gives a
checksum of those.
"""

import random

import numpy as np

T = "tensor<?xi32>"
_LENGTHS = (8, 8, 8, 4, 4, 2)
_ROWS = "affine_map<(i) -> (i)>"
_WATCHING = """
memref.global "private" @checksum : memref<i32> = dense<0>
func.func private @see(%t: tensor<?xi32>, %n: index) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %three = arith.constant 3 : i32
  %sum = memref.get_global @checksum : memref<i32>
  scf.for %i = %c0 to %n step %c1 {
    %x = tensor.extract %t[%i] : tensor<?xi32>
    %old = memref.load %sum[] : memref<i32>
    %more = arith.muli %old, %three : i32
    %new = arith.addi %more, %x : i32
    memref.store %new, %sum[] : memref<i32>
  }
  return
}
func.func @seen() -> i32 {
  %sum = memref.get_global @checksum : memref<i32>
  %x = memref.load %sum[] : memref<i32>
  return %x : i32
}
"""


def put(tensor, where, value):
    changed = tensor.copy()
    changed[where] = value
    return changed


class Program:
    def __init__(self, seed, size=10):
        self._random = random.Random(seed)
        self._mlir, self._python, self._depth, self._names = [], [], 0, 0
        self._callees = []
        self._function("g", size // 3)
        self._callees.append("g")
        self._function("f", size)
        self.text = "\n".join([*self._mlir, _WATCHING])
        self.seen = np.int32(0)
        twins = {"np": np, "put": put, "see": self._add}
        exec("\n".join(self._python), twins)
        self.expected = twins["f"]

    def _add(self, tensor):
        for element in tensor:
            self.seen = self.seen * 3 + element

    def _emit(self, mlir, python=""):
        self._mlir.append("  " * self._depth + mlir)
        self._python.append("  " * self._depth + python)

    def _name(self):
        self._names += 1
        return f"v{self._names}"

    def _let(self, mlir, python, length=None):
        """A length of 0 is for a number."""
        name = self._name()
        self._emit(f"%{name} = {mlir}", f"{name} = {python}")
        if length is not None:
            self._pool.append((name, length))
        return name

    def _pick(self, length):
        names = [name for name, own in self._pool if own == length]
        if not names:
            return self._slice(length)[0]
        return names[-1] if self._random.random() < 0.55 else self._random.choice(names)

    def _place(self, below):
        return f"c{self._random.randrange(below)}"

    def _condition(self):
        bit = 1 << self._random.randrange(3)
        mask = self._let(f"arith.constant {bit} : i32", bit)
        number = self._pick(0)
        kept = self._let(f"arith.andi %{number}, %{mask} : i32", f"{number} & {mask}")
        return self._let(f"arith.cmpi eq, %{kept}, %{mask} : i32", f"{kept} == {mask}")

    def _function(self, name, size):
        results = f"({T}, {T}, i32)"
        self._emit(
            f"func.func @{name}(%a: {T}, %b: {T}, %x: i32) -> {results} {{",
            f"def {name}(a, b, x):",
        )
        self._depth, self._pool = 1, [("a", 8), ("b", 8), ("x", 0)]
        for number in range(9):
            self._emit(
                f"%c{number} = arith.constant {number} : index", f"c{number} = {number}"
            )
        values = self._body(size, [8, 8, 0])
        self._emit(f"return {_typed(values, [8, 8, 0])}", f"return {_tuple(values)}")
        self._depth = 0
        self._emit("}")

    def _body(self, size, lengths, given=()):
        """Some steps in a scope of their own, and values of those lengths."""
        outer = self._pool
        self._pool = [*outer, *given]
        steps = [self._insert] * 4 + [
            self._extract,
            self._compute,
            self._update_slice,
        ] * 2
        steps += [self._fill, self._slice, self._insert_slice, self._view, self._select]
        steps += [self._constant, self._call, self._through_buffer]
        steps += [self._if, self._for, self._while, self._blocks] * (self._depth < 4)
        for _ in range(size):
            self._random.choice(steps)(self._random.choice(_LENGTHS))
            self._see(0.3)
        values = list(map(self._pick, lengths))
        self._see(0.5)
        self._pool = outer
        return values

    def _see(self, chance):
        """Mostly a recent tensor, which a later one may have been tempted to overwrite."""
        while self._random.random() < chance:
            tensors = [each for each in self._pool if each[1]]
            t, n = self._random.choice(tensors[-self._random.choice([2, 4, 20]) :])
            self._emit(f"func.call @see(%{t}, %c{n}) : ({T}, index) -> ()", f"see({t})")

    # Steps. Each works on a tensor of the given length.

    def _insert(self, length):
        x, t, at = self._pick(0), self._pick(length), self._place(length)
        return self._let(
            f"tensor.insert %{x} into %{t}[%{at}] : {T}", f"put({t}, {at}, {x})", length
        )

    def _extract(self, length):
        x, t, at = self._pick(0), self._pick(length), self._place(length)
        y = self._let(f"tensor.extract %{t}[%{at}] : {T}", f"{t}[{at}]")
        self._let(f"arith.addi %{x}, %{y} : i32", f"{x} + {y}", 0)

    def _fill(self, length):
        x, into = self._pick(0), self._pick(length)
        if self._random.random() < 0.5:
            into = self._let(f"tensor.empty(%c{length}) : {T}", "None")
        self._let(
            f"linalg.fill ins(%{x} : i32) outs(%{into} : {T}) -> {T}",
            f"np.full({length}, {x}, np.int32)",
            length,
        )

    def _compute(self, length):
        a, b, into = (self._pick(length) for _ in range(3))
        head = 'iterator_types = ["parallel"]}'
        outs, end = f"outs(%{into} : {T})", f"linalg.yield %r : i32 }} -> {T}"
        mirror = f"affine_map<(i) -> ({length - 1} - i)>"
        options = [
            (f"arith.subi %{a}, %{b} : {T}", f"{a} - {b}"),
            (f"linalg.add ins(%{a}, %{b} : {T}, {T}) {outs} -> {T}", f"{a} + {b}"),
            (
                f"linalg.generic {{indexing_maps = [{mirror}, {_ROWS}], {head} ins(%{a} : {T})"
                f" {outs} {{ ^bb0(%p: i32, %q: i32): %r = arith.subi %p, %q : i32 {end}",
                f"{a}[::-1] - {into}",
            ),
            (
                f"linalg.generic {{indexing_maps = [{_ROWS}], {head} {outs} {{ ^bb0(%q: i32):"
                f" %p = tensor.extract %{a}[%c0] : {T} %r = arith.addi %p, %q : i32 {end}",
                f"{a}[0] + {into}",
            ),
        ]
        self._let(*self._random.choice(options), length)

    def _box(self, length):
        """Of a tensor that is twice as long."""
        step = self._random.choice([1, 1, 2])
        at = self._place(2 if step == 2 else length + 1)
        return (
            f"[%{at}] [%c{length}] [{step}]",
            f"slice({at}, {at} + {length * step}, {step})",
        )

    def _slice(self, length):
        length = min(length, 4)
        whole, (box, where) = self._pick(2 * length), self._box(length)
        text = f"tensor.extract_slice %{whole}{box} : {T} to {T}"
        return self._let(text, f"{whole}[{where}]", length), whole, (box, where)

    def _insert_slice(self, length, part=None, whole=None, box=None):
        length = min(length, 4)
        part, whole = part or self._pick(length), whole or self._pick(2 * length)
        box, where = box or self._box(length)
        text = f"tensor.insert_slice %{part} into %{whole}{box} : {T} into {T}"
        self._let(text, f"put({whole}, {where}, {part})", 2 * length)

    def _update_slice(self, length):
        length = min(length, 4)
        _, whole, box = self._slice(length)
        steps = [self._insert, self._compute, self._extract, self._view]
        steps += [self._for, self._if] * (self._depth < 4)
        for _ in range(self._random.randrange(3)):
            self._random.choice(steps)(length)
        if length == 4 and self._random.random() < 0.3:
            self._update_slice(2)
        self._see(0.2)
        self._insert_slice(length, None, whole, box)
        if self._random.random() < 0.3:
            self._insert(2 * length)

    def _view(self, length):
        t = self._pick(length)
        if self._random.random() < 0.5:
            other = self._random.choice([f"tensor<{length}xi32>", "tensor<*xi32>"])
            cast = self._let(f"tensor.cast %{t} : {T} to {other}", t)
            self._let(f"tensor.cast %{cast} : {other} to {T}", t, length)
            return
        rows, x = "tensor<?x2xi32>", self._pick(0)
        shape = f"[[0, 1]] output_shape [%c{length // 2}, 2]"
        split = self._let(f"tensor.expand_shape %{t} {shape} : {T} into {rows}", t)
        new = self._let(
            f"tensor.insert %{x} into %{split}[%c0, %c1] : {rows}", f"put({t}, 1, {x})"
        )
        self._let(
            f"tensor.collapse_shape %{new} [[0, 1]] : {rows} into {T}", new, length
        )

    def _through_buffer(self, length):
        t, x, M = self._pick(length), self._pick(0), "memref<?xi32>"
        buffer = self._let(f"bufferization.to_buffer %{t} read_only : {T} to {M}", t)
        self._insert(length)
        y = self._let(f"memref.load %{buffer}[%c1] : {M}", f"{buffer}[1]")
        self._let(f"arith.addi %{x}, %{y} : i32", f"{x} + {y}", 0)

    def _constant(self, length):
        numbers = self._random.sample(range(100), length)
        fixed = self._let(
            f"arith.constant dense<{numbers}> : tensor<{length}xi32>", numbers
        )
        self._let(
            f"tensor.cast %{fixed} : tensor<{length}xi32> to {T}",
            f"np.int32({fixed})",
            length,
        )

    def _select(self, length):
        c, a, b = self._condition(), self._pick(length), self._pick(length)
        self._let(
            f"arith.select %{c}, %{a}, %{b} : {T}", f"{a} if {c} else {b}", length
        )

    def _call(self, _):
        for callee in self._callees:
            given, results = list(map(self._pick, [8, 8, 0])), self._new([8, 8, 0])
            types = f"({_types([8, 8, 0])})"
            self._emit(
                f"{_values(results)} = func.call @{callee}({_values(given)}) : {types} -> {types}",
                f"{_tuple(results)} = {callee}{_tuple(given)}",
            )
            self._pool += zip(results, [8, 8, 0], strict=True)

    # Control flow

    def _new(self, lengths):
        return [self._name() for _ in lengths]

    def _carried(self, length):
        lengths = [
            length,
            *self._random.sample([length, 8, 0], self._random.randrange(3)),
        ]
        return (
            lengths,
            self._new(lengths),
            self._new(lengths),
            list(map(self._pick, lengths)),
        )

    def _branch(self, end, lengths, targets, arguments=()):
        """A body that ends by giving its values to `end`, and in Python to the `targets`."""
        self._depth += 1
        given = zip(arguments, lengths, strict=False)
        values = self._body(self._random.randrange(4), lengths, given)
        self._emit(
            end.replace("VALUES", _typed(values, lengths)), _assign(targets, values)
        )
        self._depth -= 1

    def _close(self, results, lengths, values):
        self._emit("}", _assign(results, values))
        self._pool += zip(results, lengths, strict=True)

    def _if(self, length):
        c, (lengths, results, _, _) = self._condition(), self._carried(length)
        self._emit(
            f"{_values(results)} = scf.if %{c} -> ({_types(lengths)}) {{", f"if {c}:"
        )
        self._branch("scf.yield VALUES", lengths, results)
        self._emit("} else {", "else:")
        self._branch("scf.yield VALUES", lengths, results)
        self._close(results, lengths, results)

    def _for(self, length):
        lengths, results, carried, inits = self._carried(length)
        turns = self._place(4)
        self._emit("", _assign(carried, inits))
        self._emit(
            f"{_values(results)} = scf.for %{self._name()} = %c0 to %{turns} step %c1"
            f" iter_args({_pairs(carried, inits)}) -> ({_types(lengths)}) {{",
            f"for _ in range({turns}):",
        )
        self._branch("scf.yield VALUES", lengths, carried, carried)
        self._close(results, lengths, carried)

    def _while(self, length):
        lengths, results, carried, inits = self._carried(length)
        passed, (i, j, next, go, count) = self._new(lengths), self._new(range(5))
        turns, types = self._place(4), f"index, {_types(lengths)}"
        self._emit(
            f"{_values([count, *results])} = scf.while ({_pairs([i, *carried], ['c0', *inits])})"
            f" : ({types}) -> ({types}) {{",
            _assign(carried, inits),
        )
        self._emit(
            f"%{go} = arith.cmpi ult, %{i}, %{turns} : index", f"for {i} in range(9):"
        )
        test = f"scf.condition(%{go}) %{i}, VALUES"
        self._branch(test, lengths, passed, carried)
        self._mlir[-1] = self._mlir[-1].replace(" : ", " : index, ")
        self._emit(
            f"}} do {{ ^bb0(%{j}: index, {_declared(passed, lengths)}):"
            f" %{next} = arith.addi %{j}, %c1 : index",
            f"  if {i} == {turns}: break",
        )
        self._branch(f"scf.yield %{next}, VALUES", lengths, carried, passed)
        self._mlir[-1] = self._mlir[-1].replace(" : ", " : index, ")
        self._close(results, lengths, passed)

    def _blocks(self, length):
        """A loop of blocks, which tests at its end and may leave with other values."""
        lengths, results, carried, inits = self._carried(length)
        out, (i, next, go) = self._new(lengths), self._new(range(3))
        turns, types = self._place(4), _types(lengths)
        self._emit(
            f"{_values(results)} = scf.execute_region -> ({types}) {{"
            f" cf.br ^loop({_values(['c0', *inits])} : index, {types})",
            _assign(carried, inits),
        )
        self._emit(
            f"^loop(%{i}: index, {_declared(carried, lengths)}):",
            f"for {i} in range({turns} + 1):",
        )
        self._depth += 1
        given = zip(carried, lengths, strict=True)
        values = self._body(self._random.randrange(4), lengths * 2, given)
        again, leaving = values[: len(lengths)], values[len(lengths) :]
        self._emit(
            f"%{next} = arith.addi %{i}, %c1 : index %{go} = arith.cmpi ult, %{i}, %{turns} : index"
        )
        self._emit(
            f"cf.cond_br %{go}, ^loop({_values([next, *again])} : index, {types}),"
            f" ^out({_typed(leaving, lengths)})",
            _assign([*carried, *out], values),
        )
        self._depth -= 1
        self._emit(f"^out({_declared(out, lengths)}): scf.yield {_typed(out, lengths)}")
        self._close(results, lengths, out)


def _values(names):
    return ", ".join(f"%{name}" for name in names)


def _types(lengths):
    return ", ".join(T if length else "i32" for length in lengths)


def _typed(names, lengths):
    return f"{_values(names)} : {_types(lengths)}"


def _declared(names, lengths):
    return ", ".join(
        f"%{n}: {_types([k])}" for n, k in zip(names, lengths, strict=True)
    )


def _pairs(names, values):
    return ", ".join(f"%{n} = %{v}" for n, v in zip(names, values, strict=True))


def _tuple(names):
    return f"({', '.join(names)},)"


def _assign(names, values):
    return f"{_tuple(names)} = {_tuple(values)}"
