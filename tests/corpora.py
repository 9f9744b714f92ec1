"""Small made-up corpora whose right answers are known."""

import json
import random
from pathlib import Path

import msgspec
import pytest

from tagwright import Document

TOPICS = {
    "bread": "bread dough loaf crust knead yeast flour",
    "cycling": "cycling chain pedal saddle gears tyre brake",
    "garden": "garden soil seeds compost weeds prune roots",
    "python": "python import script module traceback pip venv",
    "camera": "camera lens shutter aperture tripod focus flash",
    "chess": "chess pawn rook bishop opening endgame gambit",
}
FILLER = "how why the my a is with when after old new very small help today best way".split()
DATA = Path(__file__).parents[2] / "shared" / "data"


def real_data(name):
    if not (DATA / name).exists():
        pytest.skip(f"the evaluation data has no {name}")
    return DATA / name


def posts(count, seed=0, topics=TOPICS):
    """Each post has one or two tags, and a few words of each among filler."""
    draw = random.Random(seed)
    documents = []
    for number in range(count):
        tags = draw.sample(sorted(topics), draw.choice([1, 1, 2]))
        words = [word for tag in tags for word in draw.sample(topics[tag].split(), 4)]
        words += draw.choices(FILLER, k=8)
        draw.shuffle(words)
        title, text = " ".join(words[:4]), " ".join(words[4:])
        documents.append(Document(text, title, tags, id=f"p{number}"))
    return documents


def write_jsonl(path, documents):
    lines = (json.dumps(msgspec.to_builtins(document)) + "\n" for document in documents)
    path.write_text("".join(lines), encoding="utf-8")
    return path


def tags_of(suggestions):
    return [suggestion.tag for suggestion in suggestions]
