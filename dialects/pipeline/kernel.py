"""`compile`, and the functions that it gives to Python."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property
from types import ModuleType
from typing import TYPE_CHECKING, Any

from xdsl.ir import Operation

from odsgen.dialects.pipeline import backend
from odsgen.dialects.pipeline.context import Context
from odsgen.dialects.pipeline.execution import Library, UndefinedSymbol
from odsgen.dialects.pipeline.ir.parser import parse_module
from odsgen.dialects.pipeline.ir.printer import print_module
from odsgen.dialects.pipeline.program import Program, defined_functions
from odsgen.dialects.pipeline.setup import Setup, TypeRules
from odsgen.dialects.pipeline.target import Target
from odsgen.generator.runtime.diagnostics import did_you_mean, error
from odsgen.generator.runtime.dialect import IMPORTED, Dialect
from odsgen.generator.runtime.files import text_source
from odsgen.generator.runtime.locations import place_of
from odsgen.generator.runtime.walk import walk

if TYPE_CHECKING:
    from odsgen.generator.runtime.type_converter import MemRefPassing, ResultPassing


class Kernel:
    """A compiled module. Each public function is `kernel.name`, and `kernel["any name"]`."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._functions: dict[str, Callable[..., Any]] = {}

    @cached_property
    def llvm_ir(self) -> str:
        return self._program.llvm_ir()

    @cached_property
    def assembly(self) -> str:
        return self._program.assembly()

    @cached_property
    def object_code(self) -> bytes:
        return self._program.object_code()

    @cached_property
    def _library(self) -> Library:
        machine, host = self._program.machine, backend.host_machine()
        if machine.architecture != host.architecture:
            raise error(
                f"code for {machine.architecture} cannot be called on {host.architecture};"
                " `odsgen run` runs it under qemu"
            )
        if missing := backend.missing_on_host(machine):
            raise error(
                f"this code cannot be called here: the CPU lacks {', '.join(missing)}"
            )
        return Library(self._program.object_code(with_entries=True))

    def __getitem__(self, name: str) -> Callable[..., Any]:
        signatures = self._program.signatures
        if name not in signatures:
            raise KeyError(
                f"there is no public function `{name}`{did_you_mean(name, signatures)}"
            )
        if name not in self._functions:
            try:
                self._functions[name] = self._library.function(signatures[name])
            except UndefinedSymbol as fault:
                raise UndefinedSymbol(
                    fault.symbol, fault.searched, signatures[name].place
                ) from None
        return self._functions[name]

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("__") or name == "_program":
            raise AttributeError(name)
        try:
            function = vars(self)[name] = self[name]
        except KeyError as fault:
            raise AttributeError(fault.args[0]) from None
        return function

    def __dir__(self) -> list[str]:
        return ["assembly", "llvm_ir", "object_code", *self._program.signatures]


def compile(
    module: Operation | str,
    target: Target | None = None,
    *,
    level: int = 2,
    dialects: Iterable[Dialect | ModuleType] | None = None,
    memrefs: MemRefPassing | None = None,
    results: ResultPassing | None = None,
    type_rules: TypeRules = (),
) -> Kernel:
    """Compiles a module or its text, by default for the host. The module is not changed.

    `dialects` are by default all that were imported or loaded. `memrefs` and `results`
    say how those cross a function's boundary. Raises `Error` on a fault in the input.
    """
    if level not in range(4):
        raise ValueError(f"the optimisation level is 0, 1, 2 or 3, not {level!r}")
    given: Iterable[Any] = IMPORTED.values() if dialects is None else dialects
    context = Context(getattr(dialect, "DIALECT", dialect) for dialect in given)
    own = _own_copy(module, context)
    target = (target or Target("host")).for_module(own)
    setup = Setup(target, context, memrefs, results, type_rules)
    public = [
        name
        for name, function in defined_functions(own).items()
        if function.properties.get("sym_visibility") is None
        or function.sym_visibility != "private"
    ]
    return Kernel(Program(own, setup, level, public))


def _own_copy(module: Operation | str, context: Context) -> Operation:
    """Through text, so that ops of xDSL's classes become ours of the same names."""
    if isinstance(module, str):
        return parse_module(text_source("<text>", module), context)
    if not isinstance(module, Operation):
        raise TypeError(f"expected a module or its text, not {type(module).__name__}")
    copy = parse_module(
        text_source("<module>", print_module(module, generic=True)), context
    )
    theirs, ours = walk(module), walk(copy)
    for original, copied in zip(reversed(theirs), reversed(ours), strict=False):
        if place_of(original):
            copied.location = original.location
    return copy
