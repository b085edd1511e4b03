"""Reading, transforming and printing modules, for Python programs."""

from __future__ import annotations

from collections.abc import Iterable
from types import ModuleType
from typing import Any, TypeVar

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Dialect as XdslDialect
from xdsl.ir import Operation

from odsgen.compiler.ir.context import Context
from odsgen.compiler.ir.parsing.module_parser import parse_module
from odsgen.compiler.ir.printing.printer import print_module
from odsgen.compiler.ir.verify import verify
from odsgen.compiler.ir.xdsl_classes import use_own_classes, use_xdsl_classes
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.compiler.passes.input_checks import check_input
from odsgen.compiler.passes.manager import run_steps
from odsgen.compiler.passes.pipelines import read_pipeline
from odsgen.compiler.target import Target, no_target
from odsgen.generator.runtime.ir.walk import block_arguments, walk
from odsgen.generator.runtime.ir.xdsl_internals import set_name
from odsgen.generator.runtime.registry.dialect import IMPORTED, Dialect
from odsgen.generator.runtime.support.diagnostics import Source
from odsgen.generator.runtime.support.files import text_source
from odsgen.generator.runtime.support.limits import room_to_recurse
from odsgen.generator.runtime.support.process import collector_paused

Dialects = Iterable[Dialect | ModuleType] | None
_Op = TypeVar("_Op", bound=Operation)


def parse(
    text: str,
    *,
    dialects: Dialects = None,
    name: str = "<text>",
    allow_unregistered: bool = False,
) -> ModuleOp:
    """The verified module in MLIR text. `name` is the file that its locations name.

    `dialects` are by default all that were imported or loaded. Raises `Error` on a fault.
    """
    _require("text", text, str, "MLIR text")
    context = context_of(dialects, allow_unregistered)
    module = parse_module(text_source(name, text), context)
    verify(module)
    return module


def run_passes(
    module: Operation,
    pipeline: str,
    *,
    dialects: Dialects = None,
    target: Target | None = None,
) -> None:
    """Changes the module in place, as `odsgen opt --pass-pipeline` does.

    Raises `Error` on a fault, and may then have changed part of the module.
    """
    _require("module", module, Operation, "a module, such as `parse` gives")
    _require("pipeline", pipeline, str, 'a string, such as "cse,canonicalize"')
    check_target(target)
    context = context_of(dialects)
    steps = read_pipeline(Source("<pipeline>", pipeline), context)
    env = PassEnvironment((target or no_target()).for_module(module), context)
    # Each full collection would visit the whole module again.
    with collector_paused(), room_to_recurse():
        use_own_classes(module, context)
        check_input(module, env)
        run_steps(steps, module, env)


def to_text(
    module: Operation, *, generic: bool = False, locations: bool = False
) -> str:
    """The text of a module, or of any op, as `odsgen opt` prints it."""
    _require("module", module, Operation, "a module, such as `parse` gives")
    return print_module(module, generic, locations)


def to_xdsl(module: _Op, *, dialects: Dialects = None) -> _Op:
    """A copy in xDSL's own classes, for its passes. An op that xDSL lacks keeps its class.

    Raises `Error` at each op that xDSL's class of that name cannot represent.
    """
    use_xdsl_classes(copy := _copy(module), context_of(dialects))
    return copy


def from_xdsl(module: _Op, *, dialects: Dialects = None) -> _Op:
    """A verified copy in odsgen's classes. An op that odsgen lacks keeps its class."""
    use_own_classes(copy := _copy(module), context_of(dialects))
    verify(copy)
    return copy


def _copy(module: _Op) -> _Op:
    _require("module", module, Operation, "a module, such as `parse` gives")
    with room_to_recurse():
        copy = module.clone(clone_name_hints=False)
    for old, new in zip(walk(module), walk(copy), strict=True):
        # What the parser keeps beside an op, and xDSL's `clone` knows nothing of.
        for key in vars(old).keys() & {"_resources", "_opaque_properties"}:
            vars(new)[key] = vars(old)[key]
        values = ((*op.results, *block_arguments(op)) for op in (old, new))
        for named, value in zip(*values, strict=True):
            set_name(value, named.name_hint)
    return copy


def context_of(dialects: Dialects, allow_unregistered: bool = False) -> Context:
    given = IMPORTED.values() if dialects is None else dialects
    return Context(map(_dialect, given), allow_unregistered)


def _dialect(given: object) -> Any:
    if isinstance(dialect := getattr(given, "DIALECT", given), XdslDialect):
        return dialect
    raise TypeError(f"`dialects` holds dialects or their modules, not {given!r}")


def check_target(target: object) -> None:
    if not isinstance(target, Target | None):
        raise TypeError(f'`target` is a Target, such as Target("host"), not {target!r}')


def _require(name: str, given: object, wanted: type, what: str) -> None:
    if not isinstance(given, wanted):
        raise TypeError(f"`{name}` is {what}, not a {type(given).__name__}")
