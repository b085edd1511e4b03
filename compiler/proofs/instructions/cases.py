"""An op at each of its overloads and at some immediates, with its meaning expanded."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice, product
from random import Random
from typing import Any, NamedTuple

from xdsl.dialects.builtin import i1
from xdsl.ir import Attribute, Block, Operation

from odsgen.compiler.backend.probes import instances
from odsgen.compiler.proofs.instructions.inputs import is_supported
from odsgen.generated import arith, func, ub, vector
from odsgen.generator.runtime.expressions.functions import join
from odsgen.generator.runtime.expressions.scope import Parts, Scope
from odsgen.generator.runtime.fields import kinds
from odsgen.generator.runtime.fields.declarations import Attr
from odsgen.generator.runtime.ops.definition import ParentDialect, meanings_of
from odsgen.generator.runtime.ops.traits import Pure
from odsgen.generator.runtime.rewriting.rewriter import Rewriter
from odsgen.generator.runtime.rewriting.rules import attempt
from odsgen.generator.runtime.semantics.terms import NoMeaning
from odsgen.generator.runtime.types import type_functions as types
from odsgen.generator.runtime.types.type_parser import parse_literal
from odsgen.generator.runtime.types.type_sets import Int, Vector

# These stand for an open set. Some have a number of lanes that 3, 5 or 7 divides.
_SAMPLES = [
    parse_literal(f"vector<{name}>" if "x" in name else name, lambda name: iter(()))
    for name in [
        "i8",
        "i16",
        "i32",
        "i64",
        "f32",
        "f64",
        "4xi1",
        "16xi8",
        "4xi16",
        "8xi16",
        "4xi32",
        "2xi64",
        "4xi64",
        "4xf32",
        "8xf32",
        "2xf64",
        "4xf64",
        "12xi16",
        "35xi8",
    ]
]
_FROM_OPEN_SETS = 4
_NUMBERS = (-1, 0, 1, 2, 3, 4, 7, 8, 15, 16, 31, 32, 63, 64)
_MOST_LISTED = 1024
_MOST_SCALABLE = 8
_SIGNED_DIVISIONS = (
    arith.DivsiOp,
    arith.RemsiOp,
    arith.FloordivsiOp,
    arith.CeildivsiOp,
)
_DIVISIONS = (*_SIGNED_DIVISIONS, arith.DivuiOp, arith.RemuiOp, arith.CeildivuiOp)


Row = dict[str, Any]


class Case(NamedTuple):
    """Each block takes the operands, and returns the results."""

    op: Any
    instruction: Block
    meaning: Block
    """It also takes an `i1`, which chooses what stands for `ub.poison`. If the op is not
    `Pure`, it also returns whether the behaviour is undefined."""
    has_poison: bool

    @property
    def may_be_undefined(self) -> bool:
        return not self.op.has_trait(Pure)


def cases_of(
    op_class: Any, dialects: Sequence[ParentDialect], spread: int, seed: int
) -> Iterator[Case]:
    """Those that have a meaning. Raises NoMeaning where one cannot be built or run."""
    spec, random = op_class._definition.spec, Random(f"{seed} {op_class.name}")
    choices = list(
        product(*(instances.members(t, _SAMPLES) for t in spec.generics.values()))
    )
    random.shuffle(choices)
    overloads = spec.overloads.rows if spec.overloads else [{}]
    overloads = list(filter(_is_comparable, overloads)) or overloads
    is_sampled = len(overloads) > _MOST_SCALABLE and any(
        map(types.scalable, overloads[0].values())
    )

    def of_row(row: Row) -> list[Case]:
        ends = (lambda a, p, end=end: _immediate(a, p, end) for end in (0, -1))
        others = [lambda a, p: _immediate(a, p, random.getrandbits(32))] * 16
        if is_sampled:
            found = map(case_of, instances.of_row(op_class, row, others))
            return list(islice(filter(None, found), 1 + spread // 4))
        pickers = [*ends, *others * spread] if spec.attributes else [*ends]
        found = map(case_of, instances.of_row(op_class, row, pickers))
        return list(islice(filter(None, found), 2 + spread))

    def case_of(op: Any) -> Case | None:
        try:
            return _case(op, dialects)
        except NoMeaning:
            if not spec.generics:
                raise
            return None

    for row in _thinned(overloads, random) if is_sampled else overloads:
        rows = ({**row, **dict(zip(spec.generics, c, strict=True))} for c in choices)
        for cases in islice(filter(None, map(of_row, rows)), _FROM_OPEN_SETS):
            yield from cases


def _is_comparable(row: Row) -> bool:
    return all(is_supported(t) for t in row.values() if isinstance(t, Attribute))


def _thinned(rows: Sequence[Row], random: Random) -> Sequence[Row]:
    """One for each choice of element types. Long vectors are slow, so they are chosen seldom."""

    def rarity(row: Row) -> float:
        lanes = (types.lanes(type) for type in row.values() if type in Vector)
        return random.expovariate(1) * max(4, *lanes) ** 2

    ordered = sorted(rows, key=rarity, reverse=True)
    return list({tuple(map(types.elem, r.values())): r for r in ordered}.values())


def _immediate(attr: Attr, parts: Parts, number: int) -> Any:
    if not isinstance(attr.kind, kinds.Number) or attr.kind.type not in Int:
        return instances.end_of(attr, parts, -(number % 2))
    options: Sequence[int]
    if attr.allowed:
        options = list(islice(attr.allowed(Scope(parts)), _MOST_LISTED))
        options = [*options[:-1], instances.end_of(attr, parts, -1)]
    else:
        top = 1 << types.bits(attr.kind.type) - 1
        options = range(-top, top) if top <= 128 else [-top, *_NUMBERS, top - 1]
    return options[number % len(options)]


def _case(op: Any, dialects: Sequence[ParentDialect]) -> Case | None:
    for type in (*op.operand_types, *op.result_types):
        if not is_supported(type):
            raise NoMeaning(f"values of {type} cannot be compared")
    meaning = _alone(op)
    if not _expand(meaning.first_op, dialects):
        return None
    fill = meaning.insert_arg(i1, len(meaning.args))
    poisons = [each for each in meaning.ops if isinstance(each, ub.PoisonOp)]
    for poison in poisons:
        rewriter = Rewriter(poison)
        fills = (rewriter.constant(n, poison.result_types[0]) for n in (-1, 0))
        rewriter.replace(poison, rewriter.value(arith.SelectOp, fill, *fills))
    case = Case(op, _alone(op), meaning, bool(poisons))
    if case.may_be_undefined:
        _guard_divisions(meaning)
    return case


def _alone(op: Operation) -> Block:
    block = Block(arg_types=op.operand_types)
    copy = op.clone(dict(zip(op.operands, block.args, strict=True)))
    block.add_ops([copy, func.ReturnOp(copy.results)])
    return block


def _expand(op: Any, dialects: Sequence[ParentDialect], depth: int = 0) -> bool:
    """So also the instructions that a meaning is written with, and the ops that only mean."""
    rewriter = Rewriter(op)
    for meaning in meanings_of(op, dialects):
        if (values := attempt(meaning, rewriter)) is not None:
            rewriter.replace(op, values)
            for made in rewriter.created:
                spec = getattr(made, "_definition", op._definition).spec
                if depth < 20 and (spec.requires is not None or not spec.lowerings):
                    _expand(made, dialects, depth + 1)
            return True
    if rewriter.refusal:
        signature = f"({join(op.operand_types)}) -> ({join(op.result_types)})"
        raise NoMeaning(f"it has no meaning for {signature}: {rewriter.refusal}")
    return False


def _guard_divisions(block: Block) -> None:
    """Only they have undefined behaviour. The block returns whether one would have had it."""
    last: Any = block.last_op
    rewriter = Rewriter(last)
    value = rewriter.value
    with rewriter.at_start(block):
        undefined = rewriter.constant(0, i1)
    for op in [each for each in block.ops if isinstance(each, _DIVISIONS)]:
        with rewriter.before(op):
            is_bad = value(arith.CmpiOp, op.rhs, 0, predicate="eq")
            if isinstance(op, _SIGNED_DIVISIONS):
                least = 1 << types.bits(types.elem(op.lhs.type)) - 1
                sides = ((op.lhs, least), (op.rhs, -1))
                both = (value(arith.CmpiOp, *each, predicate="eq") for each in sides)
                is_bad = value(arith.OriOp, is_bad, value(arith.AndiOp, *both))
            op.rhs = value(arith.SelectOp, is_bad, 1, op.rhs)
            if is_bad.type in Vector:
                is_bad = value(vector.ReductionOp, is_bad, kind="or")
            undefined = value(arith.OriOp, undefined, is_bad)
    last.operands = [*last.operands, undefined]
