"""Recipes for `memref`. Sizes are known here, even where a type hides them."""

import math
from dataclasses import replace

from tests.support.random_programs.values import (
    INDEX,
    STORABLE,
    Buffer,
    Type,
    dense,
    listed,
    random_number,
)


def any_buffer(f, accepts=lambda buffer: True):
    """Every new input, which is 1-D, writable and eight long, must be accepted."""
    found = list(filter(accepts, f.buffers_in_scope()))
    if found:
        # Views and allocations come last, and would otherwise seldom be used.
        return found[-1] if f.chance(0.5) else f.rng.choice(found)
    elem = f.random_type(lambda type: type.elem in STORABLE).elem
    if f.is_public:
        return f.new_input(elem, 1)
    return _global(f, elem, (8,), is_writable=True)


def _element(f, buffer):
    return f"{buffer}[{listed(map(f.position, buffer.sizes))}] : {buffer.type}"


def _load(f, buffer):
    return f.op(f"memref.load {_element(f, buffer)}", Type(buffer.elem))


def _copy_text(source, target):
    return f"memref.copy {source}, {target} : {source.type} to {target.type}"


def _report_at_scope_end(f, buffer):
    if f.is_public:
        f.at_scope_end.append(_copy_text(buffer, f.argument(buffer.elem, buffer.sizes)))


def _global(f, elem, sizes, is_writable):
    symbol = f.module.fresh(f"@{f.module.name}_global")
    buffer = Buffer(f.module.fresh("%m"), elem, sizes, sizes, None, is_writable)
    count = math.prod(sizes) if f.chance(0.8) else 1
    numbers = [random_number(f.rng, elem, 0.3) for _ in range(count)]
    f.module.definitions.append(
        f'memref.global "private" {"" if is_writable else "constant "}{symbol}'
        f" : {buffer.type} = {dense(numbers, elem, sizes)}"
    )
    f.do(f"{buffer} = memref.get_global {symbol} : {buffer.type}")
    f.buffers.append(buffer)
    if is_writable:
        _report_at_scope_end(f, buffer)
    return buffer


def load(f):
    return _load(f, any_buffer(f))


def store(f):
    buffer = any_buffer(f, lambda buffer: buffer.is_writable)
    f.do(f"memref.store {f.value(Type(buffer.elem))}, {_element(f, buffer)}")


def _dim(f, buffer, axis):
    return f.op(f"memref.dim {buffer}, {axis} : {buffer.type}", INDEX)


def dim(f):
    buffer = any_buffer(f)
    return _dim(f, buffer, f.position(len(buffer.sizes)))


def global_buffer(f):
    elem = f.random_type(lambda type: type.elem in STORABLE).elem
    sizes = f.rng.choice([(1,), (5,), (8,), (2, 4), (3, 3)])
    return _load(f, _global(f, elem, sizes, is_writable=f.chance(0.5)))


def allocation(f):
    source = any_buffer(f)
    name = f.module.fresh("%m")
    shape = tuple(f.rng.choice([size, None]) for size in source.sizes)
    buffer = Buffer(name, source.elem, source.sizes, shape)
    sizes = [
        _dim(f, source, f.constant(INDEX, axis))
        for axis, size in enumerate(shape)
        if size is None
    ]
    kind = f.rng.choice(["alloc", "alloca"])
    alignment = " {alignment = 64 : i64}" if f.chance(0.25) else ""
    f.do(f"{name} = memref.{kind}({listed(sizes)}){alignment} : {buffer.type}")
    f.do(_copy_text(source, buffer))
    f.buffers.append(buffer)
    _report_at_scope_end(f, buffer)
    if kind == "alloc":
        f.at_scope_end.append(f"memref.dealloc {name} : {buffer.type}")
    return _load(f, buffer)


def copy(f):
    target = any_buffer(f, lambda buffer: buffer.is_writable)
    if f.is_public:
        source = f.argument(target.elem, target.sizes)
    else:
        source = _global(f, target.elem, target.sizes, is_writable=False)
    f.do(_copy_text(source, target))


def cast(f):
    source = any_buffer(f)
    shape = tuple(f.rng.choice([size, None]) for size in source.sizes)
    layout = source.layout
    if f.chance(0.4):
        layout = tuple(f.rng.choice([n, None]) for n in source.strides_and_offset)
    view = replace(source, name=f.module.fresh("%m"), shape=shape, layout=layout)
    f.do(f"{view} = memref.cast {source} : {source.type} to {view.type}")
    f.buffers.append(view)
    return _load(f, view)


def _product(a, b):
    return 0 if 0 in (a, b) else None if None in (a, b) else a * b


def subview(f):
    source = any_buffer(f)
    *source_strides, offset = source.strides_and_offset
    rank = len(source.sizes)
    dropped = f.rng.choice([0, 1, None, None]) if rank == 2 else None
    starts, lengths, steps, kept = [], [], [], []
    for axis, whole in enumerate(source.sizes):
        step = f.rng.choice([1, 1, 2, 3])
        size = 1 if axis == dropped else f.rng.randint(1, (whole - 1) // step + 1)
        room = whole - (size - 1) * step
        start = f.rng.randrange(room) if f.chance(0.5) else None
        known_size = size if axis == dropped or f.chance(0.6) else None
        known_step = step if f.chance(0.7) else None
        starts.append(f.position(room) if start is None else start)
        lengths.append(known_size or f.constant(INDEX, size))
        steps.append(known_step or f.constant(INDEX, step))
        skipped = _product(start, source_strides[axis])
        offset = None if None in (offset, skipped) else offset + skipped
        if axis != dropped:
            kept.append((size, known_size, _product(known_step, source_strides[axis])))
    sizes, shape, strides = zip(*kept, strict=True)
    if dropped is not None and sizes == (1,):
        # Stock MLIR crashes where it cannot tell which dimension is dropped.
        return None
    name, layout = f.module.fresh("%m"), (*strides, offset)
    view = replace(source, name=name, sizes=sizes, shape=shape, layout=layout)
    ranges = " ".join(f"[{listed(part)}]" for part in (starts, lengths, steps))
    f.do(f"{view} = memref.subview {source}{ranges} : {source.type} to {view.type}")
    f.buffers.append(view)
    return _load(f, view)


RECIPES = {
    load: 2,
    store: 4,
    dim: 1,
    global_buffer: 1,
    allocation: 2,
    copy: 1,
    cast: 1,
    subview: 3,
}
