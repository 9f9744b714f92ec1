"""How time and memory grow with the number of tags on each document.

    python benchmarks/many_tags.py TRAIN COUNT

A document's tags become COUNT of its words that are among the corpus's commonest, made up with
others of those where it has too few. Run it once for each count, since the peak is the process's.
"""

import random
import re
import sys
from collections import Counter
from dataclasses import replace
from itertools import chain

from measure import peak_megabytes, timed

import tagwright

DOCUMENTS, TAGS = 10_000, 3000


def retagged(corpus, count):
    texts = map(" ".join, zip(corpus.titles, corpus.texts, strict=True))
    words = [sorted(set(re.findall(r"[^\W\d_]{3,}", text.lower()))) for text in texts]
    common = [word for word, _ in Counter(chain.from_iterable(words)).most_common(TAGS)]
    draw, is_common, tags = random.Random(0), set(common).__contains__, []
    for own in words:
        own = list(filter(is_common, draw.sample(own, len(own))))
        tags.append(list(dict.fromkeys(own + draw.sample(common, count)))[:count])
    return replace(corpus, tags=tags)


def main(path, count):
    corpus = retagged(tagwright.read(path).take(slice(DOCUMENTS)), int(count))
    tagwright.train(corpus.take(slice(100)))  # to compile
    training, tagger = timed(tagwright.train, corpus)
    peak, (tagging, _) = peak_megabytes(), timed(tagger.suggest_many, corpus)
    print(f"Training {training:.1f} s and {peak:,.0f} MB, tagging {tagging:.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
