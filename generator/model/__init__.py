"""What checked definitions mean: frozen values, and their translation to Python."""
