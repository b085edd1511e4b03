"""The named fields of ops, types and attributes, with their constraints.

Generated code lists them with the classes in `declarations`: a `Slot` for an operand or
a result, and an `Attr` for an attribute or a parameter. An `Attr` has a `Kind`, which
is what ODS calls an attribute constraint: it tests an attribute, converts it to and
from a Python value, and parses and prints it within a format.
"""
