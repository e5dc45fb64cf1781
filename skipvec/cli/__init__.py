"""The `skipvec` command: one file for each subcommand."""
