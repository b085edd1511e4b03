"""Code that the lanes of a subgroup run together: its checks, distribution and simulation."""
