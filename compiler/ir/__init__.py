"""IR of any dialect: reading it, verifying it, asking about it and printing it.

`context` finds the class for a name, and imports a dialect only when one is needed.
`parsing` and `printing` go between text and xDSL's data structures, and `verify` reports
every invalid op at once. The other modules are the analyses that passes share, such as
dominance and the flow of values. They ask traits and interfaces, and name no op.
"""
