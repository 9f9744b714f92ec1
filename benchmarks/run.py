"""Run tagwright beside its peers on any corpus, and print accuracy, times, ratios and memory.

    python benchmarks/run.py TRAIN TEST [--vocabulary FILE] [--systems tagwright,fasttext,...]

Every system starts from the same raw texts in memory. Training ends with a saved model.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import msgspec
import numpy as np
from systems import SYSTEMS, THREADS, TOP

import tagwright
from tagwright import metrics
from tagwright.cli.terminal import show_table
from tagwright.taggers.tagset import TagSet

HEADER = ["system", "nDCG@5", "P@1", "train s", "ratio", "docs/s", "ratio", "one ms", "ratio", "MB"]


def write_records(corpus, path):
    path.write_bytes(msgspec.json.Encoder().encode_lines(iter(corpus)))


def read_tagged(path):
    corpus = tagwright.read(path)
    return corpus.take(np.flatnonzero([len(tags) for tags in corpus.tags]))


def measure(system, folder, results, vocabularies):
    """A peer's result is reused if `results` has it; ours is always measured again."""
    path = results / f"{system}.json"
    if system == "tagwright" or not path.exists():
        print(f"Measuring {system}...", file=sys.stderr)
        script = Path(__file__).with_name("measure.py")
        command = [sys.executable, script, system, folder / "train", folder / "test", path]
        done = subprocess.run([*command, *vocabularies], capture_output=True, text=True)
        if done.returncode:
            print(f"{system} failed:\n{done.stderr[-1000:]}", file=sys.stderr)
            return None
    return json.loads(path.read_text())


def accuracy(ranked, test):
    tags = TagSet.gather([*test.tags, *ranked], tagwright.Vocabulary(), [])
    numbers = np.array([(tags.find(row) + [-1] * TOP)[:TOP] for row in ranked])
    ranking = metrics.Ranking(numbers, np.zeros(numbers.shape))
    scores = metrics.score(ranking, ranking, tags.number(test.tags))
    return scores.at[5].ndcg, scores.at[1].precision


def table_row(system, result, ours, test):
    """A ratio says how many times as fast tagwright is."""
    return [
        system,
        *(f"{figure:.3f}" for figure in accuracy(result["tags"], test)),
        f"{result['train_seconds']:.1f}",
        f"{result['train_seconds'] / ours['train_seconds']:.1f}x",
        f"{result['per_second']:,.0f}",
        f"{ours['per_second'] / result['per_second']:.1f}x",
        f"{result['one_seconds'] * 1000:.2f}",
        f"{result['one_seconds'] / ours['one_seconds']:.1f}x",
        f"{result['megabytes']:,.0f}",
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train")
    parser.add_argument("test")
    parser.add_argument("--vocabulary", action="append", default=[])
    parser.add_argument("--systems", default=",".join(SYSTEMS), help="default: %(default)s")
    parser.add_argument("--keep", type=Path, help="a folder that keeps slow peers' results")
    arguments = parser.parse_args()
    train, test = read_tagged(arguments.train), read_tagged(arguments.test)
    tagwright.train(train.take(slice(0, 100))).suggest("compile before anything is timed")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        kept = arguments.keep or folder
        kept.mkdir(parents=True, exist_ok=True)
        write_records(train, folder / "train")
        write_records(test, folder / "test")
        systems = dict.fromkeys(["tagwright", *arguments.systems.split(",")])
        results = {one: measure(one, folder, kept, arguments.vocabulary) for one in systems}
    if not (ours := results["tagwright"]):
        sys.exit(1)
    print(f"{len(train):,} training and {len(test):,} test documents, {THREADS} threads")
    show_table([HEADER, *(table_row(*item, ours, test) for item in results.items() if item[1])])


if __name__ == "__main__":
    main()
