dataset: [glass, {path: loans.csv, target: outcome}]
ensemble:
  - single
  - {method: mfs, size: 4, features: 2}
  - {method: bagging, size: 3}
  - {method: boosting, size: 3}
  - {method: ecoc, size: 5}
classifier:
  - {method: gaussian, covariance: diagonal, priors: uniform, ridge: 1e-3}
  - {method: fuzzy_knn, k: 5, m: 3, memberships: keller, ties: random}
  - {method: kde, adaptive: true, bandwidth: 1.5, floor: 0.1}
  - {method: mixed, members: [gaussian, fuzzy_knn]}
confidence: local_accuracy
combiner: weighted_vote
baselines: [gaussian, kde]
diversity: true
scale: none
cv: {folds: 2, repeats: 1}
