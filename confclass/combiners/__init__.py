"""Combiners: each turns a team's profile, and its members' confidence, into one support per class."""

from confclass.combiners.base import Combiner, weighted_average
from confclass.combiners.blending import Blend
from confclass.combiners.dynamic import Dynamic, DynamicAverage
from confclass.combiners.filtering import FilteredMean, FilteredVote
from confclass.combiners.fixed import Borda, Max, Mean, Median, Min, Product, Sum, Vote
from confclass.combiners.integrals import Choquet, Sugeno
from confclass.combiners.local_blending import LocalBlend, SoftmaxMean
from confclass.combiners.oracle import Oracle
from confclass.combiners.presets import KNOP, OLA, DesP, KnoraE, KnoraU, MetaDES
from confclass.combiners.selection import Greedy, SingleBest
from confclass.combiners.stacking import Stacking
from confclass.combiners.templates import DecisionTemplates, DempsterShafer
from confclass.combiners.weighted import DynamicBest, TopMean, TopVote, WeightedMean, WeightedVote

__all__ = [
    "KNOP",
    "OLA",
    "Blend",
    "Borda",
    "Choquet",
    "Combiner",
    "DecisionTemplates",
    "DempsterShafer",
    "DesP",
    "Dynamic",
    "DynamicAverage",
    "DynamicBest",
    "FilteredMean",
    "FilteredVote",
    "Greedy",
    "KnoraE",
    "KnoraU",
    "LocalBlend",
    "Max",
    "Mean",
    "Median",
    "MetaDES",
    "Min",
    "Oracle",
    "Product",
    "SingleBest",
    "SoftmaxMean",
    "Stacking",
    "Sugeno",
    "Sum",
    "TopMean",
    "TopVote",
    "Vote",
    "WeightedMean",
    "WeightedVote",
    "weighted_average",
]
