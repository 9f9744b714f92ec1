"""Fit the rankers that `tagwright hierarchy` starts from, with and without an encoder.

    python scripts/fit_hierarchy_rankers.py DATA/hierarchy

Each folder of DATA/hierarchy holds `items.jsonl.gz` and `reference.tsv`. The shipped rankers learn
from all of them, so benchmarks/hierarchy.py fits its own without the one that it scores.
"""

import argparse
from pathlib import Path

import tagwright
from tagwright.encoders import load_encoder
from tagwright.hierarchy import ranked
from tagwright.hierarchy.ranked.method import built_in_name
from tagwright.hierarchy.ranked.training import Task, fit_rankers

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    data = [
        (
            tagwright.read(folder / "items.jsonl.gz"),
            tagwright.read_vocabulary(folder / "reference.tsv"),
        )
        for folder in sorted(parser.parse_args().tasks.iterdir())
    ]
    for encoder in None, load_encoder():
        tasks = [Task.of(corpus, reference, encoder) for corpus, reference in data]
        for name, ranker in fit_rankers(tasks).items():
            path = Path(ranked.__file__).parent / built_in_name(name, bool(encoder))
            path.write_bytes(ranker.to_json() + b"\n")
