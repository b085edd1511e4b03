"""Asks an op what it would answer with other operands."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from xdsl.ir import Operation, SSAValue


@contextmanager
def substituted(op: Operation, operands: Sequence[SSAValue]) -> Iterator[None]:
    original = tuple(op.operands)
    op.operands = operands
    try:
        yield
    finally:
        op.operands = original
