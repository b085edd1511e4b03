"""odsgen as a step of someone's build.

`step.py` is the place to start: it takes `Settings` (from the command line or from
`pyproject.toml`), checks and emits, and writes the files that changed. `memo.py` skips a
run whose inputs are as before. `ownership.py` and `outputs.py` decide which files may be
replaced or removed, and `depfile.py` tells a build tool what was read. `scaffold.py` is
`odsgen new`, and `plugin.py` builds a plug-in for `mlir-opt`.
"""
