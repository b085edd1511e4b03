"""The `odsgen` command. Each file in `commands/` is one of its subcommands."""
