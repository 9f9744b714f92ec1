"""A tagger as a scikit-learn estimator, for Pipeline, cross_val_score and GridSearchCV."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse, lil_array

from tagwright.corpus import Corpus
from tagwright.errors import InputError
from tagwright.extras import require
from tagwright.formats.documents.frames import cells_of
from tagwright.formats.documents.tag_cells import TagStyle
from tagwright.formats.reading import read_with_account
from tagwright.taggers.registry import train

require("sklearn", "sklearn")

from sklearn.base import BaseEstimator  # noqa: E402
from sklearn.utils.validation import check_is_fitted  # noqa: E402


class TagEstimator(BaseEstimator):  # type: ignore[misc]
    """`X` is texts, Documents, or a frame with columns such as title, text and user.

    `y` is a list of tags per text, or a 0/1 matrix with a column per tag. `predict` answers in the
    same form, so scikit-learn's own scorers work with a matrix.
    """

    def __init__(
        self,
        model: str = "fast",
        *,
        top: int | None = None,
        min_score: float | None = None,
        vocabulary: Any = (),
        untagged: str = "auto",
        seed: int = 0,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        self.model, self.top, self.min_score = model, top, min_score
        self.vocabulary, self.seed, self.settings = vocabulary, seed, settings
        self.untagged = untagged

    def fit(self, X: Any, y: Any) -> Self:
        names = _column_names(y)
        self.tagger_ = train(
            _corpus(X, y),
            self.model,
            vocabulary=self.vocabulary,
            untagged=self.untagged,
            seed=self.seed,
            settings=self.settings,
        )
        self.is_matrix_ = names is not None
        self.tags_ = names or self.tagger_.tags  # the columns of `predict_proba`
        self.classes_ = np.arange(len(self.tags_)) if names else np.array(self.tags_, object)
        return self

    def predict(self, X: Any) -> list[list[str]] | NDArray[np.int64]:
        """The set worth applying to each text, unless `top` or `min_score` is set."""
        found = self._suggest(X, self.top, self.min_score)
        if self.is_matrix_:
            return (self._by_column(found, missing=-1) >= 0).astype(np.int64)
        return [[one.tag for one in row] for row in found]

    def predict_proba(self, X: Any) -> NDArray[np.float32]:
        """Each tag's probability, in the order of `classes_`. One that is no candidate has 0."""
        return self._by_column(self._suggest(X, None, 0.0), missing=0)

    def score(self, X: Any, y: Any) -> float:
        """The mean F1 of the predicted sets.

        An untagged text counts only if the model takes it to deserve no tag, and then as 1 or 0.
        """
        corpus = _corpus(X, y)
        found = self._suggest(corpus, self.top, self.min_score)
        tags = self.tagger_.record.tags.including(corpus.tags)
        pairs = [
            (set(tags.find(true)), set(tags.find([one.tag for one in row])))
            for true, row in zip(corpus.tags, found, strict=True)
        ]
        f1 = [
            2 * len(true & said) / (len(true) + len(said)) if true else float(not said)
            for true, said in pairs
            if true or self.tagger_.record.has_negatives
        ]
        if not f1:
            raise InputError("None of the texts has a tag to compare with.")
        return float(np.mean(f1))

    def _suggest(self, X: Any, top: int | None, min_score: float | None) -> list[list[Any]]:
        check_is_fitted(self)
        return self.tagger_.suggest_many(_corpus(X), top=top, min_score=min_score)

    def _by_column(self, found: list[list[Any]], missing: int) -> NDArray[np.float32]:
        known = self.tagger_.record.tags
        numbers = enumerate(known.find([tag]) for tag in self.tags_)
        column = {known.names[number]: at for at, own in numbers for number in own}
        scores = np.full((len(found), len(self.tags_)), missing, np.float32)
        for row, suggestions in enumerate(found):
            for one in suggestions:
                if one.tag in column:  # a vocabulary may know tags that y lacks
                    scores[row, column[one.tag]] = one.score
        return scores

    def __sklearn_tags__(self) -> Any:
        # Not "classifier": scikit-learn would try to stratify, and refuses lists of tags there.
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.target_tags.required = tags.target_tags.multi_output = True
        return tags


def _corpus(X: Any, y: Any = None) -> Corpus:
    if hasattr(X, "columns"):
        corpus, _ = read_with_account(X, tags_column="")
    elif isinstance(X, str | Corpus):
        corpus = Corpus.of(X)
    else:
        cells = cells_of(X.ravel() if getattr(X, "shape", ())[1:] == (1,) else X)
        corpus = Corpus.of(["" if cell is None else cell for cell in cells])
    if y is None:
        return corpus
    tags = _tag_lists(y)
    if len(tags) != len(corpus):
        raise InputError(f"There are {len(corpus):,} texts, but tags for {len(tags):,}.")
    return replace(corpus, tags=tags)


def _column_names(y: Any) -> list[str] | None:
    """The tags of a 0/1 matrix's columns, or None if `y` is no such matrix."""
    if len(getattr(y, "shape", ())) != 2:
        return None
    # By column for pandas, which makes objects of mixed or nullable numbers.
    types = y.dtypes if hasattr(y, "iloc") else [(y if issparse(y) else np.asarray(y)).dtype]
    if any(one.kind not in "biuf" for one in types):
        return None
    # A number alone would be taken for a word that texts mention.
    return list(map(str, getattr(y, "columns", [f"column_{n}_" for n in range(y.shape[1])])))


def _tag_lists(y: Any) -> list[Sequence[str]]:
    if names := _column_names(y):
        marks = y if issparse(y) else np.asarray(y.astype(float) if hasattr(y, "iloc") else y)
        ones = lil_array(marks > 0).rows  # an absent tag may also be NaN or -1
        return [[names[column] for column in row] for row in ones]
    return list(
        TagStyle("single").split_all(cells_of(np.asarray(y) if hasattr(y, "columns") else y))
    )
