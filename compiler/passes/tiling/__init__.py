"""Tiles nests of `scf.for` for the target's cache, where that is shown to be safe."""

from odsgen.compiler.passes.tiling.tile import tile_loops

__all__ = ["tile_loops"]
