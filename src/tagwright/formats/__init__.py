"""One reader or writer per file format."""

from tagwright.formats.documents import read, read_batches
from tagwright.formats.options import ReadOptions
from tagwright.formats.vocabularies import read_vocabulary

__all__ = ["ReadOptions", "read", "read_batches", "read_vocabulary"]
