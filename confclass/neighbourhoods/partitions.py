"""Neighbourhoods that learn how to divide the reference: into clusters, or into the leaves of trees."""

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.tree import DecisionTreeClassifier

from confclass.core.arrays import TIE, Floats, Integers, Mask
from confclass.core.parameters import Count, Size
from confclass.core.reference import Query, Reference
from confclass.neighbourhoods.base import Neighbourhood


class Clusters(Neighbourhood):
    """All reference rows in the k-means cluster of the row at hand, whatever k is.

    Soares, Santana, Canuto and de Souto (2006).

    Parameters
    ----------
    size : how many clusters; fewer, if the reference has fewer distinct rows.

    Examples
    --------
    >>> LocalAccuracy(space=Clusters(size=8))
    """

    size: Size = 5

    def fit(self, reference: Reference) -> None:
        # Distinct rows come sorted, so the clusters don't depend on the order of the table.
        distinct, copies = np.unique(reference.points, axis=0, return_counts=True)
        if len(distinct) <= self.size:
            self.centres_ = distinct
        else:
            state = reference.seed.of(self.seed_name).integer() % 2**32
            model = KMeans(self.size, n_init=1, random_state=state)
            self.centres_ = model.fit(distinct, sample_weight=copies).cluster_centers_
        self.cluster_of_ = self._clusters(reference.points)

    def weights(self, query: Query) -> Floats:
        return (self._clusters(query.points)[:, None] == self.cluster_of_).astype(float)

    def _clusters(self, points: Floats) -> Integers:
        distances = cdist(points, self.centres_)
        return (distances <= distances.min(axis=1, keepdims=True) * (1 + TIE)).argmax(axis=1)


class Forest(Neighbourhood):
    """The k reference rows that most often share a leaf with the row at hand, in a forest of its own.

    The distance is 1 less the share of the trees in which two rows share a leaf, so columns that say nothing
    of the class hardly count. The trees are grown on bootstrap samples of the reference's groups. A reference
    row that stands in for a new one is placed only by trees that never drew it. Breiman (2001).

    Parameters
    ----------
    trees : how many trees.
    min_leaf : the fewest distinct rows in a leaf.

    Examples
    --------
    >>> LocalAccuracy(k=20, space=Forest(trees=200))
    """

    trees: Size = 100
    min_leaf: Count = 5

    def fit(self, reference: Reference) -> None:
        rng = reference.seed.of(self.seed_name).rng()
        groups, group_of = np.unique(reference.groups, return_inverse=True)
        points, self.trees_, drawn = _for_trees(reference.points), [], []
        for _ in range(self.trees):
            counts = np.bincount(rng.integers(len(groups), size=len(groups)), minlength=len(groups))[group_of]
            tree = DecisionTreeClassifier(
                min_samples_leaf=self.min_leaf, max_features="sqrt", random_state=rng.integers(2**32)
            )
            self.trees_.append(tree.fit(points, reference.labels, sample_weight=counts))
            drawn.append(counts > 0)
        self.drawn_ = np.column_stack(drawn)  # (reference rows, trees)
        self.leaves_ = self._leaves(points, np.ones_like(self.drawn_))

    def distances(self, query: Query) -> Floats:
        unbiased = csr_array(query.excluded) @ self.drawn_ == 0  # (rows, trees)
        shared = (self._leaves(_for_trees(query.points), unbiased) @ self.leaves_.T).toarray()
        return 1 - shared / np.maximum(unbiased.sum(axis=1, keepdims=True), 1)

    def _leaves(self, points: np.ndarray, asked: Mask) -> csr_array:
        """(rows, the nodes of all trees): 1 for the leaf that a row reaches in each tree that is asked."""
        sizes = np.array([tree.tree_.node_count for tree in self.trees_])
        leaves = np.column_stack([tree.apply(points) for tree in self.trees_]) + sizes.cumsum() - sizes
        places = (asked.nonzero()[0], leaves[asked])
        return csr_array((np.ones(asked.sum()), places), shape=(len(points), sizes.sum()))


def _for_trees(points: Floats) -> np.ndarray:
    """In float32, in which trees work, and with at least one column."""
    if not points.shape[1]:
        return np.zeros((len(points), 1), dtype=np.float32)
    return points.clip(-1e30, 1e30).astype(np.float32)
