from typing import TYPE_CHECKING

from xdsl.ir import SSAValue

from odsgen.dialects._forwarding import forward
from odsgen.generated import prelude as _prelude
from odsgen.generator.runtime.ops.interfaces import behind as _behind
from odsgen.generator.runtime.ops.traits import Convergent as Convergent
from odsgen.generator.runtime.ops.traits import Dual as Dual
from odsgen.generator.runtime.ops.traits import Elementwise as Elementwise
from odsgen.generator.runtime.ops.traits import GraphRegion as GraphRegion
from odsgen.generator.runtime.ops.traits import Idempotent as Idempotent
from odsgen.generator.runtime.ops.traits import Involution as Involution
from odsgen.generator.runtime.ops.traits import SingleBlock as SingleBlock
from odsgen.generator.runtime.ops.traits import Unrollable as Unrollable

if TYPE_CHECKING:
    from odsgen.generated.prelude import *  # noqa: F403


def real_value(value: SSAValue) -> SSAValue:
    """The value behind any chain of `SeeThrough` ops, such as casts.

    Its `owner` is the real definition, which can be asked for its interfaces.
    """
    return _behind(value, _prelude.SeeThrough)


# The prelude's other traits are xDSL's own.
_TRAITS = (
    Convergent,
    Dual,
    Elementwise,
    GraphRegion,
    Idempotent,
    Involution,
    SingleBlock,
    Unrollable,
)

forward(globals(), "real_value", *(trait.__name__ for trait in _TRAITS))
