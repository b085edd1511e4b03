from typing import TYPE_CHECKING

from odsgen.dialects._forwarding import forward

if TYPE_CHECKING:
    from odsgen.generated.ub import *  # noqa: F403

forward(globals())
