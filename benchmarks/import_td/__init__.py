"""How much of MLIR's own dialects `odsgen import-td` brings across."""
