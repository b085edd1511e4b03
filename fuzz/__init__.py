"""Fuzzes the parsers. `python -m fuzz --help` says how."""
