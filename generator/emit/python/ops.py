"""Prepares ops for their templates, and finds what those of one module can share.

Imported intrinsics come in their thousands, and many differ in name alone. So ops with a
raw op share equal signatures, specs and tables. Any other op is written whole.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from odsgen.generator.emit.python.names import Names
from odsgen.generator.emit.python.signatures import Signature, op_signature
from odsgen.generator.emit.python.templates import render
from odsgen.generator.model.definitions import Op, Table
from odsgen.generator.model.python import Python

_FEWEST_SHARED_ROWS = 4
_ARITIES = {0: "Nullary", 1: "Unary", 2: "Binary", 3: "Ternary"}


class OpClass(NamedTuple):
    op: Op
    signature: Signature | None
    """None where an earlier op has brought `base`."""
    base: str | None
    """The class that holds the signature, for the op and its raw ops alike."""
    spec: str
    same_spec_as: str | None


def spec_code(python: Python, op: Op, shared: Mapping[Table, str] | None = None) -> str:
    return render("spec", py=python, op=op, shared_tables=shared or {})


def shared_tables(ops: Sequence[Op]) -> dict[Table, str]:
    """The long tables of several ops, each with the name of the function that makes it."""
    tabled = [(op.table, op) for op in ops if op.table and _has_raw_op(op)]
    uses, first = Counter(table for table, _ in tabled), dict(reversed(tabled))
    return {
        table: f"_table_{first[table].builder}"
        for table, count in uses.items()
        if count > 1 and len(table.rows) >= _FEWEST_SHARED_ROWS
    }


def op_classes(
    names: Names, ops: Sequence[Op], tables: Mapping[Table, str]
) -> Iterator[OpClass]:
    bases: dict[Signature, str] = {}
    stems: Counter[str] = Counter()
    specs: dict[str, str] = {}
    for op in ops:
        for table in filter(None, (op.table, op.llvm_table)):
            names.use_dialects_in(str(table.rows))
        signature, spec = op_signature(names, op), spec_code(names, op, tables)
        if not _has_raw_op(op):
            yield OpClass(op, signature, None, spec, None)
            continue
        if is_new := signature not in bases:
            stems[stem := _base_stem(op)] += 1
            bases[signature] = (
                f"_{stem}Signature{stems[stem] if stems[stem] > 1 else ''}"
            )
        base, earlier = bases[signature], specs.get(spec)
        specs.setdefault(spec, op.ref.name)
        yield OpClass(op, signature if is_new else None, base, spec, earlier)


def _base_stem(op: Op) -> str:
    """It tells the shape, since ops that have nothing else in common share the class."""
    arity = _ARITIES.get(len(op.operands), f"Arity{len(op.operands)}")
    return "Void" * (not op.results) + arity + "Immediate" * bool(op.attributes)


def _has_raw_op(op: Op) -> bool:
    return any(intrinsic.raw for intrinsic in op.intrinsics)
