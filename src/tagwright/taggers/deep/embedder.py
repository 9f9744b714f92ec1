"""Vectors for documents and tags, from a pretrained encoder or a fine-tuned copy of one."""

import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from tagwright.compute.arrays import Array, Floats
from tagwright.corpus import Corpus
from tagwright.encoders import Encoder, load_encoder
from tagwright.errors import ModelFileError
from tagwright.taggers.tagset import TagSet
from tagwright.text.phrases import main_names

_WINDOW_BYTES, _WINDOW_TOKENS, _MOST_WINDOWS = 1000, 256, 4
MOST_READ = _WINDOW_BYTES * _MOST_WINDOWS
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

    def __post_init__(self) -> None:
        self.seen: dict[str, Floats] | None = None

    @classmethod
    def open(cls, name: str) -> Self:
        encoder = load_encoder(name)
        embedder = cls(encoder.name, encoder.revision)
        embedder.__dict__["encoder"] = encoder
        return embedder

    @cached_property
    def encoder(self) -> Encoder:
        if self.files is None:
            return load_encoder(self.name, self.revision)
        if not set(self.files) <= set(TUNED_FILES):
            raise ModelFileError("The model's encoder has files that no encoder has. Train again.")
        with tempfile.TemporaryDirectory() as folder:
            for name, content in self.files.items():
                Path(folder, name).write_bytes(content.data)
            return load_encoder(folder)

    def remembering(self) -> Self:
        """A copy that encodes no text twice, and so keeps them all."""
        copy = replace(self)
        copy.__dict__.update(encoder=self.encoder, seen={})
        return copy

    def documents(self, corpus: Corpus) -> Floats:
        """A weighted mean over the first few windows of the title and text."""
        rows, pieces, weights = [], [], []
        for row, (title, text) in enumerate(zip(corpus.titles, corpus.texts, strict=True)):
            whole = whole_text(title, text)[:MOST_READ].encode(errors="replace")
            for number, start in enumerate(range(0, len(whole), _WINDOW_BYTES)[:_MOST_WINDOWS]):
                window = whole[start : start + _WINDOW_BYTES]
                rows.append(row)
                pieces.append(window.decode(errors="ignore"))
                weights.append(len(window) / _WINDOW_BYTES / (1 + number) ** 0.5 if number else 1)
        vectors = np.zeros((len(corpus), self.encoder.dimensions), np.float32)
        np.add.at(vectors, rows, self.texts(pieces) * np.array(weights, np.float32)[:, None])
        return unit(vectors)

    def tags(self, tags: TagSet, first: int = 0) -> Floats:
        """For the tags from `first` on."""
        return self.texts(describe(tags)[first:])

    def texts(self, texts: Sequence[str]) -> Floats:
        if self.seen is None or not texts:
            return self.encoder.encode(texts, _WINDOW_TOKENS)
        new = [text for text in dict.fromkeys(texts) if text not in self.seen]
        self.seen.update(zip(new, self.encoder.encode(new, _WINDOW_TOKENS), strict=True))
        return np.array([self.seen[text] for text in texts])


def whole_text(title: str, text: str) -> str:
    return f"{title}\n{text}".strip()


def describe(tags: TagSet) -> list[str]:
    """Each tag's name as words, then its description if the vocabulary has one."""
    names = [re.sub(r"[-_/]+", " ", name) for name in main_names(tags.wordings())]
    concepts = map(tags.vocabulary.by_id.get, tags.names)
    return [
        f"{name}: {concept.description}" if concept and concept.description else name
        for name, concept in zip(names, concepts, strict=True)
    ]


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9))
