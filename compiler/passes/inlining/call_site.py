"""Whether one call can be replaced by a copy of its callee's body, and how."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.utils.exceptions import VerifyException

from odsgen.compiler.ir.affine_scopes import has_affine_operands, is_affine_scope
from odsgen.compiler.ir.calls import arguments_of, body_of, is_final, is_return
from odsgen.compiler.ir.edges import exits_of, forwarded
from odsgen.compiler.ir.motion import allocates_on_stack, captured, may_stand_in
from odsgen.compiler.ir.symbol_uses import SymbolUses
from odsgen.compiler.passes.inlining import glue, stack
from odsgen.generated import prelude
from odsgen.generator.runtime.ir.locations import called_from
from odsgen.generator.runtime.ir.symbols import table_of
from odsgen.generator.runtime.ir.walk import erase, walk
from odsgen.generator.runtime.ops import traits
from odsgen.generator.runtime.ops.structural_traits import traits_of
from odsgen.generator.runtime.rewriting.op_builder import parent_block
from odsgen.generator.runtime.rewriting.splicing import splice
from odsgen.generator.runtime.support.environment import FINDINGS, using

_BARRIERS = ("no_inline", "optimize_none", "arm_new_za", "arm_locally_streaming")
# LLVM compiles a whole function by these, so they must not change for the inlined code.
_SETTINGS = (
    *(
        "target_cpu",
        "target_features",
        "passthrough",
        "personality",
        "garbageCollector",
    ),
    *(
        "arm_streaming",
        "arm_locally_streaming",
        "denormal_fp_math",
        "denormal_fp_math_f32",
    ),
)


class Callee:
    """What each call asks of a callable with a body, worked out once."""

    def __init__(self, op: Operation) -> None:
        body = body_of(op)
        assert body is not None
        self.op, self.body, self.entry = op, body, body.blocks[0]
        self.ops = list(body.walk())
        self.returns = exits_of(body)
        self.is_straight = len(body.blocks) == len(self.returns) == 1
        self.allocations = list(filter(allocates_on_stack, self.ops))
        self.is_affine = any(map(has_affine_operands, self.ops))
        self.names_symbols = any(map(any, map(SymbolUses().names, self.ops)))
        # Those that stand directly in it, one of each kind.
        inner = {type(o): o for block in body.blocks for o in block.ops}
        self.kinds = [o for o in inner.values() if o not in self.returns]
        known = traits_of(type(op))
        self.may_inline = (
            is_final(op)
            and not _has_any(op, _BARRIERS)
            and all(map(is_return, self.returns))
            and not (known.symbol_table or known.no_terminator)
            and not (known.symbol and not known.isolated and captured(op))
        )


def _has_any(op: Operation, names: Sequence[str]) -> bool:
    return any(op.get_attr_or_prop(name) is not None for name in names)


def _settings(op: Operation | None) -> list[Attribute | None]:
    """Those of the function that the op is, or is in."""
    while op and not isinstance(op, prelude.Callable):
        op = op.parent_op()
    return [op.get_attr_or_prop(name) if op else None for name in _SETTINGS]


class CallSite:
    def __init__(self, call: Operation, callee: Callee) -> None:
        self.call, self.callee = call, callee
        self._arguments = arguments_of(call)

    def is_legal(self) -> bool:
        call = self.call
        return (
            self.callee.may_inline
            and bool(prelude.Call(call).may_inline)
            and not _has_any(call, _BARRIERS)
            and _settings(call) == _settings(self.callee.op)
            and not (traits.is_terminator(call) or call.regions)
            # In a graph region, the result might have to be replaced by itself.
            and all(value.owner is not call for value in self._arguments)
            and self._body_fits()
            and self._stack_fits()
            and all(self._types_fit(*lists) for lists in self._handed_over())
            and self._affine_operands_fit()
        )

    def _body_fits(self) -> bool:
        callee, parent = self.callee, self.call.parent_op()
        assert parent is not None
        is_graph = traits_of(type(parent)).graph_regions
        has_one_block = is_graph or any(
            map(parent.has_trait, (traits.SingleBlock, traits.NoTerminator))
        )
        return (
            (callee.is_straight or not has_one_block)
            and (is_graph or not traits_of(type(callee.op)).graph_regions)
            and all(may_stand_in(op, parent_block(self.call)) for op in callee.kinds)
            and not (
                callee.names_symbols and table_of(callee.op) != table_of(self.call)
            )
        )

    def _stack_fits(self) -> bool:
        if not (allocations := self.callee.allocations):
            return True
        frame, entry = stack.frame_of(self.call), self.callee.entry
        is_static = all(stack.is_static(op, entry) for op in allocations)
        return frame is self.call.parent or (frame is not None and is_static)

    def _affine_operands_fit(self) -> bool:
        """Below the top level of a function, only a trial copy can tell."""
        callee, call = self.callee, self.call
        if not callee.is_affine or is_affine_scope(call.parent_op()):
            return True
        pairs = zip(callee.entry.args, self._arguments, strict=True)
        values: dict[SSAValue, SSAValue] = dict(pairs)
        if not callee.is_straight or any(a.type != b.type for a, b in values.items()):
            return False
        copies = [
            op.clone(values) for op in callee.entry.ops if op not in callee.returns
        ]
        parent_block(call).insert_ops_before(copies, call)
        inner: Iterator[Any] = (each for op in copies for each in walk(op))
        try:
            with using(FINDINGS, {}):
                for op in filter(has_affine_operands, inner):
                    op.verify_local()
        except VerifyException:
            return False
        finally:
            for op in reversed(copies):
                erase(op)
        return True

    def _handed_over(self) -> Iterator[tuple[Sequence[SSAValue], Sequence[SSAValue]]]:
        yield self._arguments, self.callee.entry.args
        yield from ((forwarded(end), self.call.results) for end in self.callee.returns)

    def _types_fit(self, given: Sequence[SSAValue], to: Sequence[SSAValue]) -> bool:
        return len(given) == len(to) and all(
            old.type == new.type or glue.cast_class(self.call, old.type, new.type)
            for old, new in zip(given, to, strict=True)
        )

    def inline(self) -> list[Operation]:
        """Gives the copies of the callee's ops, among which its returns are erased."""
        call, copy = self.call, Region()
        self.callee.body.clone_into(copy)
        ops = list(copy.walk())
        for op in ops:
            op.location = called_from(op.location, call.location)
        frame = stack.frame_of(call) if self.callee.allocations else None
        if frame is not None and frame is not call.parent:
            for op in filter(allocates_on_stack, ops):
                stack.hoist(op, frame)
        call.operands = self._cast(self._arguments, self.callee.entry.arg_types, call)
        for end in exits_of(copy):
            end.operands = self._cast(forwarded(end), call.result_types, end)
        splice(call, copy, self._jump)
        return ops

    def _jump(self, block: Block, values: Sequence[SSAValue]) -> Operation:
        create = glue.branch_class(self.callee.op).create
        return create(operands=values, successors=[block], location=self.call.location)

    def _cast(
        self, values: Sequence[SSAValue], types: Sequence[Attribute], before: Operation
    ) -> list[SSAValue]:
        found = []
        for value, type in zip(values, types, strict=True):
            if value.type != type:
                op_class = glue.cast_class(self.call, value.type, type)
                assert op_class is not None
                cast = op_class.create(
                    operands=[value], result_types=[type], location=before.location
                )
                parent_block(before).insert_op_before(cast, before)
                (value,) = cast.results
            found.append(value)
        return found
