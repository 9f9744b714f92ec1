"""nDCG@5 against the number of training documents, for fast, deep and Omikuji Bonsai.

python benchmarks/curve.py TRAIN TEST [--sizes 50,200,1000,5000]
"""

import argparse
import tempfile
from pathlib import Path

import msgspec
import numpy as np
from run import accuracy, read_tagged
from systems import Bonsai

import tagwright
from tagwright.cli.terminal import show_table


def bonsai(train, test):
    with tempfile.TemporaryDirectory() as folder:
        peer = Bonsai(Path(folder), [])
        peer.train(msgspec.to_builtins(list(train)))
        return accuracy(peer.suggest(msgspec.to_builtins(list(test))), test)[0]


def ours(model, train, test):
    return tagwright.evaluate(tagwright.train(train, model), test).scores.at[5].ndcg


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train")
    parser.add_argument("test")
    parser.add_argument("--sizes", default="50,200,1000,5000")
    arguments = parser.parse_args()
    corpus, test = read_tagged(arguments.train), read_tagged(arguments.test)
    order = np.random.default_rng(0).permutation(len(corpus))
    rows = [["documents", "bonsai", "fast", "deep"]]
    for size in map(int, arguments.sizes.split(",")):
        train = corpus.take(order[:size])
        figures = bonsai(train, test), ours("fast", train, test), ours("deep", train, test)
        rows.append([f"{len(train):,}", *(f"{figure:.3f}" for figure in figures)])
    show_table(rows)


if __name__ == "__main__":
    main()
