"""One module per group of commands. Each has a Typer `app`, and imports heavy libraries lazily, for `--help`."""
