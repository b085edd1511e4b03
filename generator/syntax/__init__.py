"""The text of `.ods`: its grammar, its tree and its layout."""
