"""Recipes for `linalg`, on tensors or on buffers. An output buffer is never an input."""

import math
from dataclasses import replace

from tests.support.random_programs.arithmetic import combined
from tests.support.random_programs.memory import any_buffer
from tests.support.random_programs.tensors import empty
from tests.support.random_programs.values import (
    FLOATS,
    INDEX,
    Buffer,
    Tensor,
    Type,
    affine_map,
    declared,
    listed,
    typed,
)

# For each operand, the loops that it runs along; `a+b` is a sliding window.
_NAMED = {
    "dot": "k, k, ",
    "matvec": "i k, k, i",
    "vecmat": "k, k j, j",
    "matmul": "i k, k j, i j",
    "batch_matvec": "b i k, b k, b i",
    "batch_matmul": "b i k, b k j, b i j",
    "batch_reduce_matmul": "b i k, b k j, i j",
    "conv_1d": "i+k, k, i",
    "conv_2d": "i+k j+l, k l, i j",
    "conv_1d_nwc_wcf": "n i+k c, k c f, n i f",
    "depthwise_conv_1d_nwc_wc": "n i+k c, k c, n i c",
    "pooling_nwc_max": "n i+k c, k, n i c",
    "pooling_ncw_sum": "n c i+k, k, n c i",
}


class _Operands:
    """All tensors or all buffers, starting from one that is at hand."""

    def __init__(self, f, least_rank=0):
        self.f = f
        self.on_tensors = not f.is_public or f.chance(f.module.tensor_rate * 1.1)
        self.first = f.any_tensor(least_rank) if self.on_tensors else any_buffer(f)
        self.elem = (self.first.type if self.on_tensors else self.first).elem
        self.sizes = (self.first.type if self.on_tensors else self.first).sizes

    def input(self, sizes):
        if tuple(sizes) == self.sizes and self.first:
            first, self.first = self.first, None
            return first
        if self.on_tensors:
            return self.f.tensor(self.elem, sizes)
        return self.f.argument(self.elem, tuple(sizes))

    def output(self, sizes, is_read=True):
        f = self.f
        if isinstance(self.first, Buffer) and not self.first.is_writable:
            self.first = None
        if self.on_tensors and not is_read and f.chance(0.5):
            return empty(f, f.tensor_type(self.elem, sizes))
        return self.input(sizes)

    def _shaped(self, operand, shape):
        if self.on_tensors:
            return self.f.retyped(operand, operand.type._replace(shape=shape))
        if operand.shape == shape:
            return operand
        view = replace(operand, name=self.f.module.fresh("%m"), shape=shape)
        self.f.do(f"{view} = memref.cast {operand} : {operand.type} to {view.type}")
        return view

    def along(self, whole, axes, operand):
        """It must have a `?` just where those axes of the whole have one."""
        shape = (whole.type if self.on_tensors else whole).shape
        return self._shaped(operand, tuple(shape[axis] for axis in axes))

    def op(self, name, inputs, outputs, rest=""):
        if self.on_tensors and self.first:
            self.f.offer(self.first)
        text = f"ins({typed(inputs)}) " * bool(inputs) + f"outs({typed(outputs)})"
        types = [each.type for each in outputs if self.on_tensors]
        return self.f.do(f"linalg.{name} {text} {rest}", *types)

    def arrow(self, outputs):
        return f"-> ({listed(each.type for each in outputs)})" * self.on_tensors

    def named(self, name, inputs, output):
        return self.op(name, inputs, [output], self.arrow([output]))


def generic(f):
    operands = _Operands(f)
    elem, sizes = operands.elem, operands.sizes
    loops = range(len(sizes))

    def some_loops(least=0):
        return f.rng.sample(loops, f.rng.randint(least, len(loops)))

    kept = some_loops(len(loops) if f.chance(0.6) else 0)
    along = [list(loops), *(some_loops() for _ in range(f.rng.choice([0, 1])))]
    inputs = [operands.input([sizes[n] for n in each]) for each in along]
    if sizes and len(along) > 1 and along[1] and f.chance(0.3):
        along[1][0] = f"{sizes[along[1][0]] - 1} - d{along[1][0]}"
    is_read = len(kept) < len(loops) or f.chance(0.4)
    count = f.rng.choice([1, 1, 1, 2])
    outputs = [operands.output([sizes[n] for n in kept], is_read) for _ in range(count)]
    maps = listed(affine_map(len(loops), each) for each in along + [kept] * count)
    kinds = listed('"parallel"' if n in kept else '"reduction"' for n in loops)
    head = f"generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}"
    used = [f.value(Type(elem))] if f.chance(0.3) else []
    results = operands.op(head, inputs, outputs, "{")
    elements = [f.named(Type(elem)) for _ in inputs + outputs]
    with f.region(*elements, closing=f"}} {operands.arrow(outputs)}"):
        used += elements[: len(inputs)]
        if sizes and f.chance(0.3):
            used.append(f.op(f"linalg.index {f.rng.choice(loops)} : index", INDEX))
        made = [combined(f, elem, *used) for _ in outputs]
        if is_read:
            made = [
                _accumulated(f, *pair)
                for pair in zip(made, elements[len(inputs) :], strict=True)
            ]
        f.line(f"linalg.yield {typed(made)}")
    return results


