"""Finding the spellings of one concept, lists typed as one tag, and personal noise."""

from tagwright.cleaning.cleaner import clean

__all__ = ["clean"]
