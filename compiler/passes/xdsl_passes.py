"""Runs xDSL's passes, which match ops by xDSL's own classes."""

from __future__ import annotations

from functools import partial

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass
from xdsl.transforms import get_all_passes
from xdsl.utils.arg_spec import parse_spec
from xdsl.utils.exceptions import ArgSpecParseError

from odsgen.compiler.ir.faults import reason
from odsgen.compiler.ir.xdsl_classes import use_own_classes, use_xdsl_classes
from odsgen.compiler.passes.environment import PassEnvironment
from odsgen.compiler.passes.manager import Work
from odsgen.generator.runtime.ir.locations import place_of
from odsgen.generator.runtime.support.diagnostics import Error, Place, error


def find_xdsl_pass(name: str, options: str, place: Place) -> Work | None:
    if not (load := get_all_passes().get(name)):
        return None
    try:
        return partial(_apply, load().from_spec(parse_spec(f"{name}{{{options}}}")))
    except ImportError as fault:
        raise error(f"xDSL's `{name}` cannot be loaded: {fault}", place) from None
    except (ArgSpecParseError, ValueError) as fault:
        cause = getattr(fault, "msg", fault)
        raise error(f"wrong options for xDSL's `{name}`: {cause}", place) from None


def _apply(found: ModulePass, module: Operation, env: PassEnvironment) -> None:
    assert isinstance(module, ModuleOp)
    try:
        found.apply(use_xdsl_classes(module, env.context), module)
    except Error:
        raise
    except Exception as fault:
        message = f"the pass `xdsl-{found.name}` failed: {type(fault).__name__}{reason(fault)}"
        raise error(message, place_of(module)) from fault
    finally:
        use_own_classes(module, env.context)
