"""From any dialect to the `llvm` one: what the rules in `defs/` cannot say themselves."""
