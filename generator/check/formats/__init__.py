"""Checks assembly formats, so that what an op or a type prints always parses back.

The runtime's `formats.grammar` gives the elements of a format. `op_formats` and
`parameter_formats` check each against the parts that it names; start there. `coverage`
requires every part and type to be printed once or inferred. `first_sets` works out the
tokens with which an element can start, and `ambiguity` compares them to find where a parser
with one token of lookahead would go wrong.
"""
