"""The passes that keep IR in its dialects."""
