dataset: iris
ensemble: {method: mfs, size: 7}
classifier: gaussian
confidence: {method: local_accuracy, k: 10}
combiner: [mean, dynamic_best]
cv: {folds: 3, repeats: 1}
