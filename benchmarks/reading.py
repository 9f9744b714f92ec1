"""Time `tagwright.read` against the bare parsing library, on about 100 MB of each format.

reading.py DATA_FOLDER SCRATCH_FOLDER [--megabytes N] [--repeats N] [--only NAME...]

The files are made by repeating real documents, and are kept in the scratch folder. The bare library
turns the whole file into Python values, with the garbage collector off; for HTML or Markdown
bodies, their parser then gives the text or the events.
"""

import argparse
import csv
import gc
import gzip
import json
import time
from itertools import count, islice
from pathlib import Path
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import msgspec
import polars as pl
import py7zr
import pyoxigraph
import pyromark
import xlsxwriter
import yaml
from python_calamine import CalamineWorkbook
from selectolax.lexbor import LexborHTMLParser

import tagwright

COLUMNS = ["id", "title", "text", "tags", "user", "date"]


class Maker:
    """Writes each format's file."""

    def __init__(self, data, size):
        self.data, self.size = data, size

    def records(self, joined=False, corpus="cooking"):
        with gzip.open(self.data / "text" / corpus / "train.jsonl.gz") as lines:
            originals = list(map(json.loads, lines))
        for n in count():
            record = originals[n % len(originals)]
            tags = ", ".join(record["tags"]) if joined else record["tags"]
            date = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(1_400_000_000 + 61 * n))
            yield record | {"id": str(n), "tags": tags, "user": f"u{n % 5003}", "date": date}

    def enough(self, items, size=lambda item: len(str(item))):
        total = 0
        for item in items:
            if (total := total + size(item)) > self.size:
                return
            yield item

    def lines(self, path, lines, before="", after=""):
        opener = gzip.open if path.suffix == ".gz" else open
        with opener(path, "wt", encoding="utf-8") as file:
            file.writelines([before, *self.enough(lines), after])

    def table(self, path, header, rows):
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *self.enough(rows, lambda r: len(",".join(r)))])

    def repeated(self, path, sample):
        lines = (self.data / "samples" / sample).read_text("utf-8").splitlines(keepends=True)
        self.lines(path, (line for _ in count() for line in lines))

    def jsonl(self, path, corpus="cooking"):
        self.lines(path, (json.dumps(record) + "\n" for record in self.records(corpus=corpus)))

    def json(self, path):
        path.write_text(json.dumps(list(self.enough(self.records()))))

    def csv(self, path):
        self.table(path, COLUMNS, ([r[name] for name in COLUMNS] for r in self.records(True)))

    def explorer(self, path):
        with (self.data / "samples/QueryResults.csv").open(encoding="utf-8", newline="") as file:
            header, *rows = csv.reader(file)
        self.table(path, header, (row for _ in count() for row in rows))

    def log(self, path):
        with gzip.open(self.data / "folksonomy/lastfm.csv.gz", "rt", encoding="utf-8") as file:
            header, *rows = csv.reader(file)
        self.table(path, header, ([f"{n}-{row[0]}", *row[1:]] for n in count() for row in rows))

    def parquet(self, path):
        frame = pl.DataFrame(list(self.enough(self.records())))
        frame.with_columns(pl.col("date").str.to_datetime()).write_parquet(path)

    def excel(self, path):
        with xlsxwriter.Workbook(path, {"constant_memory": True, "strings_to_urls": False}) as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, COLUMNS)
            for row, record in enumerate(self.enough(self.records(True)), 1):
                sheet.write_row(row, 0, [record[name] for name in COLUMNS])

    def dump(self, path):
        text = (self.data / "samples/stack-exchange/dba-meta/Posts.xml").read_text("utf-8")
        rows = [line + "\n" for line in text.split("\n") if "<row " in line]
        self.lines(path, (row for _ in count() for row in rows), "<posts>\n", "</posts>\n")

    def dump_7z(self, path):
        self.dump(plain := path.with_name("packed.xml"))
        with py7zr.SevenZipFile(
            path, "w", filters=[{"id": py7zr.FILTER_LZMA2, "preset": 0}]
        ) as zip_:
            zip_.write(plain, "Posts.xml")
        plain.unlink()

    def github(self, path):
        issues = (
            {"number": int(r["id"]), "title": r["title"], "body": r["text"], "createdAt": r["date"]}
            | {"author": {"login": r["user"]}, "labels": [{"name": tag} for tag in r["tags"]]}
            for r in self.records()
        )
        path.write_text(json.dumps(list(self.enough(issues))))

    def marc(self, path):
        def field(tag, text):
            return (
                f'<datafield tag="{tag}"><subfield code="a">{escape(text)}</subfield></datafield>'
            )

        records = (
            f'<record><controlfield tag="001">{r["id"]}</controlfield>{field(100, r["user"])}'
            f"{field(245, r['title'])}{field(260, r['date'])}{field(520, r['text'])}"
            f"{''.join(field(650, tag) for tag in r['tags'])}</record>\n"
            for r in self.records()
        )
        opening = '<collection xmlns="http://www.loc.gov/MARC21/slim">'
        self.lines(path, records, opening, "</collection>")

    def notes(self, path):
        posts = [post.read_bytes() for post in sorted((self.data / "samples/blog").iterdir())]
        path.mkdir()
        for n, post in enumerate(self.enough((post for _ in count() for post in posts), len)):
            (path / f"{n}.md").write_bytes(post)

    def skos(self, path):
        def concept(n, record):
            label = json.dumps(record["title"], ensure_ascii=False)
            return (
                f"<http://example.org/{n}> a skos:Concept ; skos:prefLabel {label}@en ; "
                f'skos:altLabel "term {n}"@en ; skos:broader <http://example.org/{n // 9}> .\n'
            )

        concepts = map(concept, count(), self.records())
        self.lines(path, concepts, "@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n")


