"""The values and the text of builtin attributes, where xDSL's differ from MLIR's.

`dense` converts between Python numbers and the bytes of `dense<...>`, at any width;
`float_bits` does so for one float. `attribute_printer` prints them as MLIR does,
through the `*_text` modules. An attribute that odsgen has no class for stays text, in
`verbatim`. Constraints on attributes are in `fields`, and generated attributes in
`bases`.
"""
