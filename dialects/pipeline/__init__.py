"""From IR to running machine code."""
