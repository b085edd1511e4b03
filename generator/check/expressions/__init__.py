"""Checks expressions."""
