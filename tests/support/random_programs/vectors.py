"""Recipes for `vector`, in the forms that stock MLIR can lower."""

from tests.support.random_programs.arithmetic import (
    small_whole,
    without_nan,
    without_negative_zero,
)
from tests.support.random_programs.memory import any_buffer
from tests.support.random_programs.values import INDEX, Type, affine_map, listed

_MOST_LANES = 16
_INTEGER_REDUCTIONS = ["add", "mul", "and", "or", "xor"]
_INTEGER_REDUCTIONS += ["minsi", "maxsi", "minui", "maxui"]
_FLOAT_REDUCTIONS = ["add", "mul", "minimumf", "maximumf", "minnumf", "maxnumf"]
_WHOLE_BYTES = ["i8", "i16", "i32", "i64", "f16", "f32", "f64"]


def _is_vector(type):
    return type.is_vector


def _row_buffer(f, is_written):
    return any_buffer(
        f,
        lambda buffer: buffer.has_contiguous_rows
        and (buffer.is_writable or not is_written),
    )


def _row_type(f, buffer):
    most = buffer.sizes[-1]
    lanes = f.random_type(lambda type: type.rank == 1 and type.lanes <= most).lanes
    return Type(buffer.elem, (lanes,))


def _place(f, buffer, column):
    return f"{buffer}[{listed([*map(f.position, buffer.sizes[:-1]), column])}]"


def _created_mask(f, shape, bounds):
    type = Type("i1", shape)
    return f.op(f"vector.create_mask {listed(bounds)} : {type}", type)


def load_or_store(f):
    is_written = f.chance(0.6)
    buffer = _row_buffer(f, is_written)
    type = Type(buffer.elem, ()) if f.chance(0.1) else _row_type(f, buffer)
    place = _place(f, buffer, f.position(buffer.sizes[-1] - type.lanes + 1))
    if is_written:
        return f.do(f"vector.store {f.value(type)}, {place} : {buffer.type}, {type}")
    return f.op(f"vector.load {place} : {buffer.type}, {type}", type)


def masked(f):
    is_written = f.chance(0.5)
    buffer = _row_buffer(f, is_written)
    type, length = _row_type(f, buffer), buffer.sizes[-1]
    if f.chance(0.5):
        # A loop's tail: the lanes that are off may lie beyond the buffer.
        column = f.position(length)
        left = f.arith("subi", f.constant(INDEX, length), column)
        mask = _created_mask(f, type.shape, [left])
    else:
        column, mask = f.position(length - type.lanes + 1), f.value(type.of("i1"))
    operands = f"{_place(f, buffer, column)}, {mask}, {f.value(type)}"
    text = f"{operands} : {buffer.type}, {mask.type}, {type}"
    if is_written:
        return f.do(f"vector.maskedstore {text}")
    return f.op(f"vector.maskedload {text} into {type}", type)


def packed(f):
    is_written = f.chance(0.5)
    buffer = _row_buffer(f, is_written)
    type = _row_type(f, buffer)
    place = _place(f, buffer, f.position(buffer.sizes[-1] - type.lanes + 1))
    mask = f.value(type.of("i1"))
    text = f"{place}, {mask}, {f.value(type)} : {buffer.type}, {mask.type}, {type}"
    if is_written:
        return f.do(f"vector.compressstore {text}")
    return f.op(f"vector.expandload {text} into {type}", type)


def _indexed(f, buffer, column, offsets):
    type = offsets.type.of(buffer.elem)
    mask = f.value(type.of("i1"))
    operands = f"{_place(f, buffer, f.constant(INDEX, column))} [{offsets}]"
    types = listed([buffer.type, offsets.type, mask.type, type])
    return f"{operands}, {mask}, {f.value(type)} : {types}", type


def gather(f):
    buffer = _row_buffer(f, is_written=False)
    column = f.rng.randrange(buffer.sizes[-1]) // 2
    shape = f.random_type(lambda type: type.rank > 0).shape
    offsets = f.value(Type(f.rng.choice(["i32", "i64", "index"]), shape))
    offsets = f.arith("remui", offsets, buffer.sizes[-1] - column)
    text, type = _indexed(f, buffer, column, offsets)
    return f.op(f"vector.gather {text} into {type}", type)


def scatter(f):
    buffer = _row_buffer(f, is_written=True)
    type = _row_type(f, buffer).of(f.rng.choice(["i32", "i64", "index"]))
    column = f.rng.randint(0, buffer.sizes[-1] - type.lanes) // 2
    # The order of two writes to one element is unspecified.
    distinct = f.rng.sample(range(buffer.sizes[-1] - column), type.lanes)
    text, _ = _indexed(f, buffer, column, f.constant(type, *distinct))
    f.do(f"vector.scatter {text}")


