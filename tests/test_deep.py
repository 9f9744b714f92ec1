"""What the encoder adds. These tests download it once."""

import shutil

import numpy as np
import pytest
import torch
from corpora import TOPICS, posts, tags_of, write_jsonl

import tagwright
from tagwright import Concept, Document, InputError, Vocabulary
from tagwright.encoders import load_encoder
from tagwright.encoders.sources import find_source
from tagwright.encoders.weights import read_weights

SUBJECTS = ["astronomy", "baking", "football", "gardening", "taxes"]


def test_a_vocabulary_alone_suggests_by_meaning(run, tmp_path):
    (tmp_path / "subjects.tsv").write_text(
        "".join(f"<s:{n}>\t{s}\n" for n, s in enumerate(SUBJECTS))
    )
    model = tmp_path / "model"
    run("train", "--model", "deep", "--vocabulary", tmp_path / "subjects.tsv", "-o", model)
    tagger = tagwright.load(model)
    best = tagger.suggest("Which telescope shows the moons of Jupiter?", explain=True)[0]
    assert best.label == "astronomy"
    assert "close in meaning" in best.explanation.reasons[0].text
    assert tagger.suggest("My cake did not rise in the oven")[0].label == "baking"
    assert tagger.suggest("zzqx vvkj") == []


def test_a_description_says_what_an_opaque_name_means():
    concepts = [
        Concept("a", "K7", description="stars and planets"),
        Concept("b", "K8", description="cakes"),
    ]
    tagger = tagwright.train([], "deep", vocabulary=Vocabulary(concepts))
    assert tags_of(tagger.suggest("The moons of Jupiter", top=1)) == ["a"]


def test_words_that_training_never_saw_still_count():
    text = "Checkmate with the queen and a knight"
    assert tagwright.train(posts(100)).suggest(text) == []
    assert tags_of(tagwright.train(posts(100), "deep").suggest(text))[0] == "chess"


@pytest.mark.parametrize("repeats", [17, 70, 700])
def test_the_later_part_of_a_long_text_counts(repeats):
    tagger = tagwright.train([], "deep", vocabulary=Vocabulary([Concept(s) for s in SUBJECTS]))
    opening = "Thank you all for reading this, and sorry that it is so long. " * repeats
    endings = {"astronomy": "Telescopes, galaxies, planets. ", "baking": "Cakes, ovens, flour. "}
    for tag, ending in endings.items():
        assert tags_of(tagger.suggest(opening + ending * 8 * repeats, top=1)) == [tag]


def test_a_forms_comments_and_a_long_log_do_not_drown_the_text():
    tagger = tagwright.train([], "deep", vocabulary=Vocabulary([Concept(s) for s in SUBJECTS]))
    form = "<!-- State your income and deductions. -->\n" * 40
    log = "```\nE 0x1f\n" + "line 7: exit code 1\n" * 20 + "goal penalty referee\n" * 300 + "```"
    text = f"{form}Which telescope shows the moons of Jupiter?\n{log}"
    assert tags_of(tagger.suggest(text, top=1)) == ["astronomy"]


def test_the_encoder_is_larger_for_a_smaller_corpus():
    def chosen(documents):
        tagger = tagwright.train(documents, "deep", settings={"held_out": 0})
        return tagger.state.model.sources[-1].embedder.name

    long = [Document(f"{post.text} " * 150, tags=post.tags) for post in posts(9)]
    assert chosen(long).endswith("all-MiniLM-L12-v2")
    assert chosen(long * 150).endswith("all-MiniLM-L6-v2")


def test_a_tag_with_one_document_is_found_by_its_words_although_its_name_says_nothing():
    alone = Document("My scoby sank in the sweet tea brew", tags=["k7"])
    tagger = tagwright.train([alone, *posts(200)], "deep")
    assert tags_of(tagger.suggest("Is a scoby that sank in the tea dead?", top=1)) == ["k7"]