def _accumulated(f, a, b):
    """By an op that gives the same in any order."""
    names = ["maximumf", "minimumf"] if a.type.is_float else ["addi", "xori", "muli"]
    return f.arith(f.rng.choice(names), a, b)


def contraction(f):
    """Sums of floats are compared exactly: both compilers add in the loops' order."""
    operands = _Operands(f)
    name, indexing = f.rng.choice(list(_NAMED.items()))
    parts = [[each.split("+") for each in p.split()] for p in indexing.split(",")]
    loops = {loop: f.rng.choice([1, 2, 2, 3]) for loop in "bcfijkln"}
    if len(parts[2]) == len(operands.sizes):
        loops |= {n: size for (n,), size in zip(parts[2], operands.sizes, strict=True)}
    stride = dilation = 1
    if "_n" in name:
        stride, dilation = f.rng.choices([1, 2], k=2)
        name += f" {{strides = dense<{stride}> : tensor<1xi64>,"
        name += f" dilations = dense<{dilation}> : tensor<1xi64>}}"

    def size(loop, window=None):
        if not window:
            return loops[loop]
        return (loops[loop] - 1) * stride + (loops[window] - 1) * dilation + 1

    *inputs, output = ([size(*each) for each in part] for part in parts)
    output = operands.output(output)
    return operands.named(name, list(map(operands.input, inputs)), output)


def elementwise(f):
    operands = _Operands(f)
    arity = {"copy": 1, "add": 2, "sub": 2, "mul": 2, "max": 2, "min": 2}
    if operands.elem in FLOATS:
        arity |= {"div": 2, "abs": 1, "negf": 1, "floor": 1, "sqrt": 1, "square": 1}
    name = f.rng.choice(list(arity))
    inputs = [operands.input(operands.sizes) for _ in range(arity[name])]
    return operands.named(name, inputs, operands.output(operands.sizes, False))


def fill(f):
    operands = _Operands(f)
    scalar = f.value(Type(operands.elem))
    return operands.named("fill", [scalar], operands.output(operands.sizes, False))


def transpose(f):
    operands = _Operands(f, 2)
    sizes = operands.sizes
    order = f.rng.sample(range(len(sizes)), len(sizes))
    source = operands.input(sizes)
    output = operands.output([sizes[n] for n in order], False)
    output = operands.along(source, order, output)
    return operands.op("transpose", [source], [output], f"permutation = {order}")


def broadcast_or_reduce(f):
    operands = _Operands(f, 1)
    sizes = operands.sizes
    axes = sorted(f.rng.sample(range(len(sizes)), f.rng.randint(1, len(sizes))))
    kept = [axis for axis in range(len(sizes)) if axis not in axes]
    fewer = [sizes[axis] for axis in kept]
    if f.chance(0.4):
        output = operands.output(sizes, False)
        source = operands.along(output, kept, operands.input(fewer))
        return operands.op("broadcast", [source], [output], f"dimensions = {axes}")
    pair = [f.named(Type(operands.elem)) for _ in range(2)]
    rest = f"dimensions = {axes} ({declared(pair)}) {{"
    source = operands.input(sizes)
    output = operands.along(source, kept, operands.output(fewer))
    results = operands.op("reduce", [source], [output], rest)
    with f.region():
        f.line(f"linalg.yield {typed([_accumulated(f, *pair)])}")
    return results


def pack_or_unpack(f):
    if not f.module.tensor_rate:
        return None
    plain = f.any_tensor(1)
    elem, sizes, _ = plain.type
    if len(sizes) > 2:
        return plain
    # Stock MLIR lowers these for static shapes only.
    plain = f.retyped(plain, Tensor(elem, sizes, sizes))
    axes = f.rng.sample(range(len(sizes)), f.rng.choice([1, 1, len(sizes)]))
    tiles = {axis: f.rng.choice([1, 2, 2, 3]) for axis in axes}
    order = f.rng.sample(range(len(sizes)), len(sizes))
    outer = [math.ceil(sizes[n] / tiles.get(n, 1)) for n in order]
    type = Tensor(elem, *[(*outer, *tiles.values())] * 2)
    text = f"outer_dims_perm = {order} inner_dims_pos = {axes}"
    text += f" inner_tiles = {list(tiles.values())} into"
    if f.chance(0.5):
        text = f"{f.value(type)} {text} {plain} : {type} -> {plain.type}"
        return f.op(f"linalg.unpack {text}", plain.type)
    if any(sizes[axis] % tile for axis, tile in tiles.items()):
        text = f"padding_value({typed([f.value(Type(elem))])}) {text}"
    text = f"{plain} {text} {empty(f, type)} : {plain.type} -> {type}"
    return f.op(f"linalg.pack {text}", type)


RECIPES = {
    generic: 5,
    contraction: 3,
    elementwise: 2,
    fill: 1,
    transpose: 1,
    broadcast_or_reduce: 2,
    pack_or_unpack: 2,
}
