"""People's corrections: storing them, and keeping a model in step with them."""
