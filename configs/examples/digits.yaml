# Four models trained elsewhere, each on one source of handwritten digits: how are their scores best combined?
dataset:
  path: digits-scores.csv
  target: label
  outputs:
    mnist_logistic: mnist_logistic_* # a column for each class; the star is the class
    mnist_forest: mnist_forest_*
    uci_logistic: uci_logistic_*
    uci_forest: uci_forest_*
combiner: [mean, knora_u, stacking, blend, local_blend]
cv: {folds: 10, repeats: 2}
