dataset: iris
ensemble: {method: mfs, size: 7}
combiner: [mean, meta_des]
cv: {folds: 3, repeats: 1}
