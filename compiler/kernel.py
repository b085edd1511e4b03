"""`compile`, and the functions that it gives to Python."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from threading import Lock
from typing import TYPE_CHECKING, Any

from xdsl.ir import Operation

from odsgen.compiler.backend.features import missing_on_host
from odsgen.compiler.backend.machine import host_machine
from odsgen.compiler.execution import Library
from odsgen.compiler.execution.emulators import can_run
from odsgen.compiler.execution.linking import placed_at
from odsgen.compiler.ir.context import Context
from odsgen.compiler.ir.parsing.module_parser import parse_module
from odsgen.compiler.ir.printing.printer import print_module
from odsgen.compiler.modules import Dialects, check_target, context_of
from odsgen.compiler.passes.environment import PassEnvironment, TypeRules
from odsgen.compiler.program import Program, defined_functions
from odsgen.compiler.target import Target
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.ir.walk import walk
from odsgen.generator.runtime.support.diagnostics import did_you_mean, error
from odsgen.generator.runtime.support.files import text_source

if TYPE_CHECKING:
    from odsgen.compiler.lowering.conventions import MemRefPassing, ResultPassing


class Kernel:
    """A compiled module. Each public function is `kernel.name`, and `kernel["any name"]`."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._functions: dict[str, Callable[..., Any]] = {}
        self._library: Library | None = None
        self._lock = Lock()

    @cached_property
    def llvm_ir(self) -> str:
        return self._program.llvm_ir()

    @cached_property
    def assembly(self) -> str:
        return self._program.assembly()

    @cached_property
    def object_code(self) -> bytes:
        return self._program.object_code()

    def _load(self) -> Library:
        machine, host = self._program.machine, host_machine()
        if not can_run(self._program._env.target):
            raise error(f"code for {machine.triple} cannot be called on {host.triple}")
        if machine.architecture != host.architecture:
            raise error(
                f"code for {machine.architecture} cannot be called on {host.architecture};"
                " `odsgen run` runs it under qemu"
            )
        if missing := missing_on_host(machine):
            raise error(
                f"this code cannot be called here: the CPU lacks {', '.join(missing)}"
            )
        return Library(self._program.code_to_run())

    def __getitem__(self, name: str) -> Callable[..., Any]:
        signatures = self._program.signatures
        if name not in signatures:
            hint = did_you_mean(str(name), signatures)
            raise KeyError(f"there is no public function `{name}`{hint}")
        # All threads must get one library, for it holds the globals.
        with self._lock:
            if name not in self._functions:
                with placed_at(signatures[name].place):
                    self._library = self._library or self._load()
                self._functions[name] = self._library.function(signatures[name])
            return self._functions[name]

    # Else `in` and `for` would ask `__getitem__` for 0, 1, 2 and so on.
    __iter__ = None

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
    dialects: Dialects = None,
    memrefs: MemRefPassing | None = None,
    results: ResultPassing | None = None,
    type_rules: TypeRules = (),
    emulate: bool = False,
) -> Kernel:
    """Compiles a module or its text, by default for the host. The module is not changed.

    `dialects` are by default all that were imported or loaded. `memrefs` and `results`
    say how those cross a function's boundary. With `emulate`, an op that the target lacks
    is lowered to what it means. Raises `Error` on a fault in the input.
    """
    if not isinstance(level, int) or level not in range(4):
        raise ValueError(f"the optimisation level is 0, 1, 2 or 3, not {level!r}")
    check_target(target)
    _check_convention("memrefs", memrefs, "argument_types", "BarePointers()")
    _check_convention("results", results, "signature", "StructResults()")
    context = context_of(dialects)
    context.emulates = emulate
    own = _own_copy(module, context)
    target = (target or Target("host")).for_module(own)
    env = PassEnvironment(target, context, memrefs, results, type_rules)
    public = [
        name
        for name, function in defined_functions(own).items()
        if function.properties.get("sym_visibility") is None
        or function.sym_visibility != "private"
    ]
    return Kernel(Program(own, env, level, public))


def _check_convention(name: str, given: object, method: str, example: str) -> None:
    if given is not None and (isinstance(given, type) or not hasattr(given, method)):
        raise TypeError(f"`{name}` is an object such as {example}, not {given!r}")


def _own_copy(module: Operation | str, context: Context) -> Operation:
    """Through text, so that ops of xDSL's classes become ours of the same names."""
    if isinstance(module, str):
        return parse_module(text_source("<text>", module), context)
    if not isinstance(module, Operation):
        raise TypeError(f"expected a module or its text, not {type(module).__name__}")
    text = print_module(module, generic=True)
    copy = parse_module(text_source("<module>", text), context)
    theirs, ours = walk(module), walk(copy)
    for original, copied in zip(reversed(theirs), reversed(ours), strict=False):
        if place_of(original):
            copied.location = original.location
    return copy