def mask(f):
    type = f.random_type(_is_vector).of("i1")
    sizes = type.shape or (1,)
    if f.chance(0.5):
        # Bounds may be negative or too large, but stock MLIR cuts them to 32 bits.
        bounds = [f.arith("remsi", f.value(INDEX), size + 3) for size in sizes]
        return _created_mask(f, type.shape, bounds)
    is_empty = f.chance(0.15)
    bounds = [0 if is_empty else f.rng.randint(1, size) for size in sizes]
    return f.op(f"vector.constant_mask [{listed(bounds)}] : {type}", type)


def broadcast(f):
    source = f.any_value(lambda type: type.rank < 3 and type.lanes <= 4)
    if source.type.rank:
        stretched = [f.rng.choice([1, 2]) if n == 1 else n for n in source.type.shape]
        shape = (*f.rng.choice([(), (1,), (2,), (2,)]), *stretched)
    else:
        shape = f.random_type(_is_vector).shape
    type = Type(source.type.elem, shape)
    return f.op(f"vector.broadcast {source} : {source.type} to {type}", type)


def step(f):
    type = f.random_type(lambda type: type.rank == 1).of("index")
    return f.op(f"vector.step : {type}", type)


def _part(f, type):
    """A position in a vector and the type found there. Only a lane's may be dynamic."""
    depth = f.rng.randint(min(1, type.rank), type.rank)
    position = [f.rng.randrange(size) for size in type.shape[:depth]]
    if depth == type.rank > 0 and f.chance(0.5):
        position[-1] = f.position(type.shape[-1])
    return listed(position), Type(type.elem, type.shape[depth:] or None)


def extract(f):
    whole = f.any_value(_is_vector)
    position, type = _part(f, whole.type)
    return f.op(f"vector.extract {whole}[{position}] : {type} from {whole.type}", type)


def insert(f):
    whole = f.any_value(_is_vector)
    position, type = _part(f, whole.type)
    operands = f"{f.value(type)}, {whole}[{position}]"
    return f.op(f"vector.insert {operands} : {type} into {whole.type}", whole.type)


def shuffle(f):
    # Stock MLIR crashes on a lane of a shuffle of 0-D vectors.
    a = f.any_value(lambda type: type.rank > 0)
    rows, *row = a.type.shape
    other_rows = f.rng.choice([rows, rows, 1])
    b = f.value(Type(a.type.elem, (other_rows, *row)))
    count = f.rng.choice([rows, rows, 1, 2])
    picks = [f.rng.randrange(rows + other_rows) for _ in range(count)]
    text = f"vector.shuffle {a}, {b} [{listed(picks)}] : {a.type}, {b.type}"
    return f.op(text, Type(a.type.elem, (count, *row)))


