"""Spoil the tags of a corpus, and count how many of the faults `tagwright audit` finds.

audit.py DATA_FOLDER [CORPUS]

5% of the documents lose one tag, and another 5% gain a wrong one. That is done twice: with wrong
tags drawn evenly from all tags, and drawn as often as they are used, which is harder to spot.
"""

import random
import sys
from dataclasses import replace
from pathlib import Path

import tagwright
from tagwright.evaluation.audit import audit

SHARE = 0.05


def spoil(corpus, pool, draw):
    tags, count = [list(own) for own in corpus.tags], round(SHARE * len(corpus))
    # A document that lost its only tag would be untagged, and so not audited.
    losers = draw.sample([row for row, own in enumerate(tags) if len(own) > 1], count)
    removed = {(corpus.ids[row], tags[row].pop(draw.randrange(len(tags[row])))) for row in losers}
    added = set()
    for row in draw.sample(sorted(set(range(len(corpus))) - set(losers)), count):
        while (tag := draw.choice(pool)) in tags[row]:
            pass
        tags[row].append(tag)
        added.add((corpus.ids[row], tag))
    return replace(corpus, tags=tags), removed, added


def report(name, findings, faults):
    hits = [(finding.id, finding.tag) in faults for finding in findings]
    cells = len(faults), sum(hits[:100]), sum(hits[: len(faults)]), sum(hits), len(hits)
    print(f"| {name} | " + " | ".join(f"{cell:,}" for cell in cells) + " |")


def main(folder, name="cooking"):
    corpus = tagwright.read(*Path(folder, "text", name).glob("train*"))
    uses = [tag for own in corpus.tags for tag in own]
    print("| Fault | Planted | In the first 100 | In as many as planted | In the list | Listed |")
    print("|---|--:|--:|--:|--:|--:|")
    for drawn, pool in ("evenly", sorted(set(uses))), ("by use", uses):
        spoiled, removed, added = spoil(corpus, pool, random.Random(0))
        result = audit(spoiled)
        if drawn == "evenly":
            report("tag removed", result.missing, removed)
        report(f"wrong tag, drawn {drawn}", result.wrong, added)


if __name__ == "__main__":
    main(*sys.argv[1:])
