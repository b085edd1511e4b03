"""The passes that transform IR without lowering it.

A pass is a function of a module and a `PassEnvironment`, which holds the target, the
context, the type converter and the cost estimator. It changes the module in place, or
raises `Error`. Start at `manager`, the pass manager of `odsgen opt`; `input_checks`
runs before any pass. `canonicalize` is the greedy pattern driver, both for
canonicalization and for selecting a target's own ops. `environment` runs a pass on
each nested module with that module's target.
"""
