"""How another model adds its own evidence to that of `fast`."""

from collections.abc import Callable
from typing import NamedTuple

from tagwright.compute.arrays import Floats, Ints
from tagwright.compute.sparse import Sparse
from tagwright.corpus import Corpus


class Testimony(NamedTuple):
    """What a witness says about a batch of documents.

    Its first kind of evidence is the document's kinship to the corpus, from 0 for none to about 1.
    """

    nominated: Sparse  # by document: tags, and how much to raise their priority as candidates
    evidence: Callable[[Ints], Floats]  # on the candidates: [document, slot, kind of evidence]


Witness = Callable[[Corpus], Testimony]
