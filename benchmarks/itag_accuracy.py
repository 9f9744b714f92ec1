"""Train on a corpus's train part and score on its test part, once for each run named.

python benchmarks/itag_accuracy.py DATA/text/cooking itag "itag-path preset=paper epochs=8"
"""

import argparse
import logging
import time
from pathlib import Path

import tagwright


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("runs", nargs="+", metavar="'MODEL KEY=VALUE...'")
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("tagwright").setLevel(logging.INFO)
    train, test = (tagwright.read(*arguments.corpus.glob(f"{part}*")) for part in ("train", "test"))
    print("| Corpus | Run | nDCG@5 | Recall@3 | Precision@3 | F1@3 | Set F1 | Calibration | s |")
    for run in arguments.runs:
        model, *pairs = run.split()
        started = time.perf_counter()
        tagger = tagwright.train(train, model, settings=dict(pair.split("=") for pair in pairs))
        seconds, scores = time.perf_counter() - started, tagwright.evaluate(tagger, test).scores
        three = scores.at[3]
        figures = [scores.at[5].ndcg, three.macro_recall, three.precision, three.macro_f1]
        figures += [scores.chosen.micro_f1, scores.calibration_error]
        cells = [arguments.corpus.name, run, *(f"{one:.3f}" for one in figures), f"{seconds:.0f}"]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
