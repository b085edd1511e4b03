"""From IR to running code."""
