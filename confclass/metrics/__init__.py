"""Metrics: each scores predicted classes or supports against the true classes, and knows its direction."""

from confclass.metrics.built_in import BUILT_IN
from confclass.metrics.goal import Goal
from confclass.metrics.lookup import find_metric, find_metrics
from confclass.metrics.metric import Metric

__all__ = ["BUILT_IN", "Goal", "Metric", "find_metric", "find_metrics"]
