"""The built-in tasks: where their files come from, and how they are read."""
