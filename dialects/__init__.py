"""The dialects that users import."""
