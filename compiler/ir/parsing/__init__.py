"""Reads MLIR text into a module. Start at `module_parser.parse_module`.

The parser is a subclass of xDSL's, because assembly formats and users' directives are
written against that. Each `*_parser.py` adds one layer of the grammar to the class below
it: tokens, affine expressions, numbers, elements, dialect symbols, attributes, locations,
regions, and ops. What odsgen has no class for is kept as text (`foreign`, `raw_text`).
Every fault becomes an `Error` with a place.
"""
