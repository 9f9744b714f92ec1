"""The taggers that the benchmark compares, each driven from raw text.

A system imports its library when it is made, so that imports stay out of the timings.
"""

import importlib
import multiprocessing
import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

TOP = 5
THREADS = int(os.environ.get("TAGWRIGHT_THREADS") or os.cpu_count())
_CHINESE = re.compile("[\u3400-\u9fff]")  # `_` is added, since a word needs two characters
_forked = {}  # what a worker process inherits


def full_text(document):
    """The peers split words only at spaces, so each Chinese character is set apart for them."""
    text = f"{document.get('title') or ''} {document.get('text') or ''}"
    return text if text.isascii() else _CHINESE.sub(r" \g<0>_ ", text)


class System:
    """`train` goes from records to a saved model; `suggest` gives each record's best tags."""

    def __init__(self, folder: Path, vocabularies: list[str]):
        self.folder = folder
        self.vocabularies = vocabularies

    def number_tags(self, records):
        self.tags = sorted({tag for record in records for tag in record["tags"]})
        numbers = {tag: number for number, tag in enumerate(self.tags)}
        return [sorted({numbers[tag] for tag in record["tags"]}) for record in records]

    def get_ready(self):
        """Untimed work between training and suggesting."""


class Tagwright(System):
    def __init__(self, *args):
        super().__init__(*args)
        from tagwright import Document, load, train

        for module in "scipy.sparse", "tagwright.compute.compiler", "tagwright.taggers.fast":
            importlib.import_module(module)  # which `train` would, when first called

        self.document, self.load, self.fit = Document, load, train

    def documents(self, records):
        return [
            self.document(
                one.get("text"),
                one.get("title"),
                one.get("tags", ()),
                user=one.get("user"),
                date=one.get("date"),
            )
            for one in records
        ]

    def train(self, records):
        self.fit(self.documents(records), vocabulary=self.vocabularies).save(self.folder / "model")

    def get_ready(self):
        self.tagger = self.load(self.folder / "model")

    def suggest(self, records):
        found = self.tagger.suggest_many(self.documents(records), top=TOP)
        return [[suggestion.tag for suggestion in suggestions] for suggestions in found]


