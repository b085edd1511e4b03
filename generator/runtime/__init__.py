"""The library that generated code runs on.

Generated code declares, and the runtime acts. A generated op class holds tables and
compiled expressions; from those the runtime builds, verifies, parses, prints and
rewrites the op, on xDSL's IR. It knows no op by name, and loads nothing of the
generator. Generated modules import it through `ods`. Start at `ops/definition.py`.

Each folder imports only those that are listed below it:

    registry     a generated module as a dialect, and installed dialects
    bases        the base classes of generated ops, types, attributes and enums
    rewriting    patterns, folding, type conversion and the conversion driver
    semantics    what the core's primitives compute, on numbers and for a solver
    formats      assembly formats
    ops          an op's definition, builder, verifier, traits and interfaces
    fields       operands, results and attributes, with their constraints
    targets      target descriptions and cost models
    expressions  what compiled expressions call
    types        functions on types, and type constraints
    attributes   the values and the text of builtin attributes
    ir           walks, locations, symbols and casts
    support      diagnostics, files and limits
"""


def __getattr__(name: str) -> object:
    if name == "v1":  # All that a module of the first format imports.
        from sys import _getframe

        from odsgen.generator.runtime.support.format_version import require_format

        caller = _getframe(1)
        while caller.f_back and caller.f_code.co_filename.startswith("<frozen"):
            caller = caller.f_back
        require_format(1, caller.f_globals)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
