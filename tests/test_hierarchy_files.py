import csv
import json
import random
import shutil
import subprocess
import tracemalloc
import zipfile
from html.parser import HTMLParser

import pytest
from corpora import write_jsonl
from taxonomies import EDGES, items, pairs, repeated

import tagwright
from tagwright import InputError
from tagwright.formats.vocabularies.knowledge_bases import read_knowledge
from tagwright.hierarchy.tree import read_tree

AWKWARD = ['</script><img src=x> "&lt;" \\', "=1+2", "bell\x07\x1b[2J", "é 雨"]


@pytest.fixture
def data(tmp_path):
    awkward = [item for tag in AWKWARD for item in repeated(12, tag, "tea")]
    return write_jsonl(tmp_path / "items.jsonl", items() + awkward)


@pytest.fixture
def grown(run, data):
    def grown(name, *options):
        run("hierarchy", data, "-o", data.with_name(name), *options)
        return data.with_name(name)

    return grown


def rows_of(path, delimiter="\t"):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def test_the_terminal_shows_the_tree(run, tmp_path):
    documents = repeated(5, "rye", "bread", "food") + repeated(9, "bread", "food")
    documents += repeated(6, "\x1b[2J", "food") + repeated(20, "food")
    result = run("hierarchy", write_jsonl(tmp_path / "a.jsonl", documents), "--method", "inclusion")
    assert result.stdout.splitlines() == [
        "food  (40)",
        "├─ bread  (14)  new 0.35",
        "│  └─ rye  (5)  new 0.36",
        "└─ \\u001b[2J  (6)  new 0.15",
    ]


def test_the_table_is_a_vocabulary_and_holds_no_formula(grown):
    path = grown("tree.tsv")
    rows = rows_of(path)
    assert list(rows[0]) == ["narrower", "broader", "score", "status", "reason"]
    assert "'=1+2" in [row["narrower"] for row in rows]
    assert set(tagwright.read_vocabulary(path).edges) == {*EDGES, *((t, "tea") for t in AWKWARD)}


def test_running_again_keeps_the_users_decisions(grown):
    path = grown("tree.tsv")
    edited = []
    for line in path.read_text("utf-8").splitlines(keepends=True):
        if line.startswith("cod\t"):
            line = line.replace("\tnew\t", "\trejected\t")
        if not line.startswith("brie\t"):
            edited.append(line.replace("plum\tfruit", "plum\tstone fruit"))
    path.write_text("".join(edited), "utf-8")
    for _ in range(2):
        other = grown("tree.ttl", "-o", path, "--min-score", 0)
        for tree in map(read_tree, [path, other]):
            assert tree.parents["plum"] == ["stone fruit"]
            assert pairs(tree).isdisjoint({("cod", "fish"), ("brie", "cheese")})
    assert ("cod", "fish") not in pairs(read_tree(grown("next.tsv", "--knowledge", path)))


@pytest.mark.parametrize("name", ["tree.ttl", "tree.rdf", "tree.nt"])
def test_another_library_reads_the_skos(grown, name):
    rdflib = pytest.importorskip("rdflib")
    graph, skos = rdflib.Graph().parse(grown(name, "--label-language", "de")), rdflib.SKOS
    labels = {
        uri: graph.value(uri, skos.prefLabel) for uri in graph[: rdflib.RDF.type : skos.Concept]
    }
    edges = {(str(labels[a]), str(labels[b])) for a, b in graph[: skos.broader :]}
    assert edges >= {*EDGES, (AWKWARD[0], "tea"), ("é 雨", "tea")}
    assert {label.language for label in labels.values()} == {"de"}


def test_skos_keeps_the_uris_of_known_concepts(grown, tmp_path):
    (tmp_path / "subjects.tsv").write_text("<http://example.org/7>\tFish\n")
    vocabulary = tagwright.read_vocabulary(
        grown("tree.ttl", "--knowledge", tmp_path / "subjects.tsv")
    )
    assert ("urn:tagwright:tag:cod", "http://example.org/7") in vocabulary.edges


