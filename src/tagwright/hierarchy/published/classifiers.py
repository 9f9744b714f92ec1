"""The four classifiers. Each scales its features by their bounds in training."""

from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.ensemble import AdaBoostClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from tagwright.compute.arrays import Floats, Ints

Classifier = Any  # a scikit-learn pipeline

_LEAVES = 21  # 20 splits
_TUNING_PAIRS = 500  # the search sees a sample, since an SVM's cost grows faster than its data
_COARSE = [-2, 2, 6, 10], [-2, 1, 4]  # powers of two for C and gamma


def new_classifier(name: str, seed: int) -> Classifier:
    """An SVM starts at the published C and gamma."""
    tree = DecisionTreeClassifier(max_leaf_nodes=_LEAVES, random_state=seed)
    kinds = {
        "svm": SVC(C=2**10.5, gamma=2**4.5),
        "adaboost": AdaBoostClassifier(tree, n_estimators=30, learning_rate=0.1, random_state=seed),
        "logistic": LogisticRegression(C=1e4, max_iter=2000),  # all but unpenalised
        "tree": tree,
    }
    return make_pipeline(MinMaxScaler(), kinds[name])


def tuned(svm: Classifier, features: Floats, truth: Ints, pairs: Ints, folds: int) -> Classifier:
    """C and gamma with the best cross-validated F1: a coarse grid, then half-powers of two."""
    sample = pairs < _TUNING_PAIRS
    splits = GroupKFold(min(folds, len(set(pairs[sample]))))

    def best(costs: Floats, gammas: Floats) -> dict[str, float]:
        grid = {"svc__C": np.exp2(costs), "svc__gamma": np.exp2(gammas)}
        scoring = make_scorer(f1_score, zero_division=0)
        search = GridSearchCV(svm, grid, scoring=scoring, cv=splits, refit=False)
        return dict(search.fit(features[sample], truth[sample], groups=pairs[sample]).best_params_)

    coarse, steps = best(*map(np.array, _COARSE)), np.array([0, -0.5, 0.5])
    fine = best(np.log2(coarse["svc__C"]) + steps, np.log2(coarse["svc__gamma"]) + steps)
    return svm.set_params(**fine)


def confidence(classifier: Classifier, features: Floats) -> Floats:
    """From 0 to 1, and above a half where the answer is yes."""
    if hasattr(classifier, "decision_function"):
        return np.asarray(expit(classifier.decision_function(features)))
    return np.asarray(classifier.predict_proba(features)[:, 1])
