"""The `affine` dialect."""

from typing import TYPE_CHECKING

from xdsl.ir import Attribute, SSAValue

from odsgen.dialects._forwarding import forward
from odsgen.generator.runtime.rewriting.rewriter import rewriter

if TYPE_CHECKING:
    from odsgen.generated.affine import *  # noqa: F403

forward(globals())


def retyped(value: SSAValue, type: Attribute) -> SSAValue:
    return rewriter().cast(value, type)
