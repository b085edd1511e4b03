"""Recipes for `scf`, `cf` and `func`. Every loop ends within a few turns."""

from dataclasses import replace
from functools import wraps

from tests.support.random_programs.arithmetic import combined
from tests.support.random_programs.function import Function
from tests.support.random_programs.memory import any_buffer
from tests.support.random_programs.values import (
    BOOL,
    INDEX,
    Tensor,
    Type,
    declared,
    listed,
    typed,
    types_of,
)

_DEEPEST = 3


def nests(recipe):
    @wraps(recipe)
    def within_depth(f):
        return recipe(f) if f.depth <= _DEEPEST else None

    return within_depth


def _makes_blocks(recipe):
    @wraps(recipe)
    def outside_regions(f):
        return None if f.regions else recipe(f)

    return nests(outside_regions)


def passed_values(f, least=0, tensors=True):
    rate = f.module.tensor_rate * tensors
    count = f.rng.choice([least, 1, 1, 2])
    return [f.any_tensor() if f.chance(rate) else f.any_value() for _ in range(count)]


def passed_types(f):
    return [
        f.any_tensor().type if f.chance(f.module.tensor_rate) else f.random_type()
        for _ in range(f.rng.choice([0, 1, 1, 2]))
    ]


def renamed(f, values):
    return [f.named(value.type) for value in values]


def _typed(values):
    return f" {typed(values)}" if values else ""


def arrow(types):
    return f" -> ({listed(types)})" if types else ""


def _body(f, types, *arguments):
    """Some ops in a scope of their own, and values of the types to leave it with."""
    with f.scope(*arguments):
        f.grow(f.rng.choice([1, 1, 1, 1, 2]))
        return [f.value(type) for type in types]


def yielding(f, types, *arguments, closing="}", dialect="scf"):
    with f.region(closing=closing):
        f.line(f"{dialect}.yield{_typed(_body(f, types, *arguments))}")


def initialised(arguments, values):
    return listed(f"{a} = {v}" for a, v in zip(arguments, values, strict=True))


@nests
def for_loop(f):
    initial = passed_values(f)
    carried, types = renamed(f, initial), [value.type for value in initial]
    counter = f.named(f.rng.choice([INDEX, INDEX, Type("i32"), Type("i64")]))
    start = f.constant(counter.type, f.rng.choice([0, 0, 1, -2]))
    end = f.converted(f.position(6), counter.type.elem)
    step = f.constant(counter.type, f.rng.choice([1, 1, 2, 3]))
    text = f"scf.for {counter} = {start} to {end} step {step}"
    if initial:
        text += f" iter_args({initialised(carried, initial)}){arrow(types)}"
    text += "" if counter.type == INDEX else f" : {counter.type}"
    results = f.do(text + " {", *types)
    yielding(f, types, counter, *carried)
    return results


@nests
def conditional(f):
    types = passed_types(f)
    results = f.do(f"scf.if {f.value(BOOL)}{arrow(types)} {{", *types)
    if types or f.chance(0.5):
        yielding(f, types, closing="} else {")
    yielding(f, types)
    return results


@nests
def while_loop(f):
    initial = [f.position(4), *passed_values(f)]
    before = renamed(f, initial)
    # The two regions need not carry the same types.
    after = [f.named(type) for type in [INDEX, *passed_types(f)]]
    types = [value.type for value in after]
    signature = f"({types_of(initial)}) -> ({listed(types)})"
    text = f"scf.while ({initialised(before, initial)}) : {signature} {{"
    results = f.do(text, *types)
    with f.region(closing="} do {"):
        passed = [before[0], *_body(f, types[1:], *before[1:])]
        f.line(f"scf.condition({f.compare('sgt', before[0], 0)}){_typed(passed)}")
    with f.region(*after):
        again = _body(f, [value.type for value in initial[1:]], *after[1:])
        f.line(f"scf.yield{_typed([f.arith('subi', after[0], 1), *again])}")
    return results


@nests
def index_switch(f):
    types = passed_types(f)
    arrow = f" -> {listed(types)}" if types else ""
    results = f.do(f"scf.index_switch {f.position(4)}{arrow}", *types)
    for case in f.rng.sample(range(4), f.rng.choice([0, 1, 2, 2])):
        f.line(f"case {case} {{")
        yielding(f, types)
    f.line("default {")
    yielding(f, types)
    return results


def parallel_loop(f):
    """Each turn writes an element of its own, and adds to an integer."""
    if not f.is_public:
        return None
    buffer = f.argument(f.module.stored, f.random_sizes(f.rng.choice([1, 2])))
    outer, total = f.value(Type(buffer.elem)), f.value(Type(f.module.elements[0]))
    at = [f.named(INDEX) for _ in buffer.sizes]
    starts, steps = ([f.rng.choice([n, n, n + 1]) for _ in at] for n in (0, 1))
    starts, ends, steps = (
        listed(map(f.hidden, n)) for n in (starts, buffer.sizes, steps)
    )
    head = f"({listed(at)}) = ({starts}) to ({ends}) step ({steps})"
    is_reducing = f.chance(0.6)
    if is_reducing:
        results = f.do(
            f"scf.parallel {head} init ({total}) -> {total.type} {{", total.type
        )
    else:
        results = f.do(f"scf.forall {head} {{")
    with f.region():
        element = combined(f, buffer.elem, outer, *at)
        f.do(f"memref.store {element}, {buffer}[{listed(at)}] : {buffer.type}")
        if is_reducing:
            f.line(f"scf.reduce({typed([combined(f, total.type.elem, *at)])}) {{")
            with f.region(*(pair := renamed(f, [total, total]))):
                name = f.rng.choice(["addi", "muli", "xori", "maxsi"])
                f.line(f"scf.reduce.return {typed([f.arith(name, *pair)])}")
    return results


