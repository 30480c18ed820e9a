name: combiners
dataset: {path: loans.csv, name: loans, target: outcome}
ensemble: {method: mfs, size: 9}
classifier: gaussian
confidence: [LA, own.SmoothedAccuracy]
combiner:
  - MVA
  - sum
  - vote
  - product
  - min
  - max
  - median
  - borda
  - {method: FMVA, threshold: [0.6, auto], fallback: [best, all]}
  - filtered_vote
  - DBS
  - {method: top_mean, n: 3}
  - {method: weighted_mean, power: 2}
  - weighted_vote
  - sugeno
  - {method: choquet, total: 1.5}
  - {method: blend, power: 2, shrinkage: 1}
  - SBS
  - {method: greedy, steps: 5}
  - decision_templates
  - dempster_shafer
  - {method: stacking, classifier: {method: gaussian, covariance: pooled, ridge: 1e-2}}
  - oracle
  - ola
  - knora_u
  - {method: knora_e, k: 5}
  - des_p
  - knop
  - {method: own.SoftBest, sharpness: [5, 20]}
  - own.RareVotes
  - own.BetterHalf
  - {method: own.WeightedFilter, threshold: [0.5, 0.7]}
reference: [out_of_fold, training, holdout]
scale: minmax
cv: {folds: 2, repeats: 1, stratify: false}
seed: 3
