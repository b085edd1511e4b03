"""Compiles every overload of an op with only the features that it requires."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.utils.exceptions import VerifyException

from odsgen.compiler.backend import codegen
from odsgen.compiler.backend.failures import BackendFailure
from odsgen.compiler.backend.llvm_ir.instructions import is_immediate, op_alone
from odsgen.compiler.backend.machine import Machine
from odsgen.compiler.backend.probes.instances import instances
from odsgen.compiler.ir.context import Context
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.compiler.target import Target
from odsgen.compiler.target.architectures import architecture_of
from odsgen.compiler.target.target import NOTHING
from odsgen.generator.runtime.expressions.functions import join
from odsgen.generator.runtime.expressions.scope import applies
from odsgen.generator.runtime.ops.requirements import ABSENT, Needs, describe
from odsgen.generator.runtime.ops.traits import Terminator
from odsgen.generator.runtime.rewriting.conversion import Conversion, ConversionRewriter
from odsgen.generator.runtime.rewriting.rules import Retype, attempt
from odsgen.generator.runtime.support.diagnostics import Error
from odsgen.generator.runtime.targets.triples import back_end_of, back_ends

# An op that requires nothing claims to compile anywhere. Two architectures test that.
_ANYWHERE = (("x86",), ("aarch64",))


class Failure(NamedTuple):
    op_class: Any
    clause: int
    """Among the op's `selects` clauses, or else its `intrinsic` or `llvm` clauses."""
    is_of_selects: bool
    message: str
    others: int = 0


class Witness(NamedTuple):
    """An overload that compiled with one alternative of what it requires."""

    op_class: Any
    needs: Needs
    choice: tuple[str, ...]
    ir: str
    assembly: str


class Outcome(NamedTuple):
    compiled: int
    failures: list[Failure]
    untried: list[Any]
    witnesses: list[Witness]
    """One for each op and each alternative that some overload of it has."""


class _Trial(NamedTuple):
    op_class: Any
    clause: int
    what: str
    ir: str
    selects: dict[int, str]
    needs: Needs
    choice: tuple[str, ...]


@cache
def target_with(features: tuple[str, ...]) -> Target:
    back_end = back_ends()[features[0].partition(".")[0]]
    words = [f.partition(".")[2] for f in features if "." in f]
    special = (back_end.probe_triples[w] for w in words if w in back_end.probe_triples)
    triple = next(special, back_end.probe_triple)
    switches = [f"+{word}" for word in words if not word.startswith(ABSENT)]
    config = {"triple": triple}
    if back_end.gpu_names:
        config["cpu"] = _plainest_gpu(triple, words)
    else:
        switches += [f"-{word[1:]}" for word in words if word.startswith(ABSENT)]
    return Target(NOTHING, config=config, features=switches)


def _plainest_gpu(triple: str, words: Sequence[str]) -> str:
    """A GPU's features cannot be chosen freely, so this is the nearest to having no others."""
    architecture = architecture_of(triple)
    wanted = {
        architecture.feature(word.removeprefix(ABSENT)): not word.startswith(ABSENT)
        for word in words
        if not word.startswith("ptx")
    }

    def distance(cpu: str) -> tuple[int, int, str]:
        owned = architecture.cpu_features(cpu)
        return sum((f in owned) != on for f, on in wanted.items()), len(owned), cpu

    is_gpu = re.compile(back_end_of(triple).gpu_names).fullmatch
    return min(filter(is_gpu, architecture.cpus), key=distance)


def prove(op_classes: Sequence[Any], context: Context) -> Outcome:
    environment = cache(
        lambda features: PassEnvironment(target_with(features), context)
    )
    trials: dict[Any, list[_Trial]] = {}
    untriable = []
    for op_class in op_classes:
        for op in instances(op_class):
            try:
                for features in alternatives(op):
                    for trial in _trials(op, environment(features), features):
                        trials.setdefault(target_with(features)._machine, []).append(
                            trial
                        )
            except Error as fault:
                cause = fault.diagnostics[0].message
                untriable.append(Failure(op_class, 0, False, cause))
            except VerifyException as fault:
                untriable.append(Failure(op_class, 0, False, str(fault)))
    failures: dict[tuple[Any, int, bool], Failure] = {}
    compiled = list(_compiled(trials))
    for failure in (*untriable, *_failures(compiled)):
        first = failures.setdefault(failure[:3], failure)
        if first is not failure:
            failures[failure[:3]] = first._replace(others=first.others + 1)
    everything = [trial for trial, _ in compiled]
    tried = {trial.op_class for trial in everything}
    untried = [op_class for op_class in op_classes if op_class not in tried]
    order = {op_class: at for at, op_class in enumerate(op_classes)}
    found = sorted(failures.values(), key=lambda failure: order[failure.op_class])
    witnesses = {
        (t.op_class, t.choice): Witness(t.op_class, t.needs, t.choice, t.ir, assembly)
        for t, assembly in reversed(compiled)
        if isinstance(assembly, str)
    }
    count = len({(t.op_class, t.clause, t.ir) for t in everything})
    return Outcome(count, found, untried, list(witnesses.values()))


