"""The dialects that users import.

`NAME.py` offers all that `odsgen.generated.NAME` has, and holds that dialect's own externs:
the Python that its definitions name for custom syntax and verifiers. Externs are no part of
`__all__`, and import the parser only for annotations, so that importing a dialect stays cheap.
A dialect with many is a package, as `llvm` is. Externs that lower an op are in `odsgen.compiler`,
whose public face is `pipeline`. Start with `arith.py`.
"""
