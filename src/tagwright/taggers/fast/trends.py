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

    def adding(self, dates: Floats, truth: Sparse) -> "Trends":
        """Count more documents. Later ones fill the last period, then open another."""
        dated = np.flatnonzero(~np.isnan(dates))
        if not len(self.ends) or not len(dated):
            return self
        used = truth.take(dated[np.argsort(dates[dated], kind="stable")])
        when = np.sort(dates[dated])[used.row_numbers()]
        sizes = np.bincount(self.counts.row_numbers(), self.counts.values, len(self.ends))
        later, ends, full = when[when > self.ends[-1]], self.ends, max(int(np.median(sizes)), 1)
        if len(later):
            room = max(full - int(sizes[-1]), 0)
            cuts = later[room - 1 if room else full - 1 :: full]
            ends = np.unique(np.concatenate([ends[: -1 if room else None], cuts, later[-1:]]))
        periods = np.concatenate([self.counts.row_numbers(), np.searchsorted(ends, when)])
        dropped = max(len(ends) - 2 * _PERIODS, 0)  # the oldest periods are joined
        tags = np.concatenate([self.counts.columns, used.columns])
        values = np.concatenate([self.counts.values, used.values])
        shape = len(ends) - dropped, self.n_tags
        counts = sparse.from_pairs((periods - dropped).clip(0), tags, shape, values)
        return Trends(ends[dropped:], counts, self.n_tags)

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
