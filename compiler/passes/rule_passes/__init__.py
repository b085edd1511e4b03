"""Runs a `pass` that is a set of rules.

Start at `driver`. It applies the rules with the greedy driver, and leaves a cast wherever
a converted value meets an op that still has the old types. `converter` says what the pass
makes of a type, and `rewriter` what its `convert` rules see and build. Then `following`
converts every other op in place, after which each cast changes nothing and goes away.
`leftovers` holds a pass to its `lowers` clause.
"""

from odsgen.compiler.passes.rule_passes.driver import apply_pass
from odsgen.compiler.passes.rule_passes.leftovers import require_lowered

__all__ = ["apply_pass", "require_lowered"]
