"""From a config to an experiment: its settings, data sets, folds and cost. Nothing is fitted here."""
