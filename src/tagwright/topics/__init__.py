"""The one LDA wrapper."""

from tagwright.topics.lda import Topics, fit_topics

__all__ = ["Topics", "fit_topics"]
