"""The speed of the generator and the pipeline, each beside its peer."""
