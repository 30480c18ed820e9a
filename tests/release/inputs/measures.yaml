dataset: iris
ensemble: {method: bagging, size: 5, features: 2}
classifier: kde
confidence:
  - {method: local_accuracy, k: 5, space: [features, outputs]}
  - local_class_accuracy
  - local_match
  - local_margin
  - local_support
  - local_streak
  - LCS
  - margin
  - entropy
  - global_accuracy
  - member_weight
  - learned
  - own.Unfitted
  - own.CheckedMargin
combiner: [weighted_mean, filtered_mean]
cv: {folds: 2, repeats: 1}
