"""The settings that every model built on the pipeline has."""

from typing import Annotated

from msgspec import Meta

from tagwright.settings import Settings

_HELD_OUT, _MOST_HELD_OUT = 6000, 20_000


class PipelineSettings(Settings, frozen=True, kw_only=True):
    language: str = "auto"  # a Snowball stemmer's name, or "none"
    cost: Annotated[float, Meta(gt=0, le=1000)] = 0.35  # C of the linear scorers
    passes: Annotated[int, Meta(ge=1, le=1000)] = 3
    negatives: Annotated[int, Meta(ge=1, le=1000)] = 20  # hard ones, for each document
    prune: Annotated[float, Meta(ge=0, le=1)] = 0.04  # smaller weights are dropped
    candidates: Annotated[int, Meta(ge=1, le=1000)] = 24
    held_out: Annotated[int, Meta(ge=0)] | None = None  # documents that the reranker learns on

    def documents_to_hold_out(self, n_documents: int, n_tags: int) -> int:
        """Where most tags are rare, the reranker has more to learn, and gains from more."""
        if self.held_out is not None:
            return self.held_out
        wanted = has_rare_tags(n_documents, n_tags) * n_documents // 5
        return min(max(_HELD_OUT, wanted), _MOST_HELD_OUT)


def has_rare_tags(n_documents: int, n_tags: int) -> bool:
    return n_tags > n_documents / 10
