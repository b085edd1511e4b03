"""`odsgen import-td` is the `command` of `import_td.py` here, and so for each file.

`odsgen --help` imports them all, so each imports what is heavy inside its function.
"""
