"""Checks types, attributes and enums."""
