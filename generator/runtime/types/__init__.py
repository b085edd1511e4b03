"""Types, and sets of them."""
