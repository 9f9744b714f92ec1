"""How much of the gap to retraining `learn` closes, and how long one document takes.

python benchmarks/learning.py TRAIN TEST [--model NAME]
"""

import argparse
import statistics

from measure import timed

import tagwright

FIRST_SHARE, BATCH = 0.8, 100


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train")
    parser.add_argument("test")
    parser.add_argument("--model", default="fast")
    arguments = parser.parse_args()
    corpus, test = tagwright.read(arguments.train), tagwright.read(arguments.test)
    first = int(FIRST_SHARE * len(corpus))

    def report(name, tagger):
        scores = tagwright.evaluate(tagger, test).scores
        print(f"{name}: nDCG@5 {scores.at[5].ndcg:.4f}, calibration {scores.calibration_error:.3f}")
        return scores.at[5].ndcg

    tagger = tagwright.train(corpus.take(slice(0, first)), arguments.model)
    before = report(f"trained on the first {FIRST_SHARE:.0%}", tagger)
    for start in range(first, len(corpus), BATCH):
        tagger.learn(corpus.take(slice(start, start + BATCH)))
    after = report(f"the rest learned in batches of {BATCH}", tagger)
    retrained = report("trained on everything", tagwright.train(corpus, arguments.model))
    print(f"gap closed: {(after - before) / (retrained - before):.0%}")
    seconds = [timed(tagger.learn, [test[row]])[0] for row in range(min(200, len(test)))]
    print(f"one document: median {statistics.median(seconds):.3f} s, most {max(seconds):.3f} s")


if __name__ == "__main__":
    main()
