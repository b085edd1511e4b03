"""Conversion to the `llvm` dialect: the part that the rules in `defs/` cannot say.

Start at `stages`, which has the passes; `legality` tells the runtime's conversion
driver which ops are legal. Most other modules hold externs that a definition names in a
`lower` clause. Each takes the op and a `ConversionRewriter`, and returns the values
that replace its results, as in `functions` for `func`. The lowering of `memref` calls
smaller ones: `descriptors` reads and makes its struct, `memory` has the stack and the
heap, and `initial_values` the contents of a global.
`boundary` applies the calling `conventions` to a function type. N-D vectors go through
`unrolling` or `row_loops`. Last, `abi` does what LLVM leaves to a C front end.
"""