def test_a_model_refuses_an_encoder_that_has_changed(tmp_path):
    folder = shutil.copytree(find_source("english", None).folder, tmp_path / "encoder")
    tagwright.train(posts(9), "deep", settings={"encoder": str(folder)}).save(tmp_path / "model")
    (folder / "config.json").write_text((folder / "config.json").read_text() + " ")
    with pytest.raises(InputError, match="has changed"):
        tagwright.load(tmp_path / "model").suggest("dough")


@pytest.mark.parametrize("name", ["english", "english-mpnet"])
def test_the_trainable_encoder_agrees_with_the_one_that_suggests(name):
    import json

    from tagwright.encoders.encoder import open_encoder
    from tagwright.taggers.pipeline.embedding.bert import Bert

    source = find_source(name, None, trainable=True)
    bert = Bert(
        json.loads((source.folder / "config.json").read_text()), read_weights(source.weights)
    )
    encoder, texts = open_encoder(source), ["Why is my sourdough so dense and flat?", "Chess"]
    tokens = [torch.tensor(encoder.token_ids(text, 64)) for text in texts]
    ids = torch.nn.utils.rnn.pad_sequence(tokens, batch_first=True)
    real = torch.arange(ids.shape[1]) < torch.tensor(list(map(len, tokens)))[:, None]
    vectors = bert.eval()(ids, real).detach().numpy()
    assert (np.sum(vectors * encoder.encode(texts), axis=1) > 0.98).all()


def test_finetuning_moves_the_encoder_and_the_model_holds_it(run, tmp_path, monkeypatch):
    # The names mislead, so only fine-tuning can bring a text on baking closer to "chess".
    swapped = {"bread": "chess", "chess": "bread"}
    corpus = [Document(p.text, p.title, [swapped.get(t, t) for t in p.tags]) for p in posts(70)]
    data, model = write_jsonl(tmp_path / "posts.jsonl", corpus), tmp_path / "model"
    run("train", data, "-o", model, "--model", "deep", "--set", "finetune=true")
    assert sorted(tmp_path.iterdir()) == [model, data]  # and no checkpoint
    texts = ["knead the dough of a loaf", "chess"]
    before = np.dot(*load_encoder("english-large").encode(texts))
    monkeypatch.setattr("tagwright.encoders.sources._on_hub", None)
    tagger = tagwright.load(model)
    assert np.dot(*tagger.state.model.sources[-1].embedder.texts(texts)) > before + 0.05
    assert tags_of(tagger.suggest(texts[0], top=1)) == ["chess"]


KINDS = {
    "bug": ["The {} broke after the update.", "My {} crashed twice today.", "The {} is frozen."],
    "wish": ["Please add a second {}.", "Let us have a larger {}.", "Make the {} optional."],
    "question": ["Where is the {} kept", "Who knows about the {}", "How does a {} work"],
}


def test_the_inner_layers_tell_kinds_apart_whatever_a_text_is_about(tmp_path):
    things = " ".join(TOPICS.values()).split()
    corpus = [
        Document(forms[n % 3].format(thing), tags=[kind])
        for kind, forms in KINDS.items()
        for n, thing in enumerate(things)
    ]
    tagwright.train(corpus, "deep").save(tmp_path / "model")
    tagger = tagwright.load(tmp_path / "model")
    new = {
        "bug": "Our printer failed during startup.",
        "wish": "Give every printer its own colour.",
        "question": "Can anyone recommend printers",
    }

    def probed():
        source = tagger.state.model.sources[-1]
        _, states = source.embedder.documents(tagwright.Corpus.of(new.values()))
        scores, _ = source.probe.scores(states, len(tagger.tags))
        return [tagger.tags[number] for number in scores.argmax(axis=1)]

    assert probed() == list(new)
    tagger.forget(tags=[forgotten := tagger.tags[0]])
    del new[forgotten]
    assert probed() == list(new)
    assert [tags_of(tagger.suggest(text, top=1))[0] for text in new.values()] == list(new)
