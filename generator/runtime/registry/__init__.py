"""Generated modules as dialects."""
