"""Latent Dirichlet allocation. tomotopy fits it; the result is plain arrays that need no extra."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tagwright.compute.arrays import Floats
from tagwright.compute.kernel import kernel
from tagwright.compute.sparse import Sparse
from tagwright.compute.threads import slices
from tagwright.errors import InputError
from tagwright.extras import require
from tagwright.progress import track

_SWEEPS_PER_REPORT = 10


@dataclass(eq=False)
class Topics:
    counts: Floats  # how often each word (row) was assigned to each topic (column)
    alpha: float  # the prior weight of each topic in a document
    beta: float  # the prior weight of each word in a topic

    @cached_property
    def topic_shares(self) -> Floats:
        """p(topic)"""
        sizes = self.counts.sum(axis=0, dtype=np.float64)
        return np.asarray(sizes / sizes.sum())

    @cached_property
    def word_given_topic(self) -> Floats:
        """p(word | topic), with a row for each word."""
        smoothed = self.counts.astype(np.float64) + self.beta
        return np.asarray(smoothed / smoothed.sum(axis=0))

    @cached_property
    def word_shares(self) -> Floats:
        """p(word)"""
        return np.asarray(self.word_given_topic @ self.topic_shares)

    @cached_property
    def topic_given_word(self) -> Floats:
        """p(topic | word), with a row for each word."""
        return np.asarray(self.word_given_topic * self.topic_shares / self.word_shares[:, None])

    def infer(self, bags: Sparse, sweeps: int = 20) -> Floats:
        """p(topic | document) for rows of word counts. It draws nothing, so it always repeats."""
        return _infer(bags, self.word_given_topic, self.alpha, sweeps)


def fit_topics(
    bags: Sparse,
    n_words: int,
    n_topics: int,
    *,
    alpha: float,
    beta: float = 0.01,
    sweeps: int = 1000,
    seed: int = 0,
) -> Topics:
    """Gibbs sampling over rows of word counts."""
    require("topics", "tomotopy")
    import tomotopy

    if not len(bags.columns):
        raise InputError("There are no words to learn topics from.")
    model = tomotopy.LDAModel(k=n_topics, alpha=alpha, eta=beta, seed=seed)
    model.optim_interval = 0  # keep the prior symmetric
    for row in np.flatnonzero(bags.lengths).tolist():
        words, counts = bags.row(row)
        model.add_doc(list(map(str, np.repeat(words, counts.astype(np.int64)).tolist())))
    for run in track("Finding topics", runs := slices(sweeps, _SWEEPS_PER_REPORT), len(runs)):
        # With several workers the samples would depend on their number.
        model.train(run.stop - run.start, workers=1)
    numbers = np.array(list(map(int, model.vocabs)))
    assigned = np.zeros((n_words, n_topics), np.float32)
    for document in model.docs:
        np.add.at(assigned, (numbers[document.words], document.topics), 1)
    return Topics(assigned, alpha, beta)


@kernel
def _infer(bags: Sparse, word_given_topic: Floats, alpha: float, sweeps: int) -> Floats:
    """Expectation-maximisation: share each word among the topics, then add up the shares."""
    n_topics = word_given_topic.shape[1]
    mixtures = np.empty((len(bags.starts) - 1, n_topics), np.float32)
    for row in range(len(mixtures)):
        mixture = np.ones(n_topics)
        for _ in range(sweeps):
            shares = np.zeros(n_topics)
            for i in range(bags.starts[row], bags.starts[row + 1]):
                word, total = word_given_topic[bags.columns[i]], 0.0
                for topic in range(n_topics):
                    total += word[topic] * mixture[topic]
                for topic in range(n_topics):
                    shares[topic] += word[topic] * (bags.values[i] / total)
            mixture = mixture * shares + alpha
        mixtures[row] = mixture / mixture.sum()
    return mixtures
