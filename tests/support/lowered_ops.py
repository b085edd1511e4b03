"""The manual's table of which standard ops `compile` lowers.

python -m tests.support.lowered_ops
"""

from odsgen.compiler.ir.context import Context, built_in
from odsgen.compiler.lowering.legality import _has_lowering
from odsgen.generated.bufferization import Bufferizable
from odsgen.generator.check.selection import check_ops
from odsgen.generator.model.expressions import Build
from odsgen.generator.runtime.ops.traits import Terminator

DIALECTS = "affine arith bufferization cf complex func gpu index linalg math memref scf tensor ub vector"
# These go with the op that they stand in, as terminators do.
PARTS = ("linalg.index", "tensor.parallel_insert_slice")


def has_a_lowering(op_class, context):
    op, passes = op_class.create(), map(context.find_pass, context.pass_summaries())
    is_own = _has_lowering(op, context) or isinstance(op, Bufferizable)
    return is_own or any(each.rules_for(op) for each in passes)


def unlowered(classes, context):
    """Those with no lowering, and those that a pass turns into one with none."""
    left = {each.name for each in classes if not has_a_lowering(each, context)}
    by_pass = [c.name for c in classes if not _has_lowering(c.create(), context)]
    return left | {
        rule.pattern.op.name
        for module in check_ops(by_pass).modules
        for each in module.passes
        for rule in each.rules
        if any(isinstance(e, Build) and e.name in left for e in rule.replacement.walk())
    }


def table():
    ops = {
        dialect: [
            each
            for each in built_in(dialect).operations
            if each.name not in PARTS and not each.has_trait(Terminator)
        ]
        for dialect in DIALECTS.split()
    }
    left = unlowered([each for classes in ops.values() for each in classes], Context())
    rows = ["| Dialect | Lowered |", "|---|---|"]
    for dialect, classes in ops.items():
        names = {each.name for each in classes}
        yes, no = (
            " ".join(f"`{name.partition('.')[2]}`" for name in sorted(some))
            for some in (names - left, names & left)
        )
        text = (
            "all"
            if not no
            else f"all but {no}" if len(no) < len(yes) else f"only {yes}"
        )
        rows.append(f"| `{dialect}` | {text} |")
    return "\n".join(rows) + "\n"


if __name__ == "__main__":
    print(table(), end="")
