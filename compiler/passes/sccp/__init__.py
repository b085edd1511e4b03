"""`--sccp`: sparse conditional constant propagation, after Wegman and Zadeck.

`propagation` assumes that no block runs and that no value varies, until it is shown
otherwise. It follows successors, `RegionBranch` and `LoopLike` ops, and calls. `constants`
lets it ask an op's folds and interfaces as if the op's operands were already constants.
"""
