"""`odsgen prove`: shows that a rule's replacement refines what it replaces, or that it does not.

`claims` lists what some generated modules assert. For one claim, `prover` goes through the
`cases` of its pattern: `instances` of its ops, at the types of a `universe`. It builds each as
real IR, in `subjects`, and lets the rule's own generated code rewrite that. Constants, integer
attributes and flags are `symbolic`, which `stand_ins` teaches the runtime; where the code
branches on one, `paths` runs it again for the other way. Both sides are then evaluated by
their meanings, and `refinement` asks the `solver` for inputs on which they differ. Those count
only once they do so on plain numbers, and `counterexamples` words that run. Start at
`prover.py`.
"""
