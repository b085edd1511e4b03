"""One module on its way from verified IR to machine code."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from xdsl.ir import Operation

from odsgen.compiler.backend import codegen
from odsgen.compiler.backend.failures import BackendFailure
from odsgen.compiler.backend.library_names import refuse_taken_names
from odsgen.compiler.backend.llvm_ir.preamble import (
    refuse_startup_code,
    write_preamble,
)
from odsgen.compiler.backend.llvm_ir.writer import top_level_ops, write_item
from odsgen.compiler.backend.machine import Machine
from odsgen.compiler.ir.printing.printer import print_module
from odsgen.compiler.lowering import stages
from odsgen.compiler.lowering.abi import conform_to_abi
from odsgen.compiler.passes import canonicalize
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.compiler.passes.input_checks import check_input
from odsgen.compiler.passes.instrumentation import timed
from odsgen.compiler.passes.lanes.queries import simulates_lanes
from odsgen.compiler.passes.manager import Step, Work
from odsgen.compiler.passes.needed_passes import needed_passes
from odsgen.compiler.passes.pipelines import lower_dialects
from odsgen.generated import func, llvm
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.support.diagnostics import did_you_mean, error
from odsgen.generator.runtime.support.environment import SYMBOLS, using

if TYPE_CHECKING:
    from odsgen.compiler.execution import Signature

_T = TypeVar("_T")


def defined_functions(module: Operation) -> dict[str, Any]:
    return {
        op.sym_name: op  # type: ignore[attr-defined]
        for op in top_level_ops(module)
        if op.name in (func.FuncOp.name, llvm.FuncOp.name)
        and op.regions[0].first_block
        and getattr(op, "linkage", None) is not llvm.Linkage.available_externally
    }


class Program:
    def __init__(
        self,
        module: Operation,
        env: PassEnvironment,
        level: int = 2,
        entries: Collection[str] = (),
        as_written: bool = False,
    ) -> None:
        """Lowers the module in place. `entries` name the functions to be called from outside.

        With `as_written`, no op is folded, and none is selected in the place of others.
        """
        if env.target._machine is None:
            hint = "; choose a device with --device" * any(env.target.devices())
            raise error(
                f"the target {env.target.name} has no `triple` to compile for{hint}"
            )
        self.machine: Machine = env.target._machine
        self.level = level
        self.signatures: dict[str, Signature] = {}
        self._module = module
        self._env = env
        self._skipped = ("canonicalize", "select") if as_written else ()
        check_input(module, env)
        # This refuses an inner module, which `mlir-translate` would leave out in silence.
        list(top_level_ops(module))
        self._run("canonicalize", canonicalize.canonicalize)
        if next(needed_passes(module, env), None):
            # The target may have an instruction for an op that is about to be taken apart.
            self._run("select", canonicalize.select)
            lower_dialects(module, env)
            self._run("canonicalize", canonicalize.canonicalize)
        self._run("select", canonicalize.select)
        self._in_lockstep: set[str] = set()
        if simulates_lanes(env.target):
            from odsgen.compiler.passes.lanes.simulation import prepare

            self._in_lockstep = prepare(module, env, entries)
        with using(SYMBOLS, {}):
            self._entry_symbols = self._add_entries(entries) if entries else set()
        self._run("convert-to-llvm", stages.convert_to_llvm)
        self._run("reconcile-unrealized-casts", stages.reconcile_casts)
        conform_to_abi(module, env.target)

    def _run(self, name: str, work: Work) -> None:
        if name not in self._skipped:
            Step(name, work).run(self._module, self._env)

    def _add_entries(self, names: Collection[str]) -> set[str]:
        # Imported late: only a program that will be called needs NumPy.
        from odsgen.compiler import execution
        from odsgen.compiler.execution import entry_points

        functions, converter = defined_functions(self._module), self._env.converter
        added = set()
        writes: dict[Any, bool] = {}
        for name in names:
            if name not in functions:
                listed = f"; it has {', '.join(functions) or 'none'}"
                hint = did_you_mean(name, functions) or listed
                message = f"the module defines no function `{name}`{hint}"
                raise error(message, place_of(self._module))
            function = functions[name]
            signature = entry_points.signature_of(
                function, converter.index_bits, writes
            )
            self.signatures[name] = signature
            types = (*signature.arguments, *signature.results)
            if all(execution.is_passable(t) and converter.convert(t) for t in types):
                entry_points.add_entry(function, signature, converter)
                added.add(execution.entry_symbol(name))
        return added

    @cached_property
    def _items(self) -> dict[Any, str]:
        return {op: self._write(op) for op in top_level_ops(self._module)}

    def _write(self, op: Operation) -> str:
        if getattr(op, "sym_name", "") not in self._in_lockstep:
            return write_item(op, self._env.converter)
        from odsgen.compiler.passes.lanes.lockstep import write_in_lockstep

        return write_in_lockstep(op, self._env.converter, self._in_lockstep)

    def plain_ir(self) -> str:
        """As we write it, before LLVM has seen it."""
        items = self._items.items()
        refuse_taken_names(self._module, self._write, self.machine, self.level)
        return self._joined(
            text for op, text in items if op.sym_name not in self._entry_symbols
        )

    def _ir_to_run(self) -> str:
        """With the entry points, and fit to be linked with this process or a guest."""
        from odsgen.compiler.execution.symbols import as_linked

        refuse_startup_code(self._module, is_jit=True)

        return self._joined(
            text if (own := as_linked(op, self.machine)) is op else self._write(own)
            for op, text in self._items.items()
        )

    def _joined(self, items: Iterable[str]) -> str:
        triple = f'target triple = "{self.machine.triple}"\n'
        preamble = write_preamble(self._module, self._env.converter)
        return "\n".join([triple + preamble, *items])

    def guarded(self, work: Callable[[], _T]) -> _T:
        """Reports a failure of LLVM's at the op that causes it."""
        try:
            return work()
        except BackendFailure as failure:
            from odsgen.compiler.backend.failing_op import blame

            converter = self._env.converter
            raise blame(failure, self._module, converter, self.machine) from None

    def _through(self, stage: Callable[[str, Machine, int], _T], ir: str) -> _T:
        with timed("LLVM"):
            return self.guarded(lambda: stage(ir, self.machine, self.level))

    def run(
        self,
        name: str,
        arguments: Sequence[Any],
        vscale: int | None = None,
        libraries: Sequence[str] = (),
    ) -> Any:
        """Calls an entry once, apart from this process."""
        from odsgen.compiler.execution import run

        ir, signature = self._ir_to_run(), self.signatures[name]
        return self.guarded(
            lambda: run(
                ir,
                self._env.target,
                self.level,
                signature,
                arguments,
                vscale,
                libraries,
            )
        )

    def mlir(self, locations: bool = False) -> str:
        """As stock `mlir-translate` reads it."""
        if self._in_lockstep:
            raise error(
                "simulated lanes have no form in the llvm dialect; use `--emit llvm`, or for"
                " real hardware give the output of `odsgen opt` to stock `mlir-opt`",
                place_of(self._module),
            )
        refuse_taken_names(self._module, self._write, self.machine, self.level)
        stages.prepare_for_stock(self._module, self._env)
        return print_module(self._module, locations=locations)

    def llvm_ir(self) -> str:
        return self._through(codegen.optimized_ir, self.plain_ir())

    def assembly(self) -> str:
        refuse_startup_code(self._module)
        return self._through(codegen.assembly, self.plain_ir())

    def object_code(self) -> bytes:
        refuse_startup_code(self._module)
        return self._through(codegen.object_code, self.plain_ir())

    def code_to_run(self) -> bytes:
        refuse_startup_code(self._module)
        return self._through(codegen.object_code, self._ir_to_run())
