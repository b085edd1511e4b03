"""The `llvm` dialect. Its externs are in `syntax`, `constants` and `assembly`."""

from typing import TYPE_CHECKING

from odsgen.dialects._forwarding import forward

if TYPE_CHECKING:
    from odsgen.generated.llvm import *  # noqa: F403

forward(globals())
