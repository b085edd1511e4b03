"""What an op's definition means.

Start at `definition`. A generated class gives a `Spec`, from which a `Definition` is
derived once, on first use. It divides an op's flat lists among the named fields
(`segments`), and checks and infers their types (`signature`, by the table in
`overloads`). `builder` and `verifier` are driven by it. `traits`, `interfaces` and
`memory_effects` are what passes ask in place of an op's name. What this folder needs of
rewriters, rules and dialects, which are above it, it states as protocols.
"""
