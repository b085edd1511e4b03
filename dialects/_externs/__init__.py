"""The Python that the built-in definitions name, outside the pipeline."""
