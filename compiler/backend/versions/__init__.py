"""Several builds of each function in one module, behind a dispatcher."""

from odsgen.compiler.backend.versions.dispatch import join_versions
from odsgen.compiler.backend.versions.ranking import common_target

__all__ = ["common_target", "join_versions"]