def shape_cast(f):
    source = f.any_value(_is_vector)
    lanes = source.type.lanes
    shapes = [(n, lanes // n) for n in range(1, lanes + 1) if lanes % n == 0]
    shapes += [(lanes,), (1, lanes, 1) if lanes > 1 else ()]
    return f.reshaped(source, f.rng.choice(shapes))


def elements(f):
    type = f.random_type(lambda type: type.is_vector and type.lanes <= 4)
    scalars = [Type(type.elem)] * type.lanes
    if f.chance(0.5):
        return f.do(f"vector.to_elements {f.value(type)} : {type}", *scalars)
    return f.op(f"vector.from_elements {listed(map(f.value, scalars))} : {type}", type)


def transpose(f):
    source = f.any_value(lambda type: type.rank > 1)
    order = f.rng.sample(range(source.type.rank), source.type.rank)
    type = Type(source.type.elem, tuple(source.type.shape[axis] for axis in order))
    return f.op(f"vector.transpose {source}, {order} : {source.type} to {type}", type)


def interleave(f):
    a = f.any_value(lambda type: type.rank > 0 and type.lanes <= 8)
    *rows, last = a.type.shape
    # Stock MLIR cannot deinterleave indices.
    if last % 2 == 0 and a.type.elem != "index" and f.chance(0.5):
        half = Type(a.type.elem, (*rows, last // 2))
        return f.do(f"vector.deinterleave {a} : {a.type} -> {half}", half, half)
    type = Type(a.type.elem, (*rows, 2 * last))
    return f.op(f"vector.interleave {a}, {f.value(a.type)} : {a.type} -> {type}", type)


def strided_slice(f):
    whole = f.any_value(lambda type: type.rank > 0)
    elem, shape = whole.type
    sizes = [f.rng.randint(1, size) for size in shape]
    offsets = [f.rng.randint(0, a - b) for a, b in zip(shape, sizes, strict=True)]
    rank = f.rng.randint(1, len(shape))
    if f.chance(0.5):
        type = Type(elem, (*sizes[:rank], *shape[rank:]))
        lists = f"offsets = {offsets[:rank]}, sizes = {sizes[:rank]}"
        text = f"{whole} {{{lists}, strides = {[1] * rank}}} : {whole.type} to {type}"
        return f.op(f"vector.extract_strided_slice {text}", type)
    part = f.value(Type(elem, tuple(sizes[-rank:])))
    text = f"{part}, {whole} {{offsets = {offsets}, strides = {[1] * rank}}}"
    types = f"{part.type} into {whole.type}"
    return f.op(f"vector.insert_strided_slice {text} : {types}", whole.type)


def bitcast(f):
    source = f.any_value(lambda type: type.is_vector and type.elem in _WHOLE_BYTES)
    *rows, last = source.type.shape or (1,)
    bits = last * source.type.bits
    types = [
        Type(elem, (*rows, bits // Type(elem).bits) if source.type.rank else ())
        for elem in _WHOLE_BYTES
    ]
    total = source.type.lanes * source.type.bits
    most = max(_MOST_LANES, source.type.lanes)
    type = f.rng.choice(
        [
            type
            for type in types
            if type.lanes * type.bits == total and type.lanes <= most
        ]
    )
    if source.type.is_float:
        source = without_nan(f, source)
    result = f.op(f"vector.bitcast {source} : {source.type} to {type}", type)
    return without_nan(f, result) if type.is_float else result


def fma(f):
    # It becomes `llvm.fmuladd`, which may round once or twice.
    type = f.random_type(lambda type: type.is_vector and type.is_float)
    operands = [small_whole(f, type, 5) for _ in range(3)]
    return f.op(f"vector.fma {listed(operands)} : {type}", type)


def _reduced(f, types):
    """A kind of reduction, and operands on which it is exact in any order."""
    is_float = types[0].is_float
    kind = f.rng.choice(_FLOAT_REDUCTIONS if is_float else _INTEGER_REDUCTIONS)
    if is_float and kind in ("add", "mul"):
        return kind, [small_whole(f, each, 2 if kind == "mul" else 7) for each in types]
    return kind, list(map(f.value, types))


def _settled(f, kind, result):
    if result.type.is_float and kind in ("add", "minnumf", "maxnumf"):
        return without_negative_zero(f, result)
    return result


def reduction(f):
    def is_row(type):
        return type.is_vector and type.rank < 2 and type.lanes <= 8

    type = f.random_type(is_row)
    kind, operands = _reduced(f, [type, Type(type.elem)][: f.rng.choice([1, 2])])
    text = f"vector.reduction <{kind}>, {listed(operands)} : {type} into {type.elem}"
    return _settled(f, kind, f.op(text, Type(type.elem)))


def multi_reduction(f):
    type = f.random_type(lambda type: type.rank > 0 and type.elem != "index")
    axes = sorted(f.rng.sample(range(type.rank), f.rng.randint(1, type.rank)))
    left = tuple(size for axis, size in enumerate(type.shape) if axis not in axes)
    result = Type(type.elem, left or None)
    kind, operands = _reduced(f, [type, result])
    text = f"<{kind}>, {listed(operands)} {axes} : {type} to {result}"
    return _settled(f, kind, f.op(f"vector.multi_reduction {text}", result))


def contract(f):
    elem = f.module.stored
    # The loops that the left and the right operand and the result run along.
    loops = f.rng.choice(
        [("k", "k", ""), ("ik", "k", "i"), ("k", "kj", "j"), ("ik", "kj", "ij")] * 2
        + [("bik", "bk", "bi"), ("kl", "kl", "")]
    )
    order = sorted(set("".join(loops)))
    sizes = {loop: f.rng.choice([1, 2, 2, 3]) for loop in order}
    loops = [f.rng.sample(each, len(each)) for each in loops]
    types = [Type(elem, tuple(map(sizes.get, each)) or None) for each in loops]
    operands = [small_whole(f, t, 5) if t.is_float else f.value(t) for t in types]
    maps = listed(affine_map(len(order), map(order.index, each)) for each in loops)
    kinds = listed('"parallel"' if n in loops[2] else '"reduction"' for n in order)
    text = (
        f"{{indexing_maps = [{maps}], iterator_types = [{kinds}]}} {listed(operands)}"
    )
    text = f"vector.contract {text} : {listed(types[:2])} into {types[2]}"
    return _settled(f, "add", f.op(text, types[2]))


RECIPES = {
    load_or_store: 2,
    masked: 2,
    packed: 1,
    gather: 1,
    scatter: 1,
    mask: 2,
    broadcast: 3,
    step: 1,
    extract: 3,
    insert: 3,
    shuffle: 2,
    shape_cast: 1,
    elements: 1,
    transpose: 1,
    interleave: 1,
    strided_slice: 2,
    bitcast: 1,
    fma: 1,
    reduction: 3,
    multi_reduction: 2,
    contract: 2,
}
