"""The training loop and the layers that neural models share."""

import logging
import os
import socket
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest
from corpora import posts, write_jsonl

import tagwright
from tagwright import InputError
from tagwright.progress import watcher

torch = pytest.importorskip("torch")

from tagwright.taggers.neural import loop  # noqa: E402
from tagwright.taggers.neural.gru import Gru  # noqa: E402
from tagwright.taggers.neural.layers import Dropout  # noqa: E402

SMALL = {"embedding": 16, "hidden": 16, "attention": 8, "epochs": 3, "device": "cpu"}


def train(checkpoint=None, count=100, **settings):
    return tagwright.train(posts(count), "itag", settings=SMALL | settings, checkpoint=checkpoint)


def options(settings):
    return ["--model", "itag", *(f"--set={key}={value}" for key, value in settings.items())]


def assert_same_weights(one, other, tolerance=0):
    for name, weights in one.state.weights.items():
        np.testing.assert_allclose(weights, other.state.weights[name], 0, tolerance, err_msg=name)


@contextmanager
def stopped_at(task, step):
    def interrupt(*now):
        if now[:2] == (task, step):
            raise KeyboardInterrupt

    token = watcher.set(interrupt)
    with pytest.raises(KeyboardInterrupt):
        yield
    watcher.reset(token)


