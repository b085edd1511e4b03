"""The language server for `.ods`."""
