"""Writes `.ods` from what an installed LLVM or MLIR knows.

There are three importers, one for each `odsgen import-*` command. `tablegen` translates a dialect's
`.td` files, for a person to edit. `intrinsics` writes LLVM's intrinsics as ops, and `architectures`
and `costs` write its CPUs, features, data layouts and cost tables; `defs/imported` holds their
output, which nobody edits. Each returns text and writes no file. The caller supplies the tools and
the back end, so nothing here imports the compiler. The same LLVM gives the same bytes.
"""
