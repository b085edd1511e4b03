"""Makes mistakes in the built-in rules, and counts how many `odsgen prove` refutes.

Whether a mutant differs is decided with no solver and nothing symbolic: it is applied to IR with
edge and random constants, and both sides are evaluated on edge and random inputs.

    python -m benchmarks.mutants [--sample N] [--seed N]
"""

from __future__ import annotations

import argparse
import ast
import copy
import enum
import importlib
import inspect
import sys
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from random import Random
from types import ModuleType
from typing import Any, NamedTuple

from odsgen.compiler.ir.context import Context
from odsgen.compiler.proofs import samples
from odsgen.compiler.proofs.claims import Claim, claims_of
from odsgen.compiler.proofs.paths import START, Path
from odsgen.compiler.proofs.prover import Proof, Prover, Refuted
from odsgen.compiler.proofs.stand_ins import standing_in
from odsgen.generator.runtime.ops.definition import meanings_of
from odsgen.generator.runtime.support.python_names import field_name

MODULES = (
    "arith index math arm_neon complex.complex complex.complex_to_standard llvm.llvm"
    " vector.vector vector.vector_elements vector.vector_shapes vector.vector_reductions"
)
RUNS = 400

_OPERATORS: dict[type, type] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Add,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.And: ast.Or,
    ast.Or: ast.And,
}
_FLAGS = {
    "overflowFlags": ["nsw", "nuw"],
    "fastmath": ["nnan", "nsz"],
    "fastmathFlags": ["ninf", "reassoc"],
    "isExact": [True],
    "isDisjoint": [True],
    "nonNeg": [True],
}


class Mutant(NamedTuple):
    kind: str
    text: str
    claim: Claim


def _evaluated(node: ast.expr, module: ModuleType) -> Any:
    tree = ast.fix_missing_locations(ast.Expression(node))
    return eval(compile(tree, "<mutant>", "eval"), vars(module))


def _shape(op_class: Any) -> object:
    spec = op_class._definition.spec
    return [
        [p.name for p in parts]
        for parts in (spec.operands, spec.attributes, spec.results)
    ]


@cache
def _alike(op_class: Any) -> list[Any]:
    """The ops of its dialect that can be built with the same arguments."""
    others = (c for c in op_class._definition.dialect.operations if c is not op_class)
    return [c for c in others if _shape(c) == _shape(op_class) and meanings_of(c)]


def _changes(
    node: Any, module: ModuleType, random: Random
) -> Iterator[tuple[str, ast.expr]]:
    """What may stand in the place of one expression."""

    def changed(**fields: Any) -> Any:
        found = copy.copy(node)
        vars(found).update(fields)
        return found

    match node:
        case ast.Constant(bool(value)):
            yield "constant", ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield "constant", ast.Constant(value + 1)
            yield "constant", ast.Constant(
                -value if isinstance(value, float) else value - 1
            )
        case ast.BinOp() | ast.BoolOp() if type(node.op) in _OPERATORS:
            yield "operator", changed(op=_OPERATORS[type(node.op)]())
            if isinstance(node.op, ast.And):
                for dropped in node.values:
                    rest = [each for each in node.values if each is not dropped]
                    yield "condition", changed(values=[*rest, ast.Constant(True)])
        case ast.Compare(ops=[operator]) if type(operator) in _OPERATORS:
            yield "operator", changed(ops=[_OPERATORS[type(operator)]()])
        case ast.Attribute(ast.Name("op"), "lhs" | "rhs" as name):
            yield "operand", changed(attr="lhs" if name == "rhs" else "rhs")
        case ast.Attribute(owner) if ast.unparse(owner).endswith("Predicate"):
            cases: type[enum.Enum] = _evaluated(owner, module)
            yield "operator", changed(
                attr=random.choice([c.name for c in cases if c.name != node.attr])
            )
        case ast.Call(ast.Attribute(_, "build"), [built]):
            op_class = _evaluated(built, module)
            for other in random.sample(_alike(op_class), min(2, len(_alike(op_class)))):
                vars(module)[name := f"_{other.name.replace('.', '_')}"] = other
                yield "operator", changed(args=[ast.Name(name, ast.Load())])
            for attr in op_class._definition.spec.attributes:
                kept = [k for k in node.keywords if k.arg != field_name(attr.name)]
                for flag in _FLAGS.get(attr.name, ()):
                    given = ast.keyword(field_name(attr.name), ast.Constant(flag))
                    yield "flag", changed(keywords=[*kept, given])


