"""Utilities for xDSL's IR, whatever its dialect.

`walk` traverses and erases ops without recursion, `locations` ties them to source text,
`symbols` looks up symbol tables, and `casts` folds `unrealized_conversion_cast`.
`xdsl_internals` is the one module of odsgen that uses xDSL's private names.
"""
