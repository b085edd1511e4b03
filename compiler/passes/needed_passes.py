"""Chooses the passes that `compile` applies by itself, by their `lowers` clauses."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from xdsl.dialects.builtin import FunctionType
from xdsl.ir import Attribute, Operation, TypeAttribute

from odsgen.compiler.ir.context import Context
from odsgen.compiler.ir.mentions import dialect_of, mentioned, within
from odsgen.compiler.lowering.legality import pass_for
from odsgen.compiler.passes.bufferization.marks import OWNED, is_tensor
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ir.walk import walk
from odsgen.generator.runtime.registry.passes import Pass
from odsgen.generator.runtime.support.diagnostics import Note, error

_MOST_TIMES = 8
_Need = tuple[Pass, Operation]


def needed_passes(
    module: Operation, env: PassEnvironment, dialect: str = ""
) -> Iterator[Pass]:
    """The caller runs each before it asks for the next. `dialect` limits the ops that count."""
    done: list[Pass] = []
    prefix = dialect and f"{dialect}."
    while True:
        ops = [op for op in walk(module) if op.name.startswith(prefix)]
        needs, tensors = _needs(ops, env), None if dialect else _on_tensors(ops, env)
        own = _users(env.context)
        if tensors:
            # The built-in passes take memrefs. A user's may take either, so it is tried first.
            needs = [
                (found, op)
                for found, op in needs
                if found in own and not (found in done and _may_wait(op))
            ] or [tensors]
        if not needs:
            return
        found, op = _first(needs, env.context)
        found = _outermost(found, env.context)
        if done.count(found) == _MOST_TIMES:
            cycle = {each.name: each for each in done[-done[::-1].index(found) - 1 :]}
            message = f"lowering does not end: it goes round {' and '.join(cycle)}"
            notes = (Note(f"{p.name} is defined here", p.place) for p in cycle.values())
            raise error(message, place_of(op), *notes)
        done.append(found)
        yield found._replace(spares=_may_wait) if tensors and found in own else found


def _on_tensors(ops: list[Operation], env: PassEnvironment) -> _Need | None:
    """Also for buffers that are still to be freed, but not for a tensor that a rule converts."""
    types = {t: op for op in reversed(ops) for t in _value_types(op)}
    found = [
        op for t, op in types.items() if is_tensor(t) and not env.converter.convert(t)
    ]
    found += (op for op in ops if OWNED in op.attributes)
    lowering = env.context.pass_lowering("tensor") if found else None
    return lowering and (lowering, found[0])


def _value_types(op: Operation) -> Iterable[Attribute]:
    if isinstance(signature := op.properties.get("function_type"), FunctionType):
        return (*signature.inputs, *signature.outputs)
    return op.result_types


def _may_wait(op: Operation) -> bool:
    """Whether bufferization may make of it an op that its pass can lower."""
    if not any(map(is_tensor, (*op.operand_types, *op.result_types))):
        return False
    from odsgen.compiler.passes.bufferization.buffers import takes_buffers

    return takes_buffers(op)


def _users(context: Context) -> list[Pass]:
    return [each for dialect in context.dialects for each in dialect.passes.values()]


def _needs(ops: list[Operation], env: PassEnvironment) -> list[_Need]:
    """Each with an op that needs it."""
    context = env.context
    by_name = {op.name: op for op in reversed(ops)}
    passes = {name: pass_for(op, context) for name, op in by_name.items()}
    if any(passes.values()):
        return [(found, op) for op in ops if (found := passes[op.name])]
    if not any(dialect.passes for dialect in context.dialects):
        return []
    types = {t: op for op in reversed(ops) for t in mentioned(op)}
    return [
        (found, op)
        for whole, op in reversed(types.items())
        for type in _own_types([whole])
        if (found := context.pass_lowering(dialect_of(type.name)))
        and not env.converter.convert(type)
    ]


def _first(needs: list[_Need], context: Context) -> _Need:
    """The users' passes come first, and one waits while another's ops have its types."""
    users = _users(context)
    held = {
        (found.name, type)
        for found, op in needs
        for type in (*op.operand_types, *op.result_types)
    }
    awaited = {
        (name, dialect_of(type.name))
        for name, whole in held
        for type in _own_types([whole])
    }

    def turn(need: _Need) -> tuple[bool, bool]:
        found = need[0]
        waits = any(name != found.name and of in found.lowers for name, of in awaited)
        return found not in users, waits

    return min(needs, key=turn)


def _outermost(found: Pass, context: Context) -> Pass:
    """A user's list that promises as much knows what must run before the pass."""
    for each in _users(context):
        keeps_promise = found.lowers and set(each.lowers) >= set(found.lowers)
        if keeps_promise and each.steps and found in each.steps():
            return _outermost(each, context)
    return found


def _own_types(attributes: Iterable[Attribute]) -> Iterator[Attribute]:
    return (
        t for t in within(attributes) if isinstance(t, TypeAttribute) and "." in t.name
    )
