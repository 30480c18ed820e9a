"""From YAML text and `--set` to a checked config."""
