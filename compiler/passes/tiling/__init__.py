"""Tiles nests of `scf.for` for the target's cache, where that is shown to be safe."""
