"""Attributes and their text."""
