"""The `deep` model: `fast`, with a pretrained encoder as one more witness for its reranker."""
