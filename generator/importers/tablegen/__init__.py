"""Translates a dialect in MLIR's TableGen to `.ods`.

`records` reads `llvm-tblgen --dump-json`. `ops`, `parametrics` and `enums` make an `Item` of each
definition. Constraints are C++ in TableGen: `cpp` parses that, `predicates` translates the calls
that `vocabulary` lists into `terms`, and `type_sets` finds the plainest set for a condition.
C++ syntax becomes `directives` for the user to write, upstream's op interfaces get their answers in
`op_interfaces`, and a project's interfaces of types become `markers`.
Other C++ with no translation is dropped so that a constraint accepts more, never less, and is recorded as
a `Loss`, which becomes a warning and a comment. `importer` runs the checker on the `document`, and
leaves out what it refuses until the file passes. Start at `importer.import_dialect`.
"""
