"""The named parts of ops, types and attributes."""
