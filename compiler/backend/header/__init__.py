"""`--emit header`."""
