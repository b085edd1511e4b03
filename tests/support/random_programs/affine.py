"""Recipes for `affine`. Indices are small, often negative, and never overflow."""

from tests.support.random_programs.arithmetic import combined
from tests.support.random_programs.control import (
    arrow,
    initialised,
    nests,
    passed_types,
    passed_values,
    renamed,
    yielding,
)
from tests.support.random_programs.memory import any_buffer
from tests.support.random_programs.values import INDEX, Type, listed, typed


def _symbol(f):
    """In a region, only a constant is sure to be one."""
    if f.regions or f.chance(0.2):
        return f.constant(INDEX, f.rng.randint(-9, 9))
    f.dims.append(f.arith("subi", f.hidden(f.rng.randrange(19)), 9))
    return f.dims[-1]


def _dim(f):
    return f.rng.choice(f.dims[-3:]) if f.dims and f.chance(0.8) else _symbol(f)


def _expression(f, leaves=("d0", "d0", "s0"), depth=2):
    if not depth or f.chance(0.15):
        return f.rng.choice(leaves)
    left = _expression(f, leaves, depth - 1)
    operator = f.rng.choice(["+", "+", "-", "*", "floordiv", "ceildiv", "mod"])
    if operator in "+-" and f.chance(0.6):
        return f"({left} {operator} {_expression(f, leaves, depth - 1)})"
    return f"({left} {operator} {f.rng.randint(-3 if operator in '+*' else 1, 6)})"


def _applied(f, results, kind="map"):
    arrow = "->" if kind == "map" else ":"
    return (
        f"affine_{kind}<(d0)[s0] {arrow} ({listed(results)})>({_dim(f)})[{_symbol(f)}]"
    )


def apply(f):
    name = f.rng.choice(["apply", "apply", "min", "max"])
    count = 1 if name == "apply" else f.rng.randint(1, 3)
    results = [_expression(f, depth=3 if count == 1 else 2) for _ in range(count)]
    result = f.op(f"affine.{name} {_applied(f, results)}", INDEX)
    f.dims += [result] * (name == "apply")
    return result


def load_or_store(f):
    is_written = f.chance(0.5)
    buffer = any_buffer(f, lambda buffer: buffer.is_writable or not is_written)
    leaves = [str(_dim(f)), str(_dim(f))]
    at = listed(f"{_expression(f, leaves, 1)} mod {size}" for size in buffer.sizes)
    place, type = f"{buffer}[{at}] : {buffer.type}", Type(buffer.elem)
    if is_written:
        return f.do(f"affine.store {f.value(type)}, {place}")
    return f.op(f"affine.load {place}", type)


def _bound(f, name, limit):
    if f.chance(0.5):
        return limit
    return f"{name} {_applied(f, [_expression(f, depth=1), limit])}"


@nests
def for_loop(f):
    initial = passed_values(f, tensors=False)
    carried, types = renamed(f, initial), [value.type for value in initial]
    counter = f.named(INDEX)
    start, end = _bound(f, "max", f.rng.randint(-3, 0)), _bound(f, "min", 4)
    text = f"affine.for {counter} = {start} to {end} step {f.rng.choice([1, 1, 2, 3])}"
    if initial:
        text += f" iter_args({initialised(carried, initial)}){arrow(types)}"
    results = f.do(text + " {", *types)
    f.dims.append(counter)
    yielding(f, types, counter, *carried, dialect="affine")
    f.dims.pop()
    return results


@nests
def conditional(f):
    types = passed_types(f)
    tests = f.rng.choices([">= 0", ">= 0", ">= 0", "== 0"], k=f.rng.choice([1, 1, 2]))
    condition = _applied(f, [f"{_expression(f)} {test}" for test in tests], "set")
    results = f.do(f"affine.if {condition}{arrow(types)} {{", *types)
    if types or f.chance(0.5):
        yielding(f, types, closing="} else {", dialect="affine")
    yielding(f, types, dialect="affine")
    return results


def parallel(f):
    at = [f.named(INDEX) for _ in range(f.rng.choice([1, 2]))]
    outer = f.value(Type(f.module.elements[0]))
    starts, steps = ([f.rng.randint(n, 2) for _ in at] for n in (-2, 1))
    ends = [f.rng.choice([3, f"min(4, symbol({_symbol(f)}))"]) for _ in at]
    kind = f.rng.choice(["addi", "muli", "andi", "ori"])
    head = f"({listed(at)}) = ({listed(starts)}) to ({listed(ends)}) step ({listed(steps)})"
    result = f.op(
        f'affine.parallel {head} reduce ("{kind}") -> {outer.type} {{', outer.type
    )
    with f.region():
        f.line(f"affine.yield {typed([combined(f, outer.type.elem, outer, *at)])}")
    return result


def linearization(f):
    sizes = f.random_sizes(f.rng.choice([2, 3]))
    basis = listed(size if f.chance(0.7) else f.hidden(size) for size in sizes)
    if f.chance(0.5):
        at, flag = listed(map(f.position, sizes)), "disjoint" * f.chance(0.5)
        return f.op(f"affine.linearize_index {flag} [{at}] by ({basis}) : index", INDEX)
    linear, types = f.position(sizes[0] * sizes[1]), [INDEX] * len(sizes)
    return f.do(
        f"affine.delinearize_index {linear} into ({basis}) : {listed(types)}", *types
    )


RECIPES = {
    apply: 4,
    load_or_store: 4,
    for_loop: 3,
    conditional: 2,
    parallel: 1,
    linearization: 1,
}
