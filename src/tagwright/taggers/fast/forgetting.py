"""Removing tags from a model."""

from dataclasses import replace

from tagwright.compute.arrays import Array
from tagwright.taggers.fast.knowledge import Knowledge
from tagwright.taggers.fast.memory import Memory
from tagwright.taggers.fast.usage import Usage
from tagwright.taggers.tagset import TagSet


def keep_tags(
    knowledge: Knowledge, memory: Memory, kept: Array, tags: TagSet
) -> tuple[Knowledge, Memory]:
    """Leave only the tags that `kept` marks, renumbered as in `tags`."""
    usage, histories, trends = knowledge.usage, knowledge.histories, knowledge.trends
    together = usage.together.take(kept.nonzero()[0]).keeping(kept)
    counts = usage.uses[kept], together, usage.mentioned[kept], usage.meant[kept]
    smaller = replace(
        knowledge,
        reader=knowledge.reader.renamed(tags.wordings()),
        weights=knowledge.weights.keeping(kept),
        changes=knowledge.changes.keeping(kept),
        centroids=knowledge.centroids.keeping(kept),
        typical=knowledge.typical[kept],
        usage=Usage(usage.documents, *counts),
        parents=tags.parents,
        histories=replace(histories, tags=histories.tags.keeping(kept)),
        trends=replace(trends, counts=trends.counts.keeping(kept), n_tags=len(tags)),
    )
    return smaller, replace(memory, truth=memory.truth.keeping(kept))
