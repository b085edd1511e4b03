"""Prints a module as text that odsgen and stock MLIR both read as the same IR.

Start at `printer.print_module`. `value_names` chooses each value's name before anything
is printed, and `read_back` finds the ops whose custom form would be misread, which are
printed in the generic form instead.
"""
