"""Small programs that use an op and verify, for `explain` and the reference pages.

`search.example_of` takes a checked op and gives IR text. It is a seeded local search: a
`program.Program` is one try, made from named `choices` among the `samples` of types and
attributes, and is scored by the conditions that it breaks. `ops` makes the op classes
straight from the model, so nothing needs to be generated first.
"""
