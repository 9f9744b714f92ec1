"""A collection's topics and labelled instances, from which classifiers learn."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, get_args

import numpy as np
from msgspec import Meta

from tagwright.compute import sparse
from tagwright.compute.arrays import Floats, Ints
from tagwright.errors import InputError
from tagwright.extras import require
from tagwright.hierarchy.published.features import FEATURE_SETS, Features
from tagwright.hierarchy.published.labels import distant_labels
from tagwright.hierarchy.usage import TagUsage
from tagwright.settings import Settings, parse_settings
from tagwright.topics import fit_topics

if TYPE_CHECKING:
    from tagwright.hierarchy.published.classifiers import Classifier

ClassifierName = Literal["svm", "adaboost", "logistic", "tree"]
CLASSIFIERS = get_args(ClassifierName)
FEWEST_EDGES = 5

_SMALLEST_BAG = 3
_ALPHA = 0.05  # for each topic, as published for 1,000 of them


class TopicSettings(Settings, frozen=True):
    # By default the square root of the number of tag uses, which is what the published 1,000 are.
    topics: Annotated[int, Meta(ge=2, le=32767)] | None = None
    sweeps: Annotated[int, Meta(ge=1)] = 1000
    threshold: Annotated[float, Meta(ge=0, lt=1)] = 0.001  # the least p(narrower | broader)
    least_pool: Annotated[int, Meta(ge=1)] = 10  # unplaced tags that are worth another layer
    classifier: ClassifierName = "svm"
    features: Literal[
        "all", "co-occurrence", "both", "similarity", "distribution", "association"
    ] = "all"
    tune: bool = True
    folds: Annotated[int, Meta(ge=2)] = 10


@dataclass(frozen=True, eq=False)
class RelationData:
    settings: TopicSettings
    seed: int
    features: Features
    instances: Ints  # rows of narrower, broader and context
    truth: Ints
    values: Floats  # each instance's features
    pairs: Ints  # a random number from 0 for each pair of tags, whatever its order and context

    @classmethod
    def of(cls, usage: TagUsage, chosen: Mapping[str, Any], seed: int) -> Self:
        require("topics", "tomotopy", "sklearn")
        settings = parse_settings(TopicSettings, chosen)
        bags = usage.resources[usage.resources.sum(axis=1) >= _SMALLEST_BAG]
        if not bags.nnz:
            raise InputError("Topics need items with three tags or more. Use the default method.")
        n_topics = settings.topics or int(np.clip(np.sqrt(bags.sum()), 2, 1000))
        topics = fit_topics(
            sparse.from_scipy(bags.sorted_indices()),
            len(usage),
            n_topics,
            alpha=_ALPHA,
            sweeps=settings.sweeps,
            seed=seed,
        )
        instances, truth = distant_labels(usage, topics, settings.threshold, seed)
        distinct, pairs = np.unique(np.sort(instances[:, :2]), axis=0, return_inverse=True)
        if (n_edges := len(set(pairs[truth]))) < FEWEST_EDGES or truth.all():
            raise InputError(
                f"Only {n_edges} known edges join tags that share topics, and learning takes "
                f"{FEWEST_EDGES}. Give more --knowledge, or use the default method."
            )
        pairs = np.random.default_rng(seed).permutation(len(distinct))[pairs]
        features = Features(usage, topics)
        return cls(settings, seed, features, instances, truth, features.of(instances), pairs)

    def classifier(self, name: str, feature_set: str, rows: Ints) -> "Classifier":
        """A classifier that has learned from the instances that `rows` marks."""
        from tagwright.hierarchy.published.classifiers import new_classifier, tuned

        classifier = new_classifier(name, self.seed)
        values, truth = self.values[rows][:, FEATURE_SETS[feature_set]], self.truth[rows]
        if name == "svm" and self.settings.tune:
            pairs = np.unique(self.pairs[rows], return_inverse=True)[1]
            classifier = tuned(classifier, values, truth, pairs, self.settings.folds)
        return classifier.fit(values, truth)
