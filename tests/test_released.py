"""Models that a release saved open in every later one, with the same suggestions.

They were trained on the made-up posts of corpora.py. Never make these files again.
"""

import json
from pathlib import Path

import pytest

import tagwright

FOLDER = Path(__file__).parent / "released"
EXPECTED = json.loads((FOLDER / "suggestions.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", EXPECTED)
def test_a_released_model_gives_the_same_suggestions(name):
    tagger = tagwright.load(FOLDER / name)
    rounding = 0.1 if tagger.model == "deep" else 0.001  # 8-bit products differ by processor
    for text, scores in EXPECTED[name].items():
        found = {one.tag: one.score for one in tagger.suggest(text, top=20, user="u1")}
        assert found == pytest.approx(scores, abs=rounding)
