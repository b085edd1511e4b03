"""What every part of odsgen needs, and that knows nothing of ops.

Start at `diagnostics`: a fault in the input is raised as an `Error`, which holds
diagnostics with their places, and every warning goes through `warn`. `environment` has
the context variables that expressions read, `files` reads and writes users' files, and
`limits` bounds the size of input.
"""
