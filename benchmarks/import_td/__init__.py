"""How much of MLIR's dialects, and of other projects', `odsgen import-td` brings across."""
