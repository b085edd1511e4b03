"""Recipes for `tensor`. Every element of every tensor that they offer is defined."""

import math

from tests.support.random_programs.arithmetic import combined
from tests.support.random_programs.values import (
    BOOL,
    FLOATS,
    INDEX,
    Tensor,
    Type,
    listed,
    typed,
    types_of,
)


def _mixed(f, numbers, is_static):
    """As the op lists them: each a number, or a value."""
    pairs = zip(numbers, is_static, strict=True)
    return f"[{listed(n if static else f.hidden(n) for n, static in pairs)}]"


def _dynamic_sizes(f, type):
    pairs = zip(type.sizes, type.shape, strict=True)
    return listed(f.hidden(size) for size, known in pairs if not known)


def empty(f, type):
    return f.op(f"tensor.empty({_dynamic_sizes(f, type)}) : {type}", type)


def _element(f, tensor):
    return f"{tensor}[{listed(map(f.position, tensor.type.sizes))}] : {tensor.type}"


def extract(f):
    tensor = f.any_tensor()
    return f.op(f"tensor.extract {_element(f, tensor)}", Type(tensor.type.elem))


def insert(f, tensor=None):
    tensor = tensor or f.any_tensor()
    for _ in range(f.rng.choice([1, 1, 2])):
        scalar = f.value(Type(tensor.type.elem), constant_rate=0.6)
        tensor = f.op(f"tensor.insert {scalar} into {_element(f, tensor)}", tensor.type)
    return tensor


def dim(f):
    tensor = f.any_tensor(1)
    axis = f.position(len(tensor.type.sizes))
    return f.op(f"tensor.dim {tensor}, {axis} : {tensor.type}", INDEX)


def cast(f):
    tensor = f.any_tensor(1)
    type = f.tensor_type(*tensor.type[:2])
    return f.op(f"tensor.cast {tensor} : {tensor.type} to {type}", type)


def creation(f):
    elem = f.module.stored
    type = f.tensor_type(elem, f.random_sizes(f.rng.choice([1, 1, 2])))
    scalar = f.value(Type(elem))
    if type.shape == type.sizes and (count := math.prod(type.sizes)) <= 4:
        scalars = [scalar, *(f.value(scalar.type, 0.8) for _ in range(count - 1))]
        return f.op(f"tensor.from_elements {listed(scalars)} : {type}", type)
    sizes = _dynamic_sizes(f, type)
    if f.chance(0.4):
        return f.op(f"tensor.splat {scalar}{sizes and f'[{sizes}]'} : {type}", type)
    result = f.op(f"tensor.generate {sizes} {{", type)
    with f.region(
        *(at := [f.named(INDEX) for _ in type.sizes]), closing=f"}} : {type}"
    ):
        f.line(f"tensor.yield {typed([combined(f, elem, scalar, *at)])}")
    return result


