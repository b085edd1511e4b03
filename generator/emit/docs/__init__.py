"""Reference pages, and what `explain` prints."""
