"""Vectors for documents and tags, from a pretrained encoder or a fine-tuned copy of one."""

import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from tagwright.compute.arrays import Array, Floats, unit
from tagwright.corpus import Corpus
from tagwright.encoders import Encoder, load_encoder
from tagwright.errors import ModelFileError
from tagwright.extras import require
from tagwright.taggers.pipeline.data import TrainingData
from tagwright.taggers.pipeline.embedding.windows import MOST_WINDOWS, WINDOW_BYTES, Windows
from tagwright.taggers.tagset import TagSet
from tagwright.text.phrases import main_names

_WINDOW_TOKENS = 256
# In characters. The large encoder is half as fast, and a little better only on a smaller corpus.
_MOST_FOR_LARGE, _TEXT_OVERHEAD = 5_000_000, 400
# MPNet is slower again, and worth that for telling kinds apart, which takes more than the subject.
_MOST_FOR_MPNET, _FEWEST_FOR_MPNET = 2_500_000, 200  # characters; documents
TUNED_FILES = (
    "config.json",
    "tokenizer.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    "model.safetensors",
)


@dataclass(eq=False)
class Embedder:
    name: str
    revision: str  # pinned, so that a change on the hub changes no answer
    files: dict[str, Array] | None = None  # a fine-tuned encoder's own files, as bytes
    by_token: bool = True  # see `load_encoder`
    windows: Windows = field(default_factory=Windows)
    reads_inner: bool = False  # whether a probe needs the inner layers

    def __post_init__(self) -> None:
        self.cache: dict[str, Floats] | None = None

    @classmethod
    def open(cls, name: str) -> Self:
        encoder = load_encoder(name)
        embedder = cls(encoder.name, encoder.revision)
        embedder.__dict__["encoder"] = encoder
        return embedder

    @cached_property
    def encoder(self) -> Encoder:
        if self.files is None:
            return load_encoder(self.name, self.revision, by_token=self.by_token)
        if not set(self.files) <= set(TUNED_FILES):
            raise ModelFileError("The model's encoder has files that no encoder has. Train again.")
        with tempfile.TemporaryDirectory() as folder:
            for name, content in self.files.items():
                Path(folder, name).write_bytes(content.data)
            return load_encoder(folder, by_token=self.by_token)

    def caching(self) -> Self:
        """A copy that encodes no text twice, and so keeps them all."""
        copy = self.uncached()
        copy.cache = {}
        return copy

    def uncached(self) -> Self:
        copy = replace(self)
        copy.__dict__["encoder"] = self.encoder
        return copy

    def documents(self, corpus: Corpus) -> tuple[Floats, Floats]:
        """A weighted mean over the windows of the title and text, and the first's inner layers."""
        rows, pieces, weights = [], [], []
        for row, (title, text) in enumerate(zip(corpus.titles, corpus.texts, strict=True)):
            for piece, weight in self.windows.of(title, text):
                rows.append(row)
                pieces.append(piece)
                weights.append(weight)
        last, inner = np.hsplit(self._encoded(pieces), [self.encoder.dimensions])
        vectors = np.zeros((len(corpus), last.shape[1]), np.float32)
        np.add.at(vectors, rows, last * np.array(weights, np.float32)[:, None])
        states = np.zeros((len(corpus), inner.shape[1]), np.float32)
        with_text, firsts = np.unique(np.array(rows, np.intp), return_index=True)
        states[with_text] = inner[firsts]
        return unit(vectors), states

    def tags(self, tags: TagSet, first: int = 0) -> Floats:
        """For the tags from `first` on."""
        return self.texts(describe(tags)[first:])

    def texts(self, texts: Sequence[str]) -> Floats:
        return self.encoder.encode(texts, _WINDOW_TOKENS)

    def _encoded(self, texts: Sequence[str]) -> Floats:
        encode = self.encoder.encode_with_inner if self.reads_inner else self.encoder.encode
        if self.cache is None or not texts:
            return encode(texts, _WINDOW_TOKENS)
        new = [text for text in dict.fromkeys(texts) if text not in self.cache]
        self.cache.update(zip(new, encode(new, _WINDOW_TOKENS), strict=True))
        return np.array([self.cache[text] for text in texts])


def embedder_for(data: TrainingData) -> Embedder:
    """The encoder that the settings name, fine-tuned if they ask for that."""
    settings, examples = data.settings, data.examples
    name = _choose_encoder(data) if settings.encoder == "auto" else settings.encoder
    if not (settings.finetune and len(examples)):
        return Embedder.open(name)
    require("finetune", "torch")
    from tagwright.taggers.pipeline.embedding.finetuning import finetune

    training = examples.take(data.folds[0].training) if data.folds else examples
    return finetune(name, training, settings, data.seed)


def _choose_encoder(data: TrainingData) -> str:
    corpus, names = data.examples.corpus, [own[0] for own in data.wordings]
    sample = corpus.take(np.arange(0, len(corpus), 1 + len(corpus) // 500))
    text = " ".join([*sample.titles, *sample.texts] or names)
    plain = len(text.encode("ascii", "ignore")) >= 0.99 * len(text)
    if not plain or data.vectorizer.lexicon.languages not in ([], ["english"]):
        return "multilingual"
    read = corpus.lengths.clip(max=MOST_WINDOWS * WINDOW_BYTES).sum()
    work = read + _TEXT_OVERHEAD * (len(corpus) + len(names))
    if data.examples.groups.leeway and len(corpus) >= _FEWEST_FOR_MPNET and work <= _MOST_FOR_MPNET:
        return "english-mpnet"
    return "english-large" if data.settings.finetune or work <= _MOST_FOR_LARGE else "english"


def describe(tags: TagSet) -> list[str]:
    """Each tag's name as words, then its description if the vocabulary has one."""
    names = [re.sub(r"[-_/]+", " ", name) for name in main_names(tags.wordings())]
    concepts = map(tags.vocabulary.by_id.get, tags.names)
    return [
        f"{name}: {concept.description}" if concept and concept.description else name
        for name, concept in zip(names, concepts, strict=True)
    ]
