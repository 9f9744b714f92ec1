"""The default model."""

from typing import ClassVar

from tagwright.taggers.pipeline.evidence.authors import Authors
from tagwright.taggers.pipeline.evidence.cooccurrence import TagCooccurrence
from tagwright.taggers.pipeline.evidence.form import Form
from tagwright.taggers.pipeline.evidence.mentions import Mentions
from tagwright.taggers.pipeline.evidence.text import TextScores
from tagwright.taggers.pipeline.evidence.trends import Trends
from tagwright.taggers.pipeline.tagger import PipelineTagger


class FastTagger(PipelineTagger):
    sources: ClassVar = [TextScores, Mentions, Form, TagCooccurrence, Authors, Trends]
    built_in = "fast.json"
    batch_characters = 1_000_000  # each stage's tables then stay in the cache for longer
