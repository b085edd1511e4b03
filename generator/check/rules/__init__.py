"""Checks rules."""
