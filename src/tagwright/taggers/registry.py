"""Models by name: training one, and loading one."""

import pkgutil
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tagwright.corpus import Corpus
from tagwright.errors import InputError
from tagwright.extras import require
from tagwright.files import PathLike
from tagwright.settings import parse_settings
from tagwright.taggers.arguments import Vocabularies, check_choices, vocabulary_for
from tagwright.taggers.base import Documents, Record, Tagger
from tagwright.taggers.examples import Examples, fingerprints
from tagwright.taggers.modelfile import read_model
from tagwright.taggers.neural.launch import checkpointing

# Named, not imported, so that a model's libraries load only when it is used.
MODELS = {
    "fast": "tagwright.taggers.fast.tagger:FastTagger",
    "deep": "tagwright.taggers.deep.tagger:DeepTagger",
    "itag": "tagwright.taggers.itag.tagger:ItagTagger",
    "itag-encoder": "tagwright.taggers.itag.tagger:EncoderTagger",
    "itag-path": "tagwright.taggers.itag.tagger:PathTagger",
    "popular": "tagwright.taggers.published.popular:PopularTagger",
    "svm": "tagwright.taggers.published.svm:SvmTagger",
    "lda": "tagwright.taggers.published.lda:LdaTagger",
    "ttm": "tagwright.taggers.published.ttm:TtmTagger",
    "maxide": "tagwright.taggers.published.maxide:MaxideTagger",
    "tag2word": "tagwright.taggers.published.tag2word:Tag2WordTagger",
    "tagspace": "tagwright.taggers.published.tagspace:TagSpaceTagger",
    "abc": "tagwright.taggers.published.abc:AbcTagger",
    "lstm": "tagwright.taggers.published.lstm:LstmTagger",
    "avg-lstm": "tagwright.taggers.published.lstm:AverageTagger",
    "vab-lstm": "tagwright.taggers.published.lstm:AttentiveTagger",
    "tlstm": "tagwright.taggers.published.tlstm:TlstmTagger",
    "han": "tagwright.taggers.published.han:HanTagger",
    "han-ave": "tagwright.taggers.published.han:AverageTagger",
    "han-max": "tagwright.taggers.published.han:MaxTagger",
    "jman": "tagwright.taggers.published.jman:JmanTagger",
}


def tagger_type(model: str) -> type[Tagger]:
    if model not in MODELS:
        raise InputError(f"There is no model {model!r}. The models are: {', '.join(MODELS)}.")
    try:
        kind: type[Tagger] = pkgutil.resolve_name(MODELS[model])
    except ModuleNotFoundError as error:
        if error.name == "torch":
            require("neural", "torch")
        raise
    return kind


def train(
    documents: Documents,
    model: str = "fast",
    *,
    vocabulary: Vocabularies = (),
    label_language: str | None = None,
    ignore_tags: Sequence[str] = (),
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    checkpoint: PathLike | None = None,
) -> Tagger:
    """Learn from tagged documents. `settings` are the model's own, as with `--set`.

    A neural model keeps its progress in the file `checkpoint`, and resumes from it.
    """
    kind = tagger_type(model)
    settings = settings or {}
    preset = getattr(kind.settings_type, "presets", {}).get(str(settings.get("preset")), {})
    chosen = parse_settings(kind.settings_type, {**preset, **settings})
    check_choices(ignore_tags, seed)
    corpus = Corpus.of(documents)
    vocabulary = vocabulary_for(corpus, vocabulary, label_language)
    examples = Examples.for_training(corpus, vocabulary, ignore_tags, kind.names_suffice)
    with checkpointing(checkpoint):
        state, validation = kind.fit(examples, chosen, int(seed))
    trained_on = None if chosen.shareable else np.sort(fingerprints(examples.corpus))
    record = Record(examples.tags, int(seed), len(examples), validation, trained_on)
    return kind(model, chosen, record, state)


def load(path: PathLike) -> Tagger:
    """Open a saved model."""
    file = read_model(path)
    if file.model == "checkpoint":
        raise InputError(f"{path} is an unfinished run. Repeat its train command to get a model.")
    if file.model not in MODELS:
        raise InputError(f"{path} holds a {file.model!r} model, which needs a newer tagwright.")
    kind = tagger_type(file.model)
    settings, record = file.part("settings", kind.settings_type), file.part("record", Record)
    return kind(file.model, settings, record, file.part("state", kind.state_type))
