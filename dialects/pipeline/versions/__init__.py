"""Several builds of each function in one module, behind a dispatcher."""

from odsgen.dialects.pipeline.versions.dispatch import join_versions
from odsgen.dialects.pipeline.versions.ranking import common_target

__all__ = ["common_target", "join_versions"]
