"""How the time of each pass grows with ten times the input.

python -m benchmarks.passes [TEXT]

`inputs` writes the programs. With TEXT, only the rows that hold it are measured.
"""
