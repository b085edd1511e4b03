"""Helpers for IR of any dialect."""
