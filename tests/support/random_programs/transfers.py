"""Recipes for `vector.transfer_read` and `transfer_write`, on buffers and tensors."""

from tests.support.random_programs.memory import any_buffer
from tests.support.random_programs.values import Type, affine_map, listed


def _mask(f, shape):
    type = Type("i1", shape)
    if f.chance(0.6):
        return f.constant(type, *(f.chance(0.7) for _ in range(type.lanes)))
    bounds = [f.hidden(f.rng.randint(size // 2, size)) for size in shape]
    return f.op(f"vector.create_mask {listed(bounds)} : {type}", type)


def transfer(f):
    is_written = f.chance(0.5)
    if on_tensor := f.chance(f.module.tensor_rate):
        base = f.any_tensor(1)
        elem, sizes, _ = base.type
    else:
        base = any_buffer(f, lambda buffer: buffer.is_writable or not is_written)
        elem, sizes = base.elem, base.sizes
    rank = f.rng.choice([1, 2, 2]) if len(sizes) > 1 else 1
    axes = list(range(len(sizes)))[-rank:]
    if f.chance(0.5):
        axes = f.rng.sample(range(len(sizes)), rank)
    lanes = {axis: f.rng.choice([1, 2, 2, 3] + [4, 8] * (rank == 1)) for axis in axes}
    starts = [f.rng.randrange(size) for size in sizes]
    fits = {n: starts[n] + lanes[n] <= sizes[n] and f.chance(0.7) for n in axes}
    # Whatever its mask and map, stock MLIR takes a write at a constant origin to cover
    # a tensor that is no larger than the vector, and loses the other elements.
    may_cover = on_tensor and is_written and not any(starts)
    if may_cover and not f.is_public:
        return base
    at = [f.hidden(start, 0 if may_cover else 0.4) for start in starts]
    operands = [f"{base}[{listed(at)}]"]
    # A mask has the dimensions in the order that they have in memory.
    masks = [_mask(f, tuple(lanes[n] for n in sorted(axes)))] if f.chance(0.4) else []
    if not is_written and f.chance(0.2):
        axes.insert(f.rng.randint(0, rank), "0")
        lanes["0"], fits["0"] = 2, True
    type = Type(elem, tuple(map(lanes.get, axes)))
    flags = listed(str(fits[axis]).lower() for axis in axes)
    attributes = (
        f"{{in_bounds = [{flags}], permutation_map = {affine_map(len(sizes), axes)}}}"
    )
    if is_written:
        operands.insert(0, f.value(type, constant_rate=0.4))
        name, types, results = "write", [type, base.type], [base.type] * on_tensor
    else:
        operands.append(f.value(Type(elem), constant_rate=0.6))
        name, types, results = "read", [base.type, type], [type]
    is_wrapped = masks and f.chance(0.3)
    operands += [] if is_wrapped else masks
    text = f"vector.transfer_{name} {listed(operands)} {attributes} : {listed(types)}"
    if is_wrapped:
        text = f"vector.mask {masks[0]} {{ {text} }} : {masks[0].type}"
        text += "".join(f" -> {each}" for each in results)
    return f.do(text, *results)


RECIPES = {transfer: 1}
