"""The `gpu` dialect. Its directives are in `syntax`, and its externs in `kernels`."""

from typing import TYPE_CHECKING

from odsgen.dialects._forwarding import forward

if TYPE_CHECKING:
    from odsgen.generated.gpu import *  # noqa: F403

forward(globals())
