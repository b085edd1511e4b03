"""`odsgen check --backend`: joins the model's places to what the back end says."""

from __future__ import annotations

from odsgen.generator.loading import load_library
from odsgen.generator.model.library import Library
from odsgen.generator.runtime.support.diagnostics import Diagnostic, Error, Note, plural


def check_backend(library: Library) -> str:
    """Gives a line that says what was compiled. Raises with all that could not be."""
    from odsgen.compiler.backend.probes.overloads import prove
    from odsgen.compiler.ir.context import Context

    loaded = load_library(library)
    context = Context(module.DIALECT for module in reversed(loaded.values()))
    ops = {
        loaded[module].DIALECT.op_class(op.name): op
        for module in library.modules
        for op in module.ops
        if (op.intrinsics or op.instructions)
        and not op.has("Unproven")
        and not op.has("llvm.Immediate")
    }
    outcome = prove(list(ops), context)
    faults = []
    for op_class, clause, selects, message, others in outcome.failures:
        op = ops[op_class]
        clauses = op.selects if selects else op.intrinsics or op.instructions
        span = clauses[clause].span
        notes = [Note(f"{plural(others, 'more overload')} failed too")] * bool(others)
        faults.append(Diagnostic(message, span, tuple(notes)))
    if faults:
        raise Error(*faults)
    untried = [ops[op_class].name for op_class in outcome.untried]
    rest = f"; no instance could be made of {', '.join(untried)}" if untried else ""
    tried = plural(len(ops) - len(untried), "op")
    return f"LLVM compiled {plural(outcome.compiled, 'overload')} of {tried}{rest}"
