# The cure that Acuña and Rojas propose: the kernel density classifier on columns that it chooses itself.
dataset:
  - iris
  - glass
  - bundled: heart-c
    numeric: [age, resting_bp, cholesterol, max_heart_rate, st_depression]
  - bundled: breast-w
    drop: [bare_nuclei]
  - pima # the paper's Diabetes
  - vehicle
  - bundled: credit-g
    numeric: [duration_months, credit_amount_hundreds, age]
  - bundled: segment
    drop: [region_pixel_count, short_line_density_5, short_line_density_2]
ensemble: single
classifier: {method: kde, select: [none, forward]}
cv: {folds: 10, repeats: 1, stratify: false}
seed: 0
