"""What compiled expressions call."""
