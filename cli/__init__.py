"""The `odsgen` command, the language server and the build hook.

This is the only package that joins the generator to the compiler. `main` prepares the
process, and `group` finds the subcommand: each is one file in `commands/`, which reads
its options and calls a library. A command raises `Error` or calls `warn`; `group`
prints those, each warning once, and chooses the exit code. Shared options are in
`options`, `inputs` and `target_options`, and all input and output goes through
`streams`.
"""
