"""The sources of `fast`, and a pretrained encoder as one more."""

from typing import Annotated, ClassVar

from msgspec import Meta

from tagwright.encoders.encoder import require_encoder
from tagwright.taggers.examples import Examples
from tagwright.taggers.fast import FastTagger
from tagwright.taggers.pipeline.data import TrainingData
from tagwright.taggers.pipeline.evidence.embeddings import Embeddings
from tagwright.taggers.pipeline.settings import PipelineSettings
from tagwright.taggers.pipeline.tagger import PipelineTagger


class DeepSettings(PipelineSettings, frozen=True, kw_only=True):
    # Beside the encoder, more of these cost no time, and a large vocabulary gains from them.
    passes: Annotated[int, Meta(ge=1, le=1000)] = 4
    prune: Annotated[float, Meta(ge=0, le=1)] = 0.025
    candidates: Annotated[int, Meta(ge=1, le=1000)] = 48
    encoder: str = "auto"  # or any name that `load_encoder` takes
    finetune: bool = False
    minutes: Annotated[float, Meta(gt=0)] = 15  # of fine-tuning, at most
    epochs: Annotated[int, Meta(ge=1, le=1000)] = 4  # likewise


class DeepTagger(PipelineTagger):
    settings_type = DeepSettings
    sources: ClassVar = [*FastTagger.sources, Embeddings]
    built_in = "deep.json"
    names_suffice = True
    threaded = False

    @classmethod
    def prepare(cls, examples: Examples, settings: DeepSettings, seed: int) -> TrainingData:
        require_encoder()
        if not settings.finetune:
            return super().prepare(examples, settings, seed)
        # One fold only: the reranker must learn from documents that are new to the encoder.
        wanted = settings.documents_to_hold_out(len(examples), len(examples.tags))
        held_out = min(wanted // 3, len(examples) // 6)
        return TrainingData.of(examples, settings, seed, held_out, n_folds=1)

    @property
    def checkpointed(self) -> bool:
        return bool(self.settings.finetune)
