"""What the expressions of `.ods` files call, once they are compiled to Python.

A compiled expression, or formula, is a function of one `Scope`, whose attributes are
the op's operands, attributes, results and generics. Start at `scope`: it reads them on
demand from `Parts`, which is like MLIR's op adaptor, and also serves for an op that is
half parsed or half built. What is not known yet raises `Unknown`. `functions`,
`members` and `constants` are the language's library, and `externs` calls users' Python.
"""