def test_graphviz_draws_the_tags_as_text(grown):
    if not shutil.which("dot"):
        pytest.skip("Graphviz is not installed")
    graph = json.loads(subprocess.check_output(["dot", "-Tjson", grown("tree.dot")]))
    drawn = {step.get("text") for node in graph["objects"] for step in node["_ldraw_"]}
    assert {AWKWARD[0], "cod"} <= drawn
    assert len(graph["edges"]) == len(EDGES) + len(AWKWARD)


class Page(HTMLParser):
    """Each tag's name, with the number of branches that it lies in."""

    def __init__(self, path):
        super().__init__()
        self.elements, self.depths, self.depth = [], {}, 0
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.elements.append(tag)
        self.depth += tag == "ul"

    def handle_endtag(self, tag):
        self.depth -= tag == "ul"

    def handle_data(self, data):
        if self.elements[-1:] == ["b"] and data.strip():
            self.depths[data] = self.depth


def test_the_page_nests_the_tags_as_text(grown):
    path = grown("tree.html")
    page = Page(path)
    assert (page.depths["tea"], page.depths[AWKWARD[0]], page.depth) == (1, 2, 0)
    assert "img" not in page.elements
    assert "together on 12 of 12 items" in path.read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "message"),
    [("tree.png", "must end in"), ("nowhere/tree.tsv", "does not exist"), ("items.jsonl", "input")],
)
def test_a_bad_output_is_refused(run, data, name, message):
    assert message in run("hierarchy", data, "-o", data.parent / name, status=2).stderr


def test_two_trees_are_compared_edge_by_edge(run, tmp_path):
    before, after = tmp_path / "before.tsv", tmp_path / "after.csv"
    before.write_text("cod\tfish\nTrip Hop\tjazz\nplum\tfruit\n")
    after.write_text("narrower,broader\ncod,Fish\ntrip-hop,electronic\nbrie,cheese\n")
    changes = json.loads(run("tree", "diff", before, after, "--format", "json").stdout)
    assert {change["tag"].lower().replace("-", " "): change["change"] for change in changes} == {
        "cod": "kept",
        "trip hop": "moved",
        "plum": "removed",
        "brie": "added",
    }
    assert "1 kept, 1 moved, 1 added, 1 removed" in run("tree", "diff", before, after).stdout


def test_a_saved_tree_is_shown_and_converted_even_with_a_cycle(run, tmp_path):
    (path := tmp_path / "tree.tsv").write_text("cod\tfish\nfish\tcod\n")
    assert len(run("tree", "show", path).stdout.splitlines()) == 3
    run("tree", "show", path, "-o", tmp_path / "tree.ttl")
    assert pairs(read_tree(tmp_path / "tree.ttl")) == {("cod", "fish"), ("fish", "cod")}


