"""Checks assembly formats."""
