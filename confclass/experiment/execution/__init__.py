"""From an experiment to result files: its folds are run, stored and tabulated."""