def _label(f):
    return f.module.fresh("^b")


def _edge(label, values):
    return f"{label}({_typed(values).strip()})" if values else label


def _start_block(f, label, types):
    arguments = [f.named(type) for type in types]
    f.line(f"{label}({declared(arguments)}):" if arguments else f"{label}:")
    return arguments


def _branch(f, edges, terminator, tensors=True):
    """Each edge leads to a block of its own, or straight to where they all meet."""
    join, types = _label(f), [value.type for value in passed_values(f, 1, tensors)]
    # Stock MLIR mistypes tensors on two edges to one block.
    count = f.rng.randint(any(isinstance(type, Tensor) for type in types), edges)
    arms = {_label(f): passed_values(f, 0, tensors) for _ in range(count)}
    targets = [_edge(label, values) for label, values in arms.items()]
    while len(targets) < edges:
        targets.append(_edge(join, [f.value(type) for type in types]))
    f.rng.shuffle(targets)
    f.do(terminator(targets))
    for label, values in arms.items():
        arguments = _start_block(f, label, [value.type for value in values])
        f.do(f"cf.br {_edge(join, _body(f, types, *arguments))}")
    return _start_block(f, join, types)


@_makes_blocks
def branch(f):
    condition = f.value(BOOL)
    return _branch(f, 2, lambda targets: f"cf.cond_br {condition}, {listed(targets)}")


@_makes_blocks
def switch(f):
    flag = f.arith("remsi", f.value(Type(f.rng.choice(["i8", "i32", "i64"]))), 3)
    cases = ["default", *f.rng.sample(range(-2, 3), f.rng.choice([0, 1, 2, 2]))]

    def terminator(targets):
        edges = listed(f"{c}: {t}" for c, t in zip(cases, targets, strict=True))
        return f"cf.switch {flag} : {flag.type}, [{edges}]"

    # Stock MLIR does not bufferize a switch.
    return _branch(f, len(cases), terminator, tensors=False)


@_makes_blocks
def back_edge(f):
    loop, after = _label(f), _label(f)
    initial = [f.position(4), *passed_values(f, least=1)]
    types = [value.type for value in initial]
    f.do(f"cf.br {_edge(loop, initial)}")
    counter, *carried = _start_block(f, loop, types)
    made = _body(f, types[1:], *carried)
    again = _edge(loop, [f.arith("subi", counter, 1), *made])
    f.do(f"cf.cond_br {f.compare('sgt', counter, 0)}, {again}, {_edge(after, made)}")
    return _start_block(f, after, types[1:])


def _helper(f, values, buffers, result_types):
    helper = Function(f.module, is_public=False)
    helper.depth = f.depth
    parameters = renamed(f, values)
    helper.buffers = [replace(each, name=f.module.fresh("%m")) for each in buffers]
    results = _body(helper, result_types, *parameters)
    name = f.module.fresh(f"{f.module.name}_helper")
    f.module.definitions.append(helper.text(name, parameters + helper.buffers, results))
    return name


@nests
def call(f):
    is_direct = f.chance(0.75)
    # Stock MLIR does not bufferize an indirect call.
    values = passed_values(f, least=1, tensors=is_direct)
    # Constants give `sccp` something to pass into the callee.
    values += [f.random_constant(f.random_type())] * f.chance(0.4)
    buffers = [any_buffer(f)] if f.chance(0.4) else []
    choices = [value.type for value in values] + [Type(b.elem) for b in buffers]
    types = f.rng.choices(choices, k=f.rng.choice([0, 1, 1, 2, 3]))
    arguments = values + buffers
    signature = f"({types_of(arguments)}) -> ({listed(types)})"
    if is_direct:
        name, results = _helper(f, values, buffers, types), []
        # With no call, the function is dead; with two, its arguments may differ.
        for _ in range(f.rng.choice([0, 1, 1, 1, 1, 1, 2, 2])):
            if results:
                arguments[0] = f.value(arguments[0].type)
            text = f"func.call @{name}({listed(arguments)}) : {signature}"
            results += f.do(text, *types)
        return results

    def address():
        name = _helper(f, values, buffers, types)
        return f.op(f"func.constant @{name} : {signature}", signature)

    callee = address()
    if f.chance(0.5):
        text = f"arith.select {f.value(BOOL)}, {callee}, {address()} : {signature}"
        callee = f.op(text, signature)
    text = f"func.call_indirect {callee}({listed(arguments)}) : {signature}"
    return f.do(text, *types)


RECIPES = {
    for_loop: 3,
    conditional: 2,
    parallel_loop: 1,
    while_loop: 1,
    index_switch: 1,
    branch: 2,
    switch: 1,
    back_edge: 1,
    call: 3,
}
