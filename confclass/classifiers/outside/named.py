"""Any outside classifier by its class, and short names for those of scikit-learn that are most used."""

from typing import Any

from confclass.classifiers.outside.base import Outside


class Sklearn(Outside):
    """Any scikit-learn classifier, by its dotted `class` and its `params`.

    Any other with `fit` and `predict` will do: LightGBM's, XGBoost's, CatBoost's, a pipeline or a search.
    Each member is a fresh copy, which gets your own labels and is seeded unless you have seeded it. Its
    supports are `predict_proba`, else a softmax of `decision_function`, else 0 and 1. Its vote is `predict`.

    Parameters
    ----------
    class_ : str, class or estimator
        `class` in a config.
    params : dict or None
        For its constructor. A mapping with `class` and `params` in it, at any depth, is built too.
    max_rows : int or None
        The most rows that a member is trained on, by a stratified draw.
    input : "auto", "prepared" or "table"
        "prepared" is filled, scaled and one-hot. "table" is your own columns, with names, text and holes.
        "auto" is your columns for an estimator that picks some, with holes filled unless it has an imputer;
        filled and one-hot but unscaled for trees; and else "prepared".

    Examples
    --------
    >>> Sklearn(class_="sklearn.naive_bayes.GaussianNB", input="table").label
    'sklearn(class=sklearn.naive_bayes.GaussianNB, input=table)'
    """

    class_: Any

    def source(self) -> Any:
        return self.class_


class Tree(Outside):
    """A decision tree: scikit-learn's DecisionTreeClassifier.

    Parameters
    ----------
    params, max_rows, input
        As for `Sklearn`. By default its columns are filled and one-hot, but not scaled.

    Examples
    --------
    >>> Tree(params={"max_depth": 3}).label
    'tree(params={max_depth=3})'
    """

    path = "sklearn.tree.DecisionTreeClassifier"
    faster = "cart"


class Logistic(Outside):
    """Logistic regression: scikit-learn's LogisticRegression.

    Parameters
    ----------
    params, max_rows, input
        As for `Sklearn`. By default its columns are filled, scaled and one-hot.

    Examples
    --------
    >>> Logistic(params={"C": 10}).label
    'logistic(params={C=10})'
    """

    path = "sklearn.linear_model.LogisticRegression"
    faster = "{method: linear, loss: logistic}"


class Perceptron(Outside):
    """A linear perceptron: scikit-learn's Perceptron.

    Parameters
    ----------
    params, max_rows, input
        As for `Sklearn`. By default its columns are filled, scaled and one-hot.

    Examples
    --------
    >>> Perceptron(params={"penalty": "l2"}).label
    'perceptron(params={penalty=l2})'
    """

    path = "sklearn.linear_model.Perceptron"
    faster = "{method: linear, loss: perceptron}"


class MLP(Outside):
    """A neural network: scikit-learn's MLPClassifier.

    Parameters
    ----------
    params, max_rows, input
        As for `Sklearn`. By default its columns are filled, scaled and one-hot.

    Examples
    --------
    >>> MLP(params={"max_iter": 500}).label
    'mlp(params={max_iter=500})'
    """

    path = "sklearn.neural_network.MLPClassifier"


class KNN(Outside):
    """Nearest neighbours: scikit-learn's KNeighborsClassifier.

    Parameters
    ----------
    params, max_rows, input
        As for `Sklearn`. By default its columns are filled, scaled and one-hot.

    Examples
    --------
    >>> KNN(params={"n_neighbors": 3}).label
    'knn(params={n_neighbors=3})'
    """

    path = "sklearn.neighbors.KNeighborsClassifier"


class SVM(Outside):
    """A support vector machine: scikit-learn's SVC.

    Parameters
    ----------
    params, max_rows, input
        As for `Sklearn`. By default its columns are filled, scaled and one-hot.

    Examples
    --------
    >>> SVM(params={"C": 10}).label
    'svm(params={C=10})'
    """

    path = "sklearn.svm.SVC"


class RandomForest(Outside):
    """A random forest: scikit-learn's RandomForestClassifier.

    Parameters
    ----------
    params, max_rows, input
        As for `Sklearn`. By default its columns are filled and one-hot, but not scaled.

    Examples
    --------
    >>> RandomForest(params={"n_estimators": 60}).label
    'random_forest(params={n_estimators=60})'
    """

    path = "sklearn.ensemble.RandomForestClassifier"
    faster = "forest"


class ExtraTrees(Outside):
    """Extremely randomised trees: scikit-learn's ExtraTreesClassifier.

    Parameters
    ----------
    params, max_rows, input
        As for `Sklearn`. By default its columns are filled and one-hot, but not scaled.

    Examples
    --------
    >>> ExtraTrees(params={"n_estimators": 60}).label
    'extra_trees(params={n_estimators=60})'
    """

    path = "sklearn.ensemble.ExtraTreesClassifier"


class GradientBoosting(Outside):
    """Gradient boosting: scikit-learn's HistGradientBoostingClassifier.

    Parameters
    ----------
    params, max_rows, input
        As for `Sklearn`. By default its columns are filled and one-hot, but not scaled.

    Examples
    --------
    >>> GradientBoosting(params={"max_iter": 40}).label
    'gradient_boosting(params={max_iter=40})'
    """

    path = "sklearn.ensemble.HistGradientBoostingClassifier"