CCS = """<?xml version="1.0" encoding="UTF-8"?>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
    xmlns:skos="http://www.w3.org/2004/02/skos/core#">
  <skos:Concept rdf:about="10000001"><skos:prefLabel lang="en">white fish</skos:prefLabel>
    <skos:narrower rdf:resource="10000001.10000002"/></skos:Concept>
  <skos:Concept rdf:about="10000001.10000002"><skos:prefLabel lang="en">cod</skos:prefLabel>
    </skos:Concept>
  <skos:Concept rdf:about="10000003.10000002"><skos:prefLabel lang="en">cod</skos:prefLabel>
    </skos:Concept>
</rdf:RDF>"""
CATEGORY, SKOS = "<http://dbpedia.org/resource/Category:", "<http://www.w3.org/2004/02/skos/core#"
DBPEDIA = "# started 2015-10-01\n" + "".join(
    f"{CATEGORY}{name}> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> {SKOS}Concept> .\n"
    f'{CATEGORY}{name}> {SKOS}prefLabel> "{name.replace("_", " ")}"@en .\n'
    for name in ("cod", "white_fish")
) + f"{CATEGORY}cod> {SKOS}broader> {CATEGORY}white_fish> .\n"  # fmt: skip


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("plain.tsv", "cod\twhite fish\nwhite fish\t\n"),
        ("plain.csv", 'cod,"white fish"\r\n'),
        ("headed.csv", "Parent;Child\nwhite fish;cod\n"),
        ("wide.csv", "id,name,parent_name\n1,white fish,\n2,cod,white fish\n"),
        ("data-concept-instance-relations.txt", "white fish\tcod\t812\ncolour\tcod\t4\n"),
        ("acm_ccs.xml", CCS),
        ("skos_categories_en.ttl", DBPEDIA),
    ],
)
def test_each_kind_of_knowledge_base_is_read(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert pairs(read_tree(tmp_path / name)) == {("cod", "white fish")}


def test_two_columns_without_headings_may_come_in_either_order(tmp_path):
    for order in 1, -1:
        (tmp_path / "kb.tsv").write_text("".join("\t".join(e[::order]) + "\n" for e in EDGES))
        assert read_knowledge(tmp_path / "kb.tsv").edges == EDGES


@pytest.mark.parametrize(
    ("text", "message"),
    [("a\tb\nc\td\te\n", "line 2: expected"), ("just words\n", "expected"), ("", "empty")],
)
def test_an_unreadable_knowledge_base_is_named(tmp_path, text, message):
    (tmp_path / "kb.tsv").write_text(text)
    with pytest.raises(InputError, match=f"kb.tsv.*{message}"):
        read_knowledge(tmp_path / "kb.tsv")


def test_new_edges_are_rated_and_tallied(run, grown, tmp_path):
    (known := tmp_path / "known.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in EDGES))
    tree, sheet = grown("tree.tsv", "--knowledge", known), tmp_path / "sheet.csv"
    run("tree", "sheet", tree, "-o", sheet)
    assert {row["narrower"].lstrip("'") for row in rows_of(sheet, ",")} == set(AWKWARD)
    assert "No edge has a rating" in run("tree", "tally", sheet, status=2).stderr
    heading, *lines = sheet.read_text("utf-8").splitlines()

    def rated(ratings):
        rows = [line + rating.strip() for line, rating in zip(lines, ratings, strict=True)]
        (path := tmp_path / f"{ratings}.csv").write_text("\n".join([heading, *rows]), "utf-8")
        return path

    sheets = rated("2210"), rated("221 "), rated("2010")
    assert json.loads(run("tree", "tally", *sheets, "--format", "json").stdout) == {
        "edges": 4,
        "raters": 3,
        "shares": {"subsumption": 5 / 12, "related": 3 / 12, "unrelated": 3 / 12, "unsure": 1 / 12},
        "accepted": 2,
        "fleiss_kappa": pytest.approx((2 / 3 - 44 / 144) / (1 - 44 / 144)),
        "free_marginal_kappa": pytest.approx((2 / 3 - 1 / 4) / (3 / 4)),
    }
    assert "line 3: '7' is not a rating" in run("tree", "tally", rated("2710"), status=2).stderr


@pytest.mark.parametrize("above", ["", "Our taxonomy\nExported\ttoday\n\n", "```\n"])
@pytest.mark.parametrize("header", ["narrower\tbroader\n", "child\tparent\n"])
@pytest.mark.parametrize("line_end", ["\n", "\r"])
def test_nothing_above_a_header_is_an_edge(tmp_path, above, header, line_end):
    text = above + header + "rye\tbread\nbrie\tcheese\n"
    (tmp_path / "a.tsv").write_bytes(text.replace("\n", line_end).encode())
    assert read_knowledge(tmp_path / "a.tsv").edges == [("rye", "bread"), ("brie", "cheese")]


def test_two_columns_of_ids_are_edges(tmp_path):
    (tmp_path / "a.tsv").write_text("<x:1>\t<x:3>\n<x:2>\t<x:3>\n")
    assert read_knowledge(tmp_path / "a.tsv").edges == [("<x:1>", "<x:3>"), ("<x:2>", "<x:3>")]


@pytest.fixture
def paired(tmp_path):
    documents = items() + repeated(30, "toastie", "baguette", "cheese", "bread")
    return write_jsonl(tmp_path / "paired.jsonl", documents)


def test_next_best_parents_and_related_tags_outlive_saving(run, paired, tmp_path):
    tree = tagwright.grow_hierarchy(tagwright.read(paired), min_score=0.1)
    runner_up = tree.alternatives["toastie"][0].broader
    assert {*tree.parents["toastie"], runner_up} == {"bread", "cheese"}
    assert tree.related["toastie"][0] == "baguette"
    for tag, others in tree.alternatives.items():
        assert [other.score for other in others] == sorted((o.score for o in others), reverse=True)
        taken = {*tree.parents.get(tag, ()), *tree.children.get(tag, ())}
        assert taken.isdisjoint({*(other.broader for other in others), *tree.related.get(tag, ())})
    path = tmp_path / "tree.tsv"
    run("hierarchy", paired, "-o", path, "-o", tmp_path / "tree.html", "--min-score", 0.1)
    saved = read_tree(path)
    assert (saved.alternatives, saved.related) == (tree.alternatives, tree.related)
    assert "Related: baguette" in (tmp_path / "tree.html").read_text("utf-8")
    path.write_text(
        path.read_text() + f"toastie\t{runner_up}\t\trejected\ntoastie\tbaguette\t\taccepted\n"
    )
    edited = read_tree(path)
    assert runner_up not in [other.broader for other in edited.alternatives.get("toastie", ())]
    assert "baguette" not in edited.related.get("toastie", ())


def test_skos_relates_tags_both_ways_and_never_along_a_branch(run, paired, tmp_path):
    rdflib = pytest.importorskip("rdflib")
    run("hierarchy", paired, "-o", tmp_path / "tree.ttl")
    graph, skos = rdflib.Graph().parse(tmp_path / "tree.ttl"), rdflib.SKOS
    related = set(graph[: skos.related :])
    assert (
        tuple(rdflib.URIRef(f"urn:tagwright:tag:{t}") for t in ("toastie", "baguette")) in related
    )
    assert related == {pair[::-1] for pair in related}
    assert not any(b in graph.transitive_objects(a, skos.broader) for a, b in related)


def test_a_tree_under_a_title_keeps_its_statuses(run, tmp_path):
    rows = "narrower\tbroader\tscore\tstatus\nrye\tbread\t0.5\tnew\nyeast\tbread\t0.4\trejected\n"
    (path := tmp_path / "tree.tsv").write_text("Pantry\t\t\t\n\t\t\t\n" + rows)
    assert run("tree", "show", path).stdout.splitlines() == ["bread", "└─ rye  new 0.50"]


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("later", [0, 90_000])
def test_a_stray_quotation_mark_in_concept_graph_swallows_no_row(tmp_path, zipped, later):
    text = (
        "colour\tred\t4\n" * later + 'film\t"jaws\t9\nfish\tcod\t8\nrecord\t7"\t7\ntea\tchai\t6\n'
    )
    (path := tmp_path / "relations.txt").write_text(text)
    if zipped:
        with zipfile.ZipFile(path := tmp_path / "data-concept.zip", "w") as archive:
            archive.writestr("data-concept/LICENSE", "For research")
            archive.writestr("data-concept/relations.txt", text)
    assert pairs(read_tree(path)) == {
        ('"jaws', "film"),
        ("cod", "fish"),
        ('7"', "record"),
        ("chai", "tea"),
    }


def as_turtle(edges):
    names = {name: f"<http://x.org/{n}>" for n, name in enumerate(dict.fromkeys(sum(edges, ())))}
    lines = [f'{uri} a s:Concept; s:prefLabel "{name}"@en .' for name, uri in names.items()]
    lines += [f"{names[a]} s:broader {names[b]} ." for a, b in edges[::2]]
    lines += [f"{names[b]} s:narrower {names[a]} ." for a, b in edges[1::2]]
    return "\n".join([f"@prefix s: {SKOS}> .", *lines])


LAYOUTS = {
    "plain.tsv": lambda edges: "".join(f"{a}\t{b}\n" for a, b in edges),
    "turned.csv": lambda edges: "".join(f"{b},{a}\n" for a, b in edges),
    "graph.txt": lambda edges: "".join(f"{b}\t{a}\t9\n" for a, b in edges),
    "skos.ttl": as_turtle,
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_streamed_knowledge_base_gives_the_same_tree(run, tmp_path, monkeypatch, name):
    monkeypatch.setattr("tagwright.formats.vocabularies.knowledge_bases.BATCH", 500)
    monkeypatch.setattr("tagwright.formats.vocabularies.excerpts.BATCH", 500)
    monkeypatch.setattr("tagwright.formats.vocabularies.knowledge_bases._LARGE_SKOS", 0)
    draw = random.Random(0)
    edges = [(f"Kind_{n:x}", f"Kind_{draw.randrange(n // 4):x}") for n in range(4, 6000)]
    (path := tmp_path / name).write_text(LAYOUTS[name](edges))
    tags = [f"kind-{n:x}" for n in [*range(0, 60, 3), *draw.sample(range(6000), 80)]]
    (merges := tmp_path / "merges.csv").write_text("variant,tag\nalias,kind 5\n")
    data = write_jsonl(tmp_path / "a.jsonl", [d for t in [*tags, "alias"] for d in repeated(5, t)])
    options = "--knowledge", path, "--knowledge", merges, "--method", "lookup"
    run("hierarchy", data, "-o", tmp_path / "tree.tsv", *options)
    whole = [read_knowledge(path), read_knowledge(merges)]
    expected = pairs(tagwright.grow_hierarchy(tagwright.read(data), "lookup", knowledge=whole))
    assert len(expected) > 30
    assert ("kind 5", "kind-0") in expected
    assert pairs(read_tree(tmp_path / "tree.tsv")) == expected
    assert len(read_knowledge(path, tags=tags).edges) < len(edges) / 10


def test_memory_does_not_grow_with_a_knowledge_base(tmp_path, monkeypatch):
    monkeypatch.setattr("tagwright.formats.vocabularies.knowledge_bases.HEAD", 4000)
    monkeypatch.setattr("tagwright.formats.vocabularies.knowledge_bases.BATCH", 1000)
    monkeypatch.setattr("tagwright.formats.vocabularies.excerpts.BATCH", 1000)

    def peak(count):
        (path := tmp_path / "a.tsv").write_text("".join(f"a{n}\ta{n // 9}\n" for n in range(count)))
        tracemalloc.start()
        edges = read_knowledge(path, tags=["a90", "a1"]).edges
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert {("a90", "a10"), ("a10", "a1")} <= set(edges)
        return size

    peak(2000)  # whatever is loaded once
    assert peak(60_000) < peak(15_000) + 2_000_000


@pytest.mark.parametrize(
    ("tags", "language"),
    [
        ("Brot Käse Gemüse Obst Fleisch Küche", "de"),
        ("leipä juusto kala liha kahvi ruoka", "fi"),
        ("bread cheese fruit meat croissant risotto", "en"),
        ("rsa aes hmac sha-256 pbkdf2 ecdsa", "en"),
    ],
)
def test_skos_labels_are_marked_with_their_own_language(run, tmp_path, tags, language):
    data = write_jsonl(tmp_path / "items.jsonl", repeated(6, *tags.split()))
    run("hierarchy", data, "--method", "co-use", "-o", tmp_path / "tree.ttl")
    assert f'"{tags.split()[0]}"@{language}' in (tmp_path / "tree.ttl").read_text(encoding="utf-8")
