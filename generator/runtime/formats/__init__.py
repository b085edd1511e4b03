"""MLIR's declarative assembly formats, interpreted at run time.

`grammar` reads a format's text into nodes, and `compiler` turns those into a list of
elements, spaced as MLIR's printers space them. Each element parses and prints its own
part of the syntax. Start at `op_format` for an op, or at `parameter_format` for a type
or an attribute. None of this is loaded until IR is first parsed or printed.
"""
