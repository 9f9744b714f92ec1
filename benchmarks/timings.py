"""Time each job through Python, the command and HTTP, on four inputs of very different shapes.

timings.py DATA [--inputs NAME...] [--models NAME...] [--interfaces NAME...]

DATA is the folder of corpora. Quick jobs are repeated, and the median is shown.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import closing
from dataclasses import replace
from http.client import HTTPConnection
from itertools import chain
from pathlib import Path

import msgspec
from measure import timed
from serving import ours, serving

import tagwright

BATCH = 100  # documents; a smaller input is repeated
SETTINGS = {"fast": {}, "deep": {"finetune": False}, "itag": {"epochs": 1}}
REPEATS, PATIENCE = 9, 0.5  # at most so many runs, while they have taken under so many seconds


def read_input(name, data):
    """The documents, and the labels of any further tags."""
    if name == "few":
        return tagwright.read(next(data.glob("samples/stack-exchange/coffee*"))).take(slice(20)), []
    if name == "posts":
        return tagwright.read(data / "samples/blog"), []
    crypto = tagwright.read(data / "text/crypto/train.jsonl.gz")
    if name == "titles":
        return replace(crypto, texts=[""] * len(crypto)), []
    concepts = tagwright.read_vocabulary(data / "knowledge/opencs.ttl.gz").concepts
    return crypto.take(slice(2000)), [concept.label for concept in concepts[:30_000]]


class Bench:
    """One input, in memory and as files in a folder."""

    def __init__(self, corpus, labels, folder):
        self.corpus, self.folder = corpus, folder
        self.batch = corpus.take([row % len(corpus) for row in range(BATCH)])
        self.one = next(one for one in corpus if one.tags)
        changed = [f"{text} ." for text in corpus.texts]  # or the model would know them
        self.untagged = replace(corpus, texts=changed, tags=[()] * len(corpus))
        files = {"all": corpus, "batch": self.batch, "one": [self.one], "untagged": self.untagged}
        for name, documents in files.items():
            (folder / f"{name}.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(documents))
        rows = (f"<urn:concept:{number}>\t{label}\n" for number, label in enumerate(labels))
        (folder / "tags.tsv").write_text("".join(rows), "utf-8")
        self.vocabulary = [folder / "tags.tsv"] if labels else []

    def python_jobs(self, model):
        corpus, path = self.corpus, self.folder / model
        if model == "any":
            yield "read", lambda: tagwright.read(self.folder / "all.jsonl")
            yield "read_vocabulary", self.vocabulary and self.read_vocabulary
            yield "audit", lambda: tagwright.audit(corpus)
            yield "compare", lambda: tagwright.compare(corpus, ["fast", "popular"])
            yield "clean", lambda: tagwright.clean(corpus)
            untagged = self.untagged
            yield "discover", lambda: tagwright.discover(untagged)
            names = tagwright.Vocabulary([*map(tagwright.Concept, sorted({*chain(*corpus.tags)}))])
            yield "train from names", lambda: tagwright.train(untagged, vocabulary=names)
            named = tagwright.train(untagged, vocabulary=names)
            yield "next_documents", lambda: tagwright.next_documents(named, untagged)
            yield "grow_hierarchy", lambda: tagwright.grow_hierarchy(corpus)
            tree, path = tagwright.grow_hierarchy(corpus), self.folder / "grown.tsv"
            yield "save_tree", lambda: tagwright.save_tree(tree, path)
            yield "read_tree", lambda: tagwright.read_tree(path)
            yield "compare_trees", lambda: tagwright.compare_trees(tree, tree)
            return
        trained, choices = [], {"vocabulary": self.vocabulary, "settings": SETTINGS[model]}
        yield "train", lambda: trained.append(tagwright.train(corpus, model, **choices))
        yield "save", lambda: trained[0].save(path)
        yield "load, then suggest", lambda: tagwright.load(path).suggest(self.one)
        tagger = trained[0]
        yield "suggest", lambda: tagger.suggest(self.one, top=5)
        yield "suggest, explain", lambda: tagger.suggest(self.one, top=5, explain=True)
        yield "suggest_many", lambda: tagger.suggest_many(self.batch, top=5)
        yield "suggest_many, explain", lambda: tagger.suggest_many(self.batch, top=5, explain=True)
        yield "evaluate", lambda: tagwright.evaluate(tagger, self.batch)
        if model != "itag":
            yield "learn", lambda: tagger.snapshot().learn([self.one])
            yield "forget", lambda: tagger.snapshot().forget(tags=tagger.tags[:1])

    def read_vocabulary(self):
        return tagwright.read_vocabulary(*self.vocabulary)

    def command_jobs(self, model):
        if model == "any":
            yield "inspect", self.command("inspect all.jsonl")
            yield "audit", self.command("audit all.jsonl")
            yield "compare", self.command("compare all.jsonl --models fast,popular")
            yield "clean", self.command("clean all.jsonl -o merges.csv")
            yield "discover", self.command("discover all.jsonl -o tags.csv")
            yield "hierarchy", self.command("hierarchy all.jsonl -o tree.tsv")
            yield "tree diff", self.command("tree diff tree.tsv tree.tsv")
            return
        options = [f"--set={key}={value}" for key, value in SETTINGS[model].items()]
        options += [f"--vocabulary={path}" for path in self.vocabulary]
        yield "train", self.command(f"train all.jsonl -o {model} --model {model}", *options)
        text, many = f"{self.one.title}\n{self.one.text}", f"suggest {model} --input batch.jsonl"
        yield "suggest", self.command(f"suggest {model} --top 5", text)
        yield "suggest --explain", self.command(f"suggest {model} --top 5 --explain", text)
        yield "suggest --input", self.command(f"{many} --top 5")
        yield "suggest --input --explain", self.command(f"{many} --top 5 --explain")
        yield "evaluate", self.command(f"evaluate {model} batch.jsonl")
        yield "apply", self.command(f"apply batch.jsonl --tagger {model} --min-score 0.8")
        yield "next", self.command(f"next {model} untagged.jsonl")
        yield "learn", model != "itag" and self.command(f"learn {model} one.jsonl")

    def command(self, words, *more):
        def run():
            line = [sys.executable, "-m", "tagwright", *words.split(), *more]
            done = subprocess.run(line, cwd=self.folder, capture_output=True, text=True)
            if done.returncode:
                sys.exit(f"tagwright {words} failed:\n{done.stderr}")

        return run

    def http_jobs(self, model):
        """These serve the model that one of the other interfaces trained."""
        if model == "any":
            return
        one, *batch = ({"title": d.title, "text": d.text} for d in (self.one, *self.batch))
        with (
            serving(ours(self.folder / model), self.folder) as (port, _),
            closing(HTTPConnection("127.0.0.1", port)) as link,
        ):

            def post(action, **body):
                link.request("POST", f"/api/models/{model}/{action}", json.dumps(body))
                response = link.getresponse()
                if (answer := response.read()) and response.status != 200:
                    sys.exit(f"{action} failed: {answer}")

            yield "suggest", lambda: post("suggest", **one, top=5)
            yield "suggest, explain", lambda: post("suggest", **one, top=5, explain=True)
            yield "suggest-many", lambda: post("suggest-many", documents=batch, top=5)


def milliseconds(job):
    seconds = []
    while len(seconds) < REPEATS and sum(seconds) < PATIENCE:
        seconds.append(timed(job)[0])
    return 1000 * sorted(seconds)[(len(seconds) - 1) // 2]


def measure(corpus, labels, models, interfaces):
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(corpus, labels, Path(folder))
        for interface in interfaces:
            for model in models:
                for name, job in getattr(bench, f"{interface}_jobs")(model):
                    if job:
                        yield (interface, name), model, milliseconds(job)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    for option, names in {
        "--inputs": ["few", "posts", "titles", "tags"],
        "--models": [*SETTINGS, "any"],
        "--interfaces": ["python", "command", "http"],
    }.items():
        parser.add_argument(option, nargs="+", choices=names, default=names)
    chosen = parser.parse_args()
    # Once unrecorded, to load the libraries and compile the kernels.
    list(measure(*read_input("few", chosen.data), chosen.models, ["python"]))
    cells = defaultdict(lambda: defaultdict(list))
    for name in chosen.inputs:
        inputs = read_input(name, chosen.data)
        for job, model, taken in measure(*inputs, chosen.models, chosen.interfaces):
            print(name, *job, model, f"{taken:.1f}", file=sys.stderr)
            figure = f"{taken:,.0f}" if taken >= 9.95 else f"{taken:.1f}"
            cells[job][name].append(figure)
    print("| Interface | Job |", " | ".join(chosen.inputs), "|")
    print("|---|---|" + "--:|" * len(chosen.inputs))
    for (interface, job), row in cells.items():
        figures = (" / ".join(row[name]) for name in chosen.inputs)
        print(f"| {interface} | `{job}` |", " | ".join(figures), "|")


if __name__ == "__main__":
    main()
