"""Which tags are in fashion at a given time."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from tagwright.compute import sparse
from tagwright.compute.arrays import Floats, Ints
from tagwright.compute.kernel import kernel
from tagwright.compute.sparse import Sparse
from tagwright.taggers.fast.evidence import Evidence

_PERIODS = 32  # of equally many documents, so that they suit any pace of writing
_SMALLEST_PERIOD = 10
_FADING = (0.5, 0.88)  # from one period to the next, for the short and the long trend
_PRIOR_USES = 2.0


@dataclass(eq=False)
class Trends:
    ends: Floats  # the last date of each period
    counts: Sparse  # by period: the uses of each tag
    n_tags: int

    @classmethod
    def of(cls, dates: Floats, truth: Sparse, n_tags: int) -> Self:
        dated = np.flatnonzero(~np.isnan(dates))
        n_periods = min(_PERIODS, len(dated) // _SMALLEST_PERIOD)
        if not n_periods:
            return cls(np.empty(0), sparse.empty(0), n_tags)
        ends = np.unique(np.quantile(dates[dated], np.linspace(0, 1, n_periods + 1)[1:]))
        used = truth.take(dated)
        periods = np.searchsorted(ends, dates[dated])[used.row_numbers()]
        return cls(ends, sparse.from_pairs(periods, used.columns, (len(ends), n_tags)), n_tags)

    @cached_property
    def table(self) -> Floats:
        """[period, tag, short or long]: the log ratio of a tag's recent uses to its usual share."""
        usual = np.bincount(self.counts.columns, self.counts.values, self.n_tags)
        usual = usual / max(usual.sum(), 1)
        recent = np.zeros((self.n_tags, len(_FADING)))
        table = np.empty((len(self.ends), *recent.shape), np.float32)
        for period in range(len(self.ends)):
            tags, counts = self.counts.row(period)
            recent *= _FADING
            recent[tags] += counts[:, None]
            expected = usual[:, None] * recent.sum(axis=0)
            table[period] = np.log((recent + _PRIOR_USES) / (expected + _PRIOR_USES))
        return table

    def add_evidence(self, now: Floats, candidates: Ints, evidence: Evidence) -> None:
        """A document whose `now` is NaN gets none."""
        if len(self.ends):
            _add_evidence(self.ends, self.table, now, candidates, evidence)


@kernel
def _add_evidence(
    ends: Floats, table: Floats, now: Floats, candidates: Ints, evidence: Evidence
) -> None:
    for document in range(len(now)):
        if np.isnan(now[document]):
            continue
        period = len(ends) - 1
        while period > 0 and ends[period - 1] >= now[document]:
            period -= 1
        for slot, tag in enumerate(candidates[document]):
            evidence[document, slot].trend_short = table[period, tag, 0]
            evidence[document, slot].trend_long = table[period, tag, 1]
