"""The members that both tools get. Imports nothing of confclass, so that DESlib's environment can use it."""

import numpy as np
from scipy.special import softmax
from sklearn.linear_model import Perceptron


class SoftmaxPerceptron(Perceptron):
    """scikit-learn's perceptron, with the supports of `linear`: a softmax of the margins."""

    def predict_proba(self, x: np.ndarray) -> np.ndarray:
        margins = self.decision_function(x)
        if margins.ndim == 1:
            margins = np.column_stack([np.zeros(len(margins)), margins])
        return softmax(margins, axis=1)


def pool_from(slopes: np.ndarray, intercepts: np.ndarray, classes: np.ndarray) -> list[SoftmaxPerceptron]:
    """Fitted members from their weights, which pass between the two versions of scikit-learn as arrays."""
    pool = [SoftmaxPerceptron() for _ in slopes]
    for member, own_slopes, own_intercepts in zip(pool, slopes, intercepts, strict=True):
        member.coef_, member.intercept_ = own_slopes, own_intercepts
        member.classes_, member.n_features_in_ = classes, slopes.shape[2]
    return pool
