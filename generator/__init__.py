"""Turns `.ods` definitions into Python. `api` is the public entry."""