class FastText(System):
    loss, rate = "ova", 0.5
    words = re.compile(r"\w+").findall

    def __init__(self, *args):
        super().__init__(*args)
        import fasttext

        self.library = fasttext

    def line(self, record):
        return " ".join(self.words(full_text(record).lower()))

    def train(self, records):
        path = self.folder / "train.txt"
        with path.open("w", encoding="utf-8") as file:
            for record, tags in zip(records, self.number_tags(records), strict=True):
                file.write(" ".join(f"__label__{tag}" for tag in tags) + f" {self.line(record)}\n")
        self.model = self.library.train_supervised(
            str(path), epoch=25, wordNgrams=2, bucket=200_000, dim=50,
            loss=self.loss, lr=self.rate, thread=THREADS, verbose=0,
        )  # fmt: skip
        self.model.save_model(str(self.folder / "model"))
        self.names = {f"__label__{number}": tag for number, tag in enumerate(self.tags)}

    def suggest(self, records):
        if len(records) == 1 or THREADS == 1:
            return self.predict(records)
        size = -(-len(records) // THREADS)
        parts = [records[start : start + size] for start in range(0, len(records), size)]
        return [row for rows in self.pool.map(_predict_in_worker, parts) for row in rows]

    def get_ready(self):
        """fastText predicts on one core and holds the GIL, so each core gets a forked process."""
        _forked["system"] = self
        self.pool = multiprocessing.get_context("fork").Pool(THREADS)

    def predict(self, records):
        labels, _ = self.model.predict([self.line(record) for record in records], k=TOP)
        return [[self.names[label] for label in row] for row in labels]


def _predict_in_worker(records):
    return _forked["system"].predict(records)


class FastTextSoftmax(FastText):
    loss, rate = "softmax", 1.0


class OnTfidf(System):
    """A peer that takes scikit-learn's TF-IDF of words and word pairs."""

    def __init__(self, *args):
        super().__init__(*args)
        from sklearn.feature_extraction.text import TfidfVectorizer

        self.tfidf = TfidfVectorizer(
            ngram_range=(1, 2), min_df=2, sublinear_tf=True, dtype=np.float32
        )

    def train(self, records):
        self.fit(self.tfidf.fit_transform(map(full_text, records)), self.number_tags(records))

    def suggest(self, records):
        ranked = self.predict(self.tfidf.transform(map(full_text, records)))
        return [[self.tags[number] for number in row] for row in ranked]


class Bonsai(OnTfidf):
    def __init__(self, *args):
        super().__init__(*args)
        import omikuji

        self.library = omikuji
        self.pool = ThreadPoolExecutor(THREADS)

    @staticmethod
    def pairs(features):
        for start, end in zip(features.indptr[:-1], features.indptr[1:], strict=True):
            columns, values = features.indices[start:end], features.data[start:end]
            yield list(zip(columns.tolist(), values.tolist(), strict=True))

    def fit(self, features, tags):
        features.sort_indices()
        path = self.folder / "train.txt"
        with path.open("w") as file:
            # Omikuji refuses a row with no features.
            n_rows = np.count_nonzero(np.diff(features.indptr))
            file.write(f"{n_rows} {features.shape[1]} {len(self.tags)}\n")
            for pairs, numbers in zip(self.pairs(features), tags, strict=True):
                if pairs:
                    cells = " ".join(f"{column}:{value:.5f}" for column, value in pairs)
                    file.write(f"{','.join(map(str, numbers))} {cells}\n")
        settings = self.library.Model.default_hyper_param()
        settings.cluster_balanced, settings.cluster_k, settings.max_depth = False, 100, 3
        self.model = self.library.Model.train_on_data(str(path), settings, n_threads=THREADS)
        self.model.save(str(self.folder / "model"))

    def get_ready(self):
        self.model.densify_weights(0.1, THREADS)  # as Omikuji's own command does, for speed

    def predict(self, features):
        each = self.pool.map if features.shape[0] > 1 else map
        found = each(lambda pairs: self.model.predict(pairs, top_k=TOP), self.pairs(features))
        return [[number for number, _ in row] for row in found]


class NapkinXC(OnTfidf):
    def __init__(self, *args):
        super().__init__(*args)
        from napkinxc.models import PLT

        self.model = PLT(str(self.folder / "model"), threads=THREADS)

    def fit(self, features, tags):
        self.model.fit(features, tags)

    def predict(self, features):
        return self.model.predict(features, top_k=TOP)


class LinearSvm(OnTfidf):
    def __init__(self, *args):
        super().__init__(*args)
        from sklearn.multiclass import OneVsRestClassifier
        from sklearn.preprocessing import MultiLabelBinarizer
        from sklearn.svm import LinearSVC

        self.binarizer = MultiLabelBinarizer(sparse_output=True)
        self.model = OneVsRestClassifier(LinearSVC(C=0.5, tol=0.1), n_jobs=THREADS)

    def fit(self, features, tags):
        per_tag = self.model.fit(features, self.binarizer.fit_transform(tags)).estimators_
        # One matrix product is many times quicker than asking each classifier in turn.
        self.weights = np.stack([svm.coef_[0].astype(np.float32) for svm in per_tag], axis=1)
        self.bias = np.array([svm.intercept_[0] for svm in per_tag], dtype=np.float32)
        np.savez(self.folder / "model", self.weights, self.bias)

    def predict(self, features):
        losses = -(features @ self.weights + self.bias)
        best = np.argpartition(losses, min(TOP, len(self.tags)) - 1)[:, :TOP]
        order = np.take_along_axis(losses, best, axis=1).argsort()
        return np.take_along_axis(best, order, axis=1).tolist()


SYSTEMS = {
    "tagwright": Tagwright,
    "fasttext": FastText,
    "fasttext-softmax": FastTextSoftmax,
    "bonsai": Bonsai,
    "napkinxc": NapkinXC,
    "svm": LinearSvm,
}
