"""Checks ops."""