def _replaced(node: Any, old: ast.AST, new: ast.AST) -> Any:
    if isinstance(node, list):
        return [_replaced(each, old, new) for each in node]
    if node is old or not isinstance(node, ast.AST):
        return new if node is old else node
    return type(node)(**{k: _replaced(v, old, new) for k, v in ast.iter_fields(node)})


def mutants_of(
    module: ModuleType, context: Context, random: Random
) -> Iterator[Mutant]:
    """Each has one change, in the code that a rule's guard or replacement was compiled to."""
    formulas = {
        (node.arg, node.value.lineno): node.value
        for node in ast.walk(ast.parse(inspect.getsource(module)))
        if isinstance(node, ast.keyword) and isinstance(node.value, ast.Lambda)
    }
    for claim in claims_of(vars(module), context):
        if (
            claim.kind != "rule"
            or not claim.op_class
            or not meanings_of(claim.op_class)
        ):
            continue
        rule = claim.rule
        if rule.guard:
            yield Mutant(
                "condition", "no guard", claim._replace(rule=rule._replace(guard=None))
            )
        for part in ("guard", "replacement"):
            formula = getattr(rule, part)
            tree = formula and formulas[part, formula.__code__.co_firstlineno]
            for node in ast.walk(tree) if tree else ():
                for kind, new in _changes(node, module, random):
                    whole = _replaced(tree, node, new)
                    mutated = rule._replace(**{part: _evaluated(whole, module)})
                    yield Mutant(kind, ast.unparse(whole), claim._replace(rule=mutated))


def differs(claim: Claim, prover: Prover) -> bool:
    random = Random(0)
    with standing_in():
        proof = Proof(claim, prover)
        proof.has_fired = True
        routes = [(runner, case, START) for runner, case in proof.cases()]
        for _ in range(RUNS):
            runner, case, route = random.choice(routes)
            path = Path(route, prover.solver, partial(samples.draw, random))
            try:
                proof.replay(runner, case, path)
            except Refuted:
                return True
            routes += [(runner, case, other) for other in path.others]
    return False


def measure(sample: int | None, seed: int) -> Counter[tuple[str, bool, str]]:
    """By the kind of change, whether the mutant differs, and its verdict."""
    context, random = Context(), Random(seed)
    modules = (
        importlib.import_module(f"odsgen.generated.dialects.{m}")
        for m in MODULES.split()
    )
    mutants = [
        each for module in modules for each in mutants_of(module, context, random)
    ]
    print(f"{len(mutants)} mutants", file=sys.stderr)
    prover = Prover(context, {})
    counts: Counter[tuple[str, bool, str]] = Counter()
    for mutant in random.sample(mutants, min(sample or len(mutants), len(mutants))):
        finding = prover.prove(mutant.claim)
        is_different = differs(mutant.claim, prover)
        counts[mutant.kind, is_different, finding.verdict] += 1
        if is_different and finding.verdict != "refuted":
            print(mutant.claim.rule.place, mutant.text, *finding[:2], file=sys.stderr)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    counts = measure(options.sample, options.seed)
    print(
        "| Change | Mutants | Differ | Of those, refuted | Of those, proven | Refuted besides |"
    )
    print("|---|--:|--:|--:|--:|--:|")
    for kind in (*sorted({kind for kind, _, _ in counts}), "all"):
        own = [key[1:] for key in counts.elements() if kind in (key[0], "all")]
        verdicts = [verdict for is_different, verdict in own if is_different]
        cells = [len(own), len(verdicts), *map(verdicts.count, ("refuted", "proven"))]
        cells.append(own.count((False, "refuted")))
        print(f"| {kind} | {' | '.join(map(str, cells))} |")


if __name__ == "__main__":
    main()
