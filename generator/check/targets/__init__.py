"""Checks targets."""
