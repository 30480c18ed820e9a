"""One setting trained on a whole data set, to classify new rows."""
