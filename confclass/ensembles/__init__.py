"""Ensemble methods: each plans which rows, columns and labels a member sees."""

from confclass.ensembles.base import Ensemble
from confclass.ensembles.boosting import Boosting
from confclass.ensembles.output_codes import ECOC
from confclass.ensembles.sampling import MFS, Bagging, Single
from confclass.ensembles.specialists import ByGroup, Regions

__all__ = ["ECOC", "MFS", "Bagging", "Boosting", "ByGroup", "Ensemble", "Regions", "Single"]
