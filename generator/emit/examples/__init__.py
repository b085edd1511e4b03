"""Small programs that use an op and verify, for `explain` and the reference pages."""
