"""From the model to Python modules.

The templates in `templates/python/` hold all the text: start at `module.py.jinja` and
`op.py.jinja`. The files here prepare their values. `module.py` drives them, `parts.py`
decides which module holds what, `names.py` spells a reference from one module to
another, and `ops.py` finds what ops can share. `formatting.py` then joins the short lists
and gives black the lines that are too long.
"""
