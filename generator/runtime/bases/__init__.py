"""The base classes of generated ops, types, attributes and enums."""