@pytest.mark.parametrize("bidirectional", [False, True])
@pytest.mark.parametrize(("narrow", "tolerance"), [(False, 3e-4), (True, 0.03)])
def test_the_fused_gru_gives_pytorchs_results_and_gradients(bidirectional, narrow, tolerance):
    torch.manual_seed(0)
    gru, lengths = Gru(5, 40, bidirectional), torch.tensor([2, 7, 1, 4])
    inputs = (3 * torch.randn(7, 4, 5)).requires_grad_()
    start = torch.randn(gru.directions, 4, 40 // gru.directions, requires_grad=True)
    mix = torch.randn(7, 4, 40)

    def results(outputs, last):
        loss = (outputs * mix).sum() + last.square().sum()
        return [outputs, last, *torch.autograd.grad(loss, [inputs, start, *gru.parameters()])]

    with torch.autocast("cpu", torch.bfloat16, enabled=narrow):
        fused = gru.fused(inputs, lengths, start)
    theirs = results(*gru.packed(inputs, lengths, start))
    for ours, right in zip(results(*fused), theirs, strict=True):
        assert (ours - right).abs().max() < tolerance * right.abs().max()


@pytest.mark.parametrize("kind", [torch.float32, torch.bfloat16])
def test_dropout_drops_its_share_everywhere_and_keeps_the_mean(kind):
    torch.manual_seed(0)
    dropped = Dropout(0.3)(torch.ones(20_000, 8, dtype=kind)).float()
    np.testing.assert_allclose((dropped == 0).float().mean(0), 0.3, atol=0.02)
    assert float(dropped.mean()) == pytest.approx(1, abs=0.01)


def test_an_epoch_has_each_document_once_in_batches_of_like_size():
    sizes = np.random.default_rng(0).integers(1, 100, 3001)
    batches = loop.plan_epoch(sizes, 32, seed=0, epoch=0)
    assert sorted(np.concatenate(batches)) == list(range(3001))
    assert sum(sizes[rows].max() * len(rows) for rows in batches) < 1.1 * sizes.sum()


@pytest.mark.parametrize(("optimizer", "every"), [("adamw", 0), ("rmsprop", 60)])
def test_a_stopped_run_resumes_and_ends_the_same(optimizer, every, tmp_path, monkeypatch, caplog):
    unbroken = train(optimizer=optimizer)
    monkeypatch.setattr(loop, "_CHECKPOINT_SECONDS", every)
    with stopped_at("Epoch 2 of 3", 5):
        train(tmp_path / "run", optimizer=optimizer)
    monkeypatch.undo()
    with caplog.at_level(logging.INFO, "tagwright"):
        assert_same_weights(unbroken, train(tmp_path / "run", optimizer=optimizer))
    assert f"after {18 if every else 22} steps" in caplog.text
    assert "Epoch 1" not in caplog.text


def test_the_command_resumes_and_then_removes_its_checkpoint(run, tmp_path):
    data, model = write_jsonl(tmp_path / "posts.jsonl", posts(100)), tmp_path / "model"
    with stopped_at("Epoch 3 of 3", 1):
        train(tmp_path / "model.checkpoint")
    assert "unfinished" in run("suggest", tmp_path / "model.checkpoint", "x", status=2).stderr
    assert "Resuming" in run("train", data, "-o", model, *options(SMALL)).stderr
    assert sorted(tmp_path.iterdir()) == [model, data]


@pytest.mark.parametrize("change", [{"count": 101}, {"rate": 0.01}])
def test_another_runs_checkpoint_is_not_resumed(change, tmp_path):
    train(tmp_path / "run", epochs=1)
    assert_same_weights(train(tmp_path / "run", epochs=1, **change), train(epochs=1, **change))


def test_a_file_that_is_no_checkpoint_is_left_alone(run, tmp_path):
    data, other = write_jsonl(tmp_path / "posts.jsonl", posts(20)), tmp_path / "model.checkpoint"
    other.write_text("notes")
    result = run("train", data, "-o", tmp_path / "model", *options(SMALL), status=2)
    assert str(other) in result.stderr
    run("train", data, "-o", tmp_path / "model")
    assert other.read_text() == "notes"


def test_training_stops_early_and_keeps_the_best_epoch(caplog):
    steady = {"watch": "loss", "schedule": "constant", "rate": 0.05, "patience": 1}
    with caplog.at_level(logging.INFO, "tagwright"):
        stopped = train(epochs=40, **steady)
    epochs = caplog.text.count("held-out loss")
    assert 1 < epochs < 40
    assert_same_weights(stopped, train(epochs=epochs - 1, **steady))


def test_a_time_budget_ends_the_run(caplog):
    with caplog.at_level(logging.INFO, "tagwright"):
        train(epochs=1000, patience=1000, minutes=1e-6)
    assert caplog.text.count("held-out") == 1


def test_training_leaves_the_callers_random_numbers_alone():
    before = torch.get_rng_state()
    train(epochs=1)
    assert torch.equal(before, torch.get_rng_state())


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a CUDA device")
def test_asking_for_a_missing_gpu_is_an_error():
    with pytest.raises(InputError, match="no CUDA device"):
        train(device="cuda")


@pytest.mark.skipif(sys.platform != "linux", reason="the loopback interface is named for Linux")
def test_two_processes_learn_what_one_does(tmp_path):
    # Without random draws, splitting a batch changes only the rounding. 91 rows leave a last
    # batch of one, so the second process also meets an empty share.
    settings = {"epochs": 1, "dropout": 0, "word_dropout": 0, "order": "commonest"}
    settings |= {"precision": "float32"}
    data, model = write_jsonl(tmp_path / "posts.jsonl", posts(101)), tmp_path / "model"
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    torchrun += ["--master-addr=127.0.0.1", f"--master-port={port}"]
    result = subprocess.run(
        [*torchrun, "-m", "tagwright", "train", data, "-o", model, *options(SMALL | settings)],
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("Trained itag") == 1
    assert_same_weights(tagwright.load(model), train(count=101, **settings), tolerance=1e-3)


def test_without_pytorch_fast_works_and_itag_gives_the_install_command(tmp_path):
    data = write_jsonl(tmp_path / "posts.jsonl", posts(20))
    train(epochs=1).save(tmp_path / "itag")
    script = f"""
import sys
sys.modules["torch"] = None
import tagwright
tagwright.train(posts := tagwright.read({str(data)!r}))
for attempt in (lambda: tagwright.train(posts, "itag"), lambda: tagwright.load("itag")):
    try:
        attempt()
    except tagwright.TagwrightError as error:
        print(error)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed.count("[neural]") == 2
