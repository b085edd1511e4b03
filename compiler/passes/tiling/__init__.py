"""Tiles nests of loops for the target's cache, where that is shown to be safe.

Start at `tile`, which takes the steps in order. `nests` finds rectangular nests, and
`accesses` their reads and writes. `dependences` proves that tiling keeps the order of
dependent accesses. `overlap` is the alias analysis, and emits a run-time check where it
cannot decide. `sizes` chooses the tile by the target's `tiling` cost model. A nest that
fails any step is left as it is. Ops are known by their interfaces and effects alone.
"""
