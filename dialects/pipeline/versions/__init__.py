"""Several builds of each function in one module, behind a dispatcher."""

from odsgen.dialects.pipeline.versions.dispatch import common_target, join_versions

__all__ = ["common_target", "join_versions"]
