"""Generated modules as dialects.

Each generated module makes a `Dialect` (`dialect.py`), through which ops, types, rules and
targets are found by name, and which imports the module's parts as they are needed.
`modules.py` does those imports. `built_ins.py` and `plugins.py` find the dialects that come
with odsgen and those that other packages install; `catalogue.py` lists the built-in ops.
"""
