"""The last step of lowering for a machine: what LLVM leaves to a front end, if C is to link."""

from __future__ import annotations

from xdsl.ir import Operation

from odsgen.compiler.backend.library_names import separate_from_library
from odsgen.compiler.lowering.aggregates import split_aggregates
from odsgen.compiler.lowering.widening import extend_integers
from odsgen.generator.runtime.support.environment import SYMBOLS, using
from odsgen.generator.runtime.targets import Description


def conform_to_abi(module: Operation, target: Description) -> None:
    with using(SYMBOLS, {}):
        extend_integers(module, target)
    split_aggregates(module, target)
    separate_from_library(module)
