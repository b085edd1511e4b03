"""`--inline`: replaces calls by their callees' bodies, for any `Call` and `Callable`.

Start at `inliner`, which chooses the order and bounds the growth. `call_site` decides
whether one call can be inlined, and does it, with the casts and branches that `glue` finds
among the dialect's ops. `stack` keeps allocations out of loops.
"""
