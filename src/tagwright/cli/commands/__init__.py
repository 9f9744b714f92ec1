"""One module per command, holding a Click command of the same name."""
