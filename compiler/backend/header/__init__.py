"""`--emit header`: from a module to the C declarations of its functions and globals.

The text is `header.h.jinja`. `declarations.py` works out what each symbol looks like from
C, with the types of `c_types.py` and the names that `c_names.py` allows. A symbol that C
cannot declare as LLVM passes it gets a comment with the reason.
"""
