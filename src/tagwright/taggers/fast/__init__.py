"""The `fast` model: sparse features, a linear scorer per tag, and a small reranker."""
