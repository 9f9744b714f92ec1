"""The arguments that `train`, `audit` and `compare` share."""

import os
from collections.abc import Sequence

from tagwright.corpus import Corpus
from tagwright.errors import InputError
from tagwright.files import PathLike
from tagwright.vocabulary import Vocabulary

Vocabularies = Vocabulary | PathLike | Sequence[PathLike] | None


def check_choices(ignore_tags: Sequence[str], seed: int) -> None:
    if isinstance(ignore_tags, str):
        raise InputError("ignore_tags takes a list of patterns, not a string.")
    if not 0 <= seed < 2**32:
        raise InputError(f"The seed must be from 0 to {2**32 - 1}, not {seed}.")


def vocabulary_for(corpus: Corpus, given: Vocabularies, language: str | None = None) -> Vocabulary:
    """Files are read with their labels in `language`, by default that of the corpus."""
    if isinstance(given, Vocabulary):
        return given
    if not given:
        return Vocabulary()
    from tagwright.formats import read_vocabulary
    from tagwright.text.stems import language_code

    paths = [given] if isinstance(given, str | os.PathLike) else given
    return read_vocabulary(*paths, language=language or language_code(corpus))
