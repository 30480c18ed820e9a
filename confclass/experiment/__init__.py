"""From a config to result files: `config` reads it, `planning` lays out the folds, `execution` runs them."""