def bare_jsonl(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
        return list(map(msgspec.json.Decoder().decode, file))


def bare_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter="\t" if path.suffix == ".tsv" else ","))


def bare_explorer(path):
    return [(row, LexborHTMLParser(row[1]).text()) for row in bare_csv(path)]


def bare_dump(file):
    rows = ElementTree.parse(file).getroot()
    questions = [row for row in rows if row.get("PostTypeId") == "1"]
    return rows, [LexborHTMLParser(row.get("Body")).text() for row in questions]


def bare_7z(path):
    factory = py7zr.io.BytesIOFactory(2**40)
    with py7zr.SevenZipFile(path) as archive:
        archive.extractall(factory=factory)
    (file := factory.get("Posts.xml")).seek(0)
    return bare_dump(file)


def bare_github(path):
    issues = msgspec.json.decode(path.read_bytes())
    return issues, [len(list(pyromark.events(issue["body"]))) for issue in issues]


def bare_notes(path):
    parts = (note.read_text("utf-8").split("---", 2) for note in path.iterdir())
    return [
        (yaml.load(top, yaml.CBaseLoader), len(list(pyromark.events(body))))
        for _, top, body in parts
    ]


def bare_skos(path):
    return [(s.value, p.value, o.value) for s, p, o, _ in pyoxigraph.parse(path=path, lenient=True)]


def bare_excel(path):
    book = CalamineWorkbook.from_path(path)
    return book.get_sheet_by_index(0, load_merged_cells=False).to_python()


def bare_fasttext(path):
    with path.open(encoding="utf-8") as file:
        return list(map(str.split, file))  # it has no parsing library; this is its tokeniser


# Each file's name, how to make it, and its bare library.
CASES = {
    "posts.jsonl": (Maker.jsonl, bare_jsonl),
    "posts.jsonl.gz": (Maker.jsonl, bare_jsonl),
    "titles.jsonl": (lambda maker, path: maker.jsonl(path, "physics"), bare_jsonl),
    "posts.json": (Maker.json, lambda path: msgspec.json.decode(path.read_bytes())),
    "github.json": (Maker.github, bare_github),
    "posts.csv": (Maker.csv, bare_csv),
    "explorer.csv": (Maker.explorer, bare_explorer),
    "annif.tsv": (lambda maker, path: maker.repeated(path, "annif/documents.tsv"), bare_csv),
    "log.csv": (Maker.log, bare_csv),
    "posts.parquet": (Maker.parquet, lambda path: pl.read_parquet(path).to_dict(as_series=False)),
    "posts.xlsx": (Maker.excel, bare_excel),
    "Posts.xml": (Maker.dump, bare_dump),
    "dump.7z": (Maker.dump_7z, bare_7z),
    "marc.xml": (Maker.marc, ElementTree.parse),
    "fasttext.txt": (lambda m, path: m.repeated(path, "cooking.stackexchange.txt"), bare_fasttext),
    "notes": (Maker.notes, bare_notes),
    "skos.ttl": (Maker.skos, bare_skos),
}


def seconds(work, path, collecting):
    gc.collect()
    (gc.enable if collecting else gc.disable)()
    start = time.perf_counter()
    result = work(path)  # kept until the clock has stopped, so that freeing it is not counted
    elapsed = time.perf_counter() - start
    del result
    return elapsed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--megabytes", type=int, default=100)
    parser.add_argument("--repeats", type=int, default=2, help="0 only makes the files")
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES)
    arguments = parser.parse_args()
    folder = arguments.scratch / str(arguments.megabytes)
    folder.mkdir(parents=True, exist_ok=True)
    print("| File | Bare library (s) | tagwright (s) | Ratio |\n|---|---|---|---|")
    for name in arguments.only:
        (make, bare), path = CASES[name], folder / name
        if not path.exists():
            make(Maker(arguments.data, arguments.megabytes * 10**6), path)
        read = tagwright.read_vocabulary if path.suffix == ".ttl" else tagwright.read
        turns = ((seconds(bare, path, False), seconds(read, path, True)) for _ in count())
        if times := list(islice(turns, arguments.repeats)):
            theirs, ours = map(min, zip(*times, strict=True))
            print(f"| {name} | {theirs:.2f} | {ours:.2f} | {ours / theirs:.2f} |", flush=True)


if __name__ == "__main__":
    main()