def _slice(f, whole):
    """Where a part lies, and its type."""
    steps = [f.rng.choice([1, 1, 1, 2]) for _ in whole.sizes]
    pairs = list(zip(whole.sizes, steps, strict=True))
    sizes = [f.rng.randint(1, (size - 1) // step + 1) for size, step in pairs]
    starts = [
        f.rng.randrange(size - (part - 1) * step)
        for part, (size, step) in zip(sizes, pairs, strict=True)
    ]
    type = f.tensor_type(whole.elem, sizes)
    place = _mixed(f, starts, [f.chance(0.6) for _ in sizes])
    place += _mixed(f, sizes, type.shape)
    place += _mixed(f, steps, [f.chance(0.85) for _ in sizes])
    # Stock MLIR crashes where it cannot tell which dimension is dropped.
    if sizes.count(1) == 1 and 1 in type.shape and f.chance(0.7):
        at = type.shape.index(1)
        type = Tensor(type.elem, *(part[:at] + part[at + 1 :] for part in type[1:]))
    return place, type


def _extracted(f, whole, place, type):
    return f.op(f"tensor.extract_slice {whole}{place} : {whole.type} to {type}", type)


def _insertion(part, whole, place):
    return f"insert_slice {part} into {whole}{place} : {part.type} into {whole.type}"


def extract_slice(f):
    whole = f.any_tensor(1)
    return _extracted(f, whole, *_slice(f, whole.type))


def insert_slice(f):
    whole = f.any_tensor(1)
    place, type = _slice(f, whole.type)
    return f.op(f"tensor.{_insertion(f.value(type), whole, place)}", whole.type)


def updated_slice(f):
    """As tiling leaves it, so that it can be in place, unless something comes between."""
    whole = f.any_tensor(1)
    place, type = _slice(f, whole.type)
    part = _extracted(f, whole, place, type)
    updated = insert(f, part)
    if f.chance(0.3):
        f.offer(f.rng.choice([whole, part, updated]))
        f.grow(f.rng.choice([0, 1]))
    return f.op(f"tensor.{_insertion(updated, whole, place)}", whole.type)


def forall(f):
    """Each turn updates a row of its own."""
    whole = f.any_tensor(1)
    elem, (rows, *row), _ = whole.type
    turn, shared, scalar = f.named(INDEX), f.named(whole.type), f.value(Type(elem))
    head = f"({turn}) in ({f.hidden(f.rng.randint(rows // 2, rows))})"
    head += f" shared_outs({shared} = {whole}) -> ({whole.type})"
    result = f.op(f"scf.forall {head} {{", whole.type)
    with f.region():
        sizes = (1, *row)
        place = f"[{listed([turn] + [0] * len(row))}]{list(sizes)}{[1] * len(sizes)}"
        source = f.rng.choice([shared, shared, whole])
        part = _extracted(f, source, place, Tensor(elem, sizes, sizes))
        at = listed(f.constant(INDEX, f.rng.randrange(size)) for size in sizes)
        text = f"{combined(f, elem, scalar, turn)} into {part}[{at}] : {part.type}"
        part = f.op(f"tensor.insert {text}", part.type)
        f.do(
            f"scf.forall.in_parallel {{ tensor.parallel_{_insertion(part, shared, place)} }}"
        )
    return result


def pad(f):
    source = f.any_tensor(1)
    elem, sizes, shape = source.type
    low, high = (f.rng.choices([0, 0, 1, 2], k=len(sizes)) for _ in range(2))
    is_static = [f.chance(0.7) for _ in sizes]
    sizes = tuple(map(sum, zip(low, sizes, high, strict=True)))
    known = zip(sizes, shape, is_static, strict=True)
    type = Tensor(elem, sizes, tuple(n if a and b else None for n, a, b in known))
    scalar = f.value(Type(elem), constant_rate=0.5)
    amounts = f"low{_mixed(f, low, is_static)} high{_mixed(f, high, is_static)}"
    result = f.op(f"tensor.pad {source} {amounts} {{", type)
    at = [f.named(INDEX) for _ in sizes]
    with f.region(*at, closing=f"}} : {source.type} to {type}"):
        padding = combined(f, elem, scalar, *at[: f.chance(0.3)])
        f.line(f"tensor.yield {typed([padding])}")
    return result


def concat(f):
    parts = [f.any_tensor(1)]
    elem, sizes, _ = parts[0].type
    axis = f.rng.randrange(len(sizes))

    def with_length(length):
        return (*sizes[:axis], length, *sizes[axis + 1 :])

    for _ in range(f.rng.choice([0, 1, 1, 1, 2])):
        parts.append(f.tensor(elem, with_length(f.rng.choice([sizes[axis], 1, 2]))))
    type = f.tensor_type(elem, with_length(sum(p.type.sizes[axis] for p in parts)))
    if max(type.sizes) > 20:
        return parts
    text = f"dim({axis}) {listed(parts)} : ({types_of(parts)}) -> {type}"
    return f.op(f"tensor.concat {text}", type)


def _groups(rank, at):
    """Of the higher rank's dimensions: all single, but for one pair."""
    return [[n, n + 1] if n == at else [n] for n in range(rank) if n != at + 1]


def collapse(f):
    source = f.any_tensor(2)
    elem, sizes, shape = source.type
    groups = _groups(len(sizes), f.rng.randrange(len(sizes) - 1))
    sizes = tuple(math.prod(sizes[n] for n in group) for group in groups)
    shape = tuple(math.prod(shape[n] or 0 for n in group) or None for group in groups)
    if max(sizes) > 20:
        return source
    type = Tensor(elem, sizes, shape)
    return f.op(
        f"tensor.collapse_shape {source} {groups} : {source.type} into {type}", type
    )


def _factors(f, number):
    first = f.rng.choice([n for n in range(1, number + 1) if number % n == 0])
    return first, number // first


def expand(f):
    source = f.any_tensor(1)
    elem, sizes, shape = source.type
    if len(sizes) > 2:
        return source
    at = f.rng.randrange(len(sizes))
    a, b = _factors(f, sizes[at])
    known = (a, b) if shape[at] else f.rng.choice([(a, None), (None, b)])
    sizes = (*sizes[:at], a, b, *sizes[at + 1 :])
    type = Tensor(elem, sizes, (*shape[:at], *known, *shape[at + 1 :]))
    text = f"{_groups(len(sizes), at)} output_shape {_mixed(f, sizes, type.shape)}"
    return f.op(
        f"tensor.expand_shape {source} {text} : {source.type} into {type}", type
    )


def reshape(f):
    source = f.any_tensor(1)
    sizes = _factors(f, math.prod(source.type.sizes))
    if max(sizes) > 20:
        return source
    type = f.tensor_type(source.type.elem, sizes)
    shape = f.constant(Tensor(f.rng.choice(["i32", "index"]), (2,), (2,)), *sizes)
    text = f"{source}({shape}) : ({types_of([source, shape])}) -> {type}"
    return f.op(f"tensor.reshape {text}", type)


def selection(f):
    a = f.any_tensor()
    text = f"arith.select {f.value(BOOL)}, {a}, {f.value(a.type)} : {a.type}"
    return f.op(text, a.type)


def elementwise(f):
    a = f.any_tensor()
    name = "subf" if a.type.elem in FLOATS else "subi"
    return f.arith(name, a, f.value(a.type))


RECIPES = {
    extract: 2,
    insert: 5,
    dim: 1,
    cast: 1,
    creation: 2,
    extract_slice: 4,
    insert_slice: 3,
    updated_slice: 2,
    forall: 1,
    pad: 2,
    concat: 2,
    collapse: 2,
    expand: 2,
    reshape: 1,
    selection: 2,
    elementwise: 1,
}
