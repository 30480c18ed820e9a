"""Decisions: each turns supports into a class, a set of classes or no answer."""

from confclass.decisions.base import Decided, Decision
from confclass.decisions.conformal import Conformal
from confclass.decisions.cut import Cut
from confclass.decisions.fixed import Largest, LeastCost
from confclass.decisions.reject import Reject

__all__ = ["Conformal", "Cut", "Decided", "Decision", "Largest", "LeastCost", "Reject"]
