import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from corpora import TOPICS, posts
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MultiLabelBinarizer

from tagwright import InputError
from tagwright.estimator import TagEstimator

POSTS = posts(150)
TEXTS, TAGS = [f"{post.title} {post.text}" for post in POSTS], [post.tags for post in POSTS]


def test_in_a_pipeline_and_cross_validation():
    pipeline = make_pipeline(FunctionTransformer(np.strings.lower), TagEstimator())
    assert cross_val_score(pipeline, TEXTS, TAGS, cv=2, error_score="raise").min() > 0.8
    restored = pickle.loads(pickle.dumps(pipeline.fit(TEXTS, TAGS)))
    assert restored.predict([TOPICS["chess"].upper(), "zzqx"]) == [["chess"], []]
    best = pipeline.predict_proba([TOPICS["bread"]]).argmax()
    assert pipeline.classes_[best] == "bread"


@pytest.mark.parametrize("sparse", [False, True])
def test_a_matrix_of_tags_works_with_scikit_learns_scorers(sparse):
    matrix = MultiLabelBinarizer(sparse_output=sparse).fit_transform(TAGS)
    search = GridSearchCV(TagEstimator(), {"top": [None, 4]}, scoring="f1_micro", cv=2)
    search.fit(TEXTS, matrix)
    assert search.best_params_ == {"top": None}
    assert search.best_score_ > 0.8
    assert search.predict([TOPICS["bread"]]).tolist() == [[1, 0, 0, 0, 0, 0]]


@pytest.mark.parametrize(
    "recoded",
    [
        lambda frame: frame.astype("Int64"),
        lambda frame: frame.astype({"bread": bool}),
        lambda frame: frame.where(frame == 1),  # as a pivot table has it
        lambda frame: frame.where(frame == 1).astype("boolean"),
        lambda frame: 2 * frame - 1,
    ],
)
def test_a_frame_of_marks_is_a_matrix_whatever_its_types(recoded):
    binarizer = MultiLabelBinarizer()
    frame = pd.DataFrame(binarizer.fit_transform(TAGS), columns=binarizer.classes_)
    estimator = TagEstimator().fit(TEXTS, recoded(frame))
    assert estimator.predict([TOPICS["bread"]]).tolist() == [[1, 0, 0, 0, 0, 0]]


@pytest.mark.parametrize("library", [pd, pl])
def test_frames_and_series(library):
    frame = library.DataFrame({"body": TEXTS, "tags": TAGS})
    estimator = TagEstimator(top=1).fit(frame, frame["tags"])
    assert estimator.predict(library.Series([TOPICS["garden"], None])) == [["garden"], []]


def test_misuse():
    with pytest.raises(NotFittedError):
        TagEstimator().predict(TEXTS)
    with pytest.raises(InputError, match="150 texts, but tags for 2"):
        TagEstimator().fit(TEXTS, TAGS[:2])
    with pytest.raises(InputError, match="Put it in a list"):
        TagEstimator().fit("one text", TAGS)


def test_an_untagged_text_is_scored_only_if_it_deserves_no_tag():
    texts, tags = ["pawn rook", "dough loaf", "hello there"] * 20, [["chess"], ["bread"], []] * 20
    for untagged, expected in ("negative", 2 / 3), ("skip", 1):
        fitted = TagEstimator(untagged=untagged).fit(texts, tags)
        assert fitted.score(texts[:3], [["chess"], [], []]) == pytest.approx(expected)
