dataset: [iris, {path: loans.csv, target: outcome}]
ensemble: [single, {method: bagging, size: 2}]
classifier:
  - tree
  - {method: logistic, max_rows: 50}
  - perceptron
  - {method: mlp, params: {hidden_layer_sizes: [4], max_iter: 20}}
  - {method: knn, params: {n_neighbors: 3}}
  - svm
  - {method: random_forest, params: {n_estimators: 5}}
  - {method: extra_trees, params: {n_estimators: 5}}
  - {method: gradient_boosting, params: {max_iter: 3}}
  - {method: sklearn, class: sklearn.naive_bayes.GaussianNB}
  - own.Centroids
combiner: [mean, stacking]
reference: training
cv: {folds: 2, repeats: 1}
