"""MLIR's declarative assembly formats."""
