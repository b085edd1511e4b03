"""What generated code stands on. Generated modules import `v1` alone."""
