"""Models: one setting trained on a whole data set, its file, and its answers on new rows."""
