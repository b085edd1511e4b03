"""The one place where passes ask about the machine."""

from odsgen.compiler.target.target import Target, no_target

__all__ = ["Target", "no_target"]
