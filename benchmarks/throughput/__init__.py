"""Compiled kernels beside stock MLIR's."""