def alternatives(op: Any) -> Iterator[tuple[str, ...]]:
    """The sets of features to try it with, each of one architecture."""
    needs = op._definition.needs(op)
    for features in _ANYWHERE if () in needs else needs:
        if len({feature.partition(".")[0] for feature in features}) == 1:
            yield features


def _compiled(
    trials: dict[Machine, list[_Trial]],
) -> Iterator[tuple[_Trial, str | BackendFailure]]:
    for machine, group in trials.items():
        outcomes = codegen.probe([trial.ir for trial in group], machine)
        for trial, outcome in zip(group, outcomes, strict=True):
            if isinstance(outcome, str) or not outcome.lacks_a_symbol:
                yield trial, outcome


def _failures(
    compiled: Sequence[tuple[_Trial, str | BackendFailure]],
) -> Iterator[Failure]:
    # Where an op requires nothing, its instruction need be that of one architecture only.
    found_somewhere: dict[tuple[Any, int, str], Failure | None] = {}
    for trial, outcome in compiled:
        if isinstance(outcome, BackendFailure):
            message = f"LLVM cannot compile {trial.what}: {outcome.message}"
            yield Failure(trial.op_class, trial.clause, False, message)
            continue
        for at, wanted in trial.selects.items():
            failure = _missing(trial, at, wanted, outcome)
            key = trial.op_class, at, trial.what.rpartition(" with ")[0]
            if () in trial.needs:
                found_somewhere[key] = found_somewhere.get(key, failure) and failure
            elif failure:
                yield failure
    yield from filter(None, found_somewhere.values())


def _missing(trial: _Trial, at: int, wanted: str, assembly: str) -> Failure | None:
    mnemonics = re.findall(r"^\s+(?:@%p\d+\s+)?([a-z][\w.:]*)", assembly, re.MULTILINE)
    lines = "\n".join(" ".join(line.split()) for line in assembly.split("\n"))
    back_end = back_ends()[trial.choice[0].partition(".")[0]]
    prefix, suffix = back_end.mnemonic_prefix, back_end.mnemonic_suffix
    if re.search(rf"^{prefix}{re.escape(wanted)}{suffix}(?!\w)", lines, re.MULTILINE):
        return None
    got = ", ".join(dict.fromkeys(mnemonics))
    message = f"LLVM does not select `{wanted}` for {trial.what}; it gives {got}"
    return Failure(trial.op_class, at, True, message)


def _trials(
    op: Any, env: PassEnvironment, features: tuple[str, ...]
) -> Iterator[_Trial]:
    converter, spec = env.converter, op._definition.spec
    needs = op._definition.needs(op)
    if any(map(is_immediate, op.results)) or op._definition.has(Terminator):
        return
    if not op.parent:
        ModuleOp([op])
    types = f"({join(op.operand_types)}) -> ({join(op.result_types)})"
    immediates = "".join(f", {name} = {value}" for name, value in op.properties.items())
    what = f"{op.name} on {types}{immediates} with only {describe((features,))}"
    with converter.in_force():
        selects = {
            at: str(text)
            for at, (text, when) in enumerate(spec.selects)
            if applies(op, when)
        }
        found = list(_raw_ops(op, env))
    for clause, raw in found:
        if ir := op_alone(raw, converter):
            yield _Trial(type(op), clause, what, ir, selects, needs, features)


def _raw_ops(op: Any, env: PassEnvironment) -> Iterator[tuple[int, Operation]]:
    """What each clause whose guard holds turns the op into."""
    spec = op._definition.spec
    ways = [
        way
        for way in spec.lowerings
        if isinstance(way, Retype)
        and (way.find_class() is type(op) or getattr(way.find_class(), "_native", None))
    ]
    types = (*op.operand_types, *op.result_types)
    if not ways and all(env.converter.convert(type) == type for type in types):
        guards = [clause.when for clause in spec.intrinsics or spec.instructions]
        chosen = (at for at, when in enumerate(guards) if applies(op, when))
        yield from ((at, op) for at in islice(chosen, 1))
    conversion = Conversion(env.converter, bool, lambda op: (), None, {})
    for at, way in enumerate(ways):
        rewriter = ConversionRewriter(op, conversion)
        if attempt(way, rewriter) is not None:
            made = (new for new in rewriter.created if hasattr(new, "_definition"))
            yield at, next(made)
