"""Methods known by name in the literature, each a fixed pair of a measure and a combiner."""

from confclass.combiners.presets.one_member import LCA, MCB, MLA, OLA, APosteriori, APriori, Rank
from confclass.combiners.presets.probabilistic import RRC, DesKL, Exponential, Logarithmic, MinimumDifference
from confclass.combiners.presets.several_members import (
    KNOP,
    DesClustering,
    DesKNN,
    DesMI,
    DesP,
    KnoraE,
    KnoraU,
    MetaDES,
)

__all__ = [
    "KNOP",
    "LCA",
    "MCB",
    "MLA",
    "OLA",
    "RRC",
    "APosteriori",
    "APriori",
    "DesClustering",
    "DesKL",
    "DesKNN",
    "DesMI",
    "DesP",
    "Exponential",
    "KnoraE",
    "KnoraU",
    "Logarithmic",
    "MetaDES",
    "MinimumDifference",
    "Rank",
]
