import json
import os
import select
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

import tagwright
from tagwright.cleaning import clean
from tagwright.encoders import load_encoder

hub = pytest.importorskip("huggingface_hub")
pytest.importorskip("onnxruntime")

WORDS = "[UNK] [CLS] [SEP] bread rye oven laptop cable".split()
WIDTH = 16
TEXTS = ["bread", "rye bread oven", "", "laptop cable " * 40, "\ud800 面包"]


def write_json(path, value):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(value))


@pytest.fixture
def folder(tmp_path):
    """A one-layer BERT with random weights."""
    layer = "encoder.layer.0"
    square = [f"{layer}.attention.{name}" for name in ("self.query", "self.key", "self.value")]
    square += [f"{layer}.{name}.dense" for name in ("attention.output", "intermediate", "output")]
    norms = ["embeddings", f"{layer}.attention.output", f"{layer}.output"]
    shapes = {f"{name}.weight": (WIDTH, WIDTH) for name in square}
    shapes |= {f"{name}.bias": WIDTH for name in square}
    shapes |= {f"{name}.LayerNorm.{part}": WIDTH for name in norms for part in ("weight", "bias")}
    for name, rows in {"word": len(WORDS), "position": 32, "token_type": 2}.items():
        shapes[f"embeddings.{name}_embeddings.weight"] = rows, WIDTH
    random = np.random.default_rng(0)
    weights = {name: random.normal(0, 0.5, shape).astype("f") for name, shape in shapes.items()}
    save_file(weights, tmp_path / "model.safetensors")
    sizes = {"num_hidden_layers": 1, "num_attention_heads": 2, "max_position_embeddings": 32}
    write_json(tmp_path / "config.json", {"model_type": "bert", "hidden_act": "gelu", **sizes})
    vocabulary = {word: number for number, word in enumerate(WORDS)}
    tokenizer = {
        "version": "1.0",
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }
    write_json(tmp_path / "tokenizer.json", tokenizer)
    return tmp_path


@pytest.fixture(scope="module")
def english():
    try:
        return load_encoder()
    except tagwright.TagwrightError as error:
        pytest.skip(str(error))


@pytest.fixture
def offline(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)


def test_vectors_are_units_that_depend_on_nothing_but_their_text(folder, monkeypatch):
    encoder = load_encoder(str(folder))
    alone = np.concatenate([encoder.encode([text]) for text in TEXTS])
    assert (alone.dtype, alone.shape, encoder.encode([]).shape) == ("f4", (5, WIDTH), (0, WIDTH))
    np.testing.assert_allclose(np.linalg.norm(alone, axis=1), 1, rtol=1e-5)
    monkeypatch.setenv("TAGWRIGHT_THREADS", "3")
    np.testing.assert_array_equal(encoder.encode(TEXTS * 20), np.tile(alone, (20, 1)))


def test_texts_are_cut_to_the_tokens_asked_for(folder):
    encoder, texts = load_encoder(str(folder)), ["rye bread", "rye bread oven"]
    assert np.array_equal(*encoder.encode(texts, max_tokens=4))
    assert not np.array_equal(*encoder.encode(texts))


def test_a_models_own_pooling_is_used(folder):
    def vector(config):
        write_json(folder / "1_Pooling" / "config.json", config)
        return load_encoder(str(folder)).encode(["rye bread"]).tolist()

    first = vector({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False})
    assert vector({"pooling_mode": "cls"}) == first != vector({"pooling_mode": "mean"})


def test_a_folders_revision_notices_a_change(folder):
    first = load_encoder(str(folder))
    assert load_encoder(first.name, first.revision).revision == first.revision
    write_json(folder / "sentence_bert_config.json", {"max_seq_length": 8})
    with pytest.raises(tagwright.InputError, match="has changed"):
        load_encoder(first.name, first.revision)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("model.onnx", "damaged", "not a usable encoder"),
        ("config.json", '{"model_type": "own", "auto_map": {"AutoModel": "a.B"}}', "plain BERT"),
        ("modules.json", '[{"type": "own_code.Step"}]', "own_code.Step"),
    ],
)
def test_an_unusable_folder_is_named(folder, file, content, message):
    (folder / file).write_text(content)
    with pytest.raises(tagwright.InputError, match=message):
        load_encoder(str(folder))


def test_no_network_gets_a_clear_message(offline, monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(tagwright.TagwrightError, match=r"cannot be reached.*--model fast"):
        load_encoder()


def test_a_downloaded_encoder_contacts_nobody(english):
    code = "from tagwright.encoders import load_encoder; print(load_encoder().revision)"
    with socket.create_server(("127.0.0.1", 0)) as hub:
        settings = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.getsockname()[1]}", "no_proxy": "*"}
        printed = subprocess.check_output([sys.executable, "-c", code], env=os.environ | settings)
        assert printed.decode().strip() == english.revision
        assert not select.select([hub], [], [], 0)[0]


def test_a_graph_built_from_weights_agrees_with_the_published_one(english, tmp_path):
    for file in ("config.json", "tokenizer.json", "model.safetensors"):
        source = hub.hf_hub_download("sentence-transformers/all-MiniLM-L6-v2", file)
        shutil.copy(Path(source), tmp_path / file)
    texts = ["Why is my sourdough so dense?", "laptop cable"]
    products = load_encoder(str(tmp_path)).encode(texts) @ english.encode(texts).T
    assert products.diagonal().min() > 0.97 > 0.3 > products[0, 1]


def test_cleaning_finds_synonyms_by_meaning(english):
    counts = {"car": 60, "automobile": 2, "movies": 50, "films": 2, "bread": 40, "printer": 3}
    posts = [tagwright.Document(tags=[tag]) for tag, count in counts.items() for _ in range(count)]
    assert clean(posts) == []
    assert {(*row.pair, row.status) for row in clean(posts, encoder=english)} == {
        ("automobile", "car", "review"),
        ("films", "movies", "review"),
    }
