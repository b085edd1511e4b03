"""What names mean, and which are misspelt.

Start at `resolution.Env`, the scope in which every expression is checked: its locals, its
file's `use`s and the prelude. It also hides the private built-in definitions. `duplicates`
finds names that would be one in Python. Some names are looked up only at run time, where a
wrong one would silently turn a clause off. `misspellings` judges those last, against all
the names in `vocabulary`.
"""
