"""Recipes for `scf`, `cf` and `func`. Every loop ends within a few turns."""

from contextlib import contextmanager
from dataclasses import replace
from functools import wraps

from tests.support.random_programs.function import Function
from tests.support.random_programs.memory import any_buffer
from tests.support.random_programs.values import (
    BOOL,
    INDEX,
    Type,
    declared,
    listed,
    types_of,
)

_DEEPEST = 3


def _nests(recipe):
    @wraps(recipe)
    def within_depth(f):
        return recipe(f) if f.depth <= _DEEPEST else None

    return within_depth


def _makes_blocks(recipe):
    @wraps(recipe)
    def outside_regions(f):
        return None if f.regions else recipe(f)

    return _nests(outside_regions)


def _carried(f, least=0):
    return [f.any_value() for _ in range(f.rng.choice([least, 1, 1, 2]))]


def _result_types(f):
    return [f.random_type() for _ in range(f.rng.choice([0, 1, 1, 2]))]


def _renamed(f, values):
    return [f.named(value.type) for value in values]


def _typed(values):
    return f" {listed(values)} : {types_of(values)}" if values else ""


def _arrow(types):
    return f" -> ({listed(types)})" if types else ""


def _body(f, types, *arguments):
    """Some ops in a scope of their own, and values of the types to leave it with."""
    with f.scope(*arguments):
        f.grow(f.rng.choice([1, 1, 2]))
        return [f.value(type) for type in types]


@contextmanager
def _region(f, closing="}"):
    f.regions += 1
    yield
    f.regions -= 1
    f.line(closing)


def _yielding(f, types, *arguments, closing="}"):
    with _region(f, closing):
        f.line(f"scf.yield{_typed(_body(f, types, *arguments))}")


def _initialised(arguments, values):
    return listed(f"{a} = {v}" for a, v in zip(arguments, values, strict=True))


@_nests
def for_loop(f):
    initial = _carried(f)
    carried, types = _renamed(f, initial), [value.type for value in initial]
    counter = f.named(f.rng.choice([INDEX, INDEX, Type("i32"), Type("i64")]))
    start = f.constant(counter.type, f.rng.choice([0, 0, 1, -2]))
    end = f.converted(f.position(6), counter.type.elem)
    step = f.constant(counter.type, f.rng.choice([1, 1, 2, 3]))
    text = f"scf.for {counter} = {start} to {end} step {step}"
    if initial:
        text += f" iter_args({_initialised(carried, initial)}){_arrow(types)}"
    text += "" if counter.type == INDEX else f" : {counter.type}"
    results = f.do(text + " {", *types)
    _yielding(f, types, counter, *carried)
    return results


@_nests
def conditional(f):
    types = _result_types(f)
    results = f.do(f"scf.if {f.value(BOOL)}{_arrow(types)} {{", *types)
    if types or f.chance(0.5):
        _yielding(f, types, closing="} else {")
    _yielding(f, types)
    return results


@_nests
def while_loop(f):
    initial = [f.position(4), *_carried(f)]
    before = _renamed(f, initial)
    # The two regions need not carry the same types.
    after = [f.named(type) for type in [INDEX, *_result_types(f)]]
    types = [value.type for value in after]
    signature = f"({types_of(initial)}) -> ({listed(types)})"
    text = f"scf.while ({_initialised(before, initial)}) : {signature} {{"
    results = f.do(text, *types)
    with _region(f, "} do {"):
        passed = [before[0], *_body(f, types[1:], *before[1:])]
        f.line(f"scf.condition({f.compare('sgt', before[0], 0)}){_typed(passed)}")
    f.line(f"{_label(f)}({declared(after)}):")
    with _region(f):
        again = _body(f, [value.type for value in initial[1:]], *after[1:])
        f.line(f"scf.yield{_typed([f.arith('subi', after[0], 1), *again])}")
    return results


@_nests
def index_switch(f):
    types = _result_types(f)
    arrow = f" -> {listed(types)}" if types else ""
    results = f.do(f"scf.index_switch {f.position(4)}{arrow}", *types)
    for case in f.rng.sample(range(4), f.rng.choice([0, 1, 2, 2])):
        f.line(f"case {case} {{")
        _yielding(f, types)
    f.line("default {")
    _yielding(f, types)
    return results


def _label(f):
    return f.module.fresh("^b")


def _edge(label, values):
    return f"{label}({_typed(values).strip()})" if values else label


def _start_block(f, label, types):
    arguments = [f.named(type) for type in types]
    f.line(f"{label}({declared(arguments)}):" if arguments else f"{label}:")
    return arguments


def _branch(f, edges, terminator):
    """Each edge leads to a block of its own, or straight to where they all meet."""
    join, types = _label(f), [value.type for value in _carried(f, least=1)]
    arms = {_label(f): _carried(f) for _ in range(f.rng.randint(0, edges))}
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

    return _branch(f, len(cases), terminator)


@_makes_blocks
def back_edge(f):
    loop, after = _label(f), _label(f)
    initial = [f.position(4), *_carried(f, least=1)]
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
    parameters = _renamed(f, values)
    helper.buffers = [replace(each, name=f.module.fresh("%m")) for each in buffers]
    results = _body(helper, result_types, *parameters)
    name = f.module.fresh(f"{f.module.name}_helper")
    f.module.definitions.append(helper.text(name, parameters + helper.buffers, results))
    return name


@_nests
def call(f):
    values = _carried(f, least=1)
    buffers = [any_buffer(f)] if f.chance(0.6) else []
    choices = [value.type for value in values] + [Type(b.elem) for b in buffers]
    types = f.rng.choices(choices, k=f.rng.choice([0, 1, 1, 2, 3]))
    arguments = values + buffers
    signature = f"({types_of(arguments)}) -> ({listed(types)})"
    if f.chance(0.6):
        name = _helper(f, values, buffers, types)
        return f.do(f"func.call @{name}({listed(arguments)}) : {signature}", *types)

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
    while_loop: 1,
    index_switch: 1,
    branch: 2,
    switch: 1,
    back_edge: 1,
    call: 3,
}
