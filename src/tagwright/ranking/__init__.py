"""The small learned ranker that tagging, cleaning and hierarchy share."""

from tagwright.ranking.fitting import fit_ranker
from tagwright.ranking.ranker import Ranker

__all__ = ["Ranker", "fit_ranker"]
