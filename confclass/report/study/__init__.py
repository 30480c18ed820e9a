"""What was run: settings, their names and scores, gathered from any number of runs."""
