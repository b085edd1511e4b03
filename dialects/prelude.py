from typing import TYPE_CHECKING

from xdsl.ir import SSAValue

from odsgen.dialects.forwarding import forward
from odsgen.generated import prelude as _prelude
from odsgen.generator.runtime.interfaces import behind as _behind

if TYPE_CHECKING:
    from odsgen.generated.prelude import *  # noqa: F403


def real_value(value: SSAValue) -> SSAValue:
    """The value behind any chain of `SeeThrough` ops, such as casts.

    Its `owner` is the real definition, which can be asked for its interfaces.
    """
    return _behind(value, _prelude.SeeThrough)


forward(globals(), "real_value")
