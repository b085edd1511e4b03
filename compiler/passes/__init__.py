"""The passes that transform IR without lowering it.

A pass is a function of a module and a `PassEnvironment`, which holds the target, the
context, the type converter and the cost estimator. It changes the module in place, or
raises `Error`. `defs/passes.ods` declares the built-in ones.

Start at `pipelines`, which finds the passes that a pipeline names, and `manager`, which
runs them; `input_checks` runs before any pass. `greedy` is the greedy pattern driver, for
canonicalization, for selecting a target's own ops, and for `rule_passes`. `environment`
runs a pass on each nested module with that module's target.
"""
