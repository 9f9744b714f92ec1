"""Time the page on a large collection: from each key or click until the page shows the answer.

workbench.py WORK_FOLDER [--documents N] [--tags N] [--rounds N]

The collection is made up, with Zipf's law for words and tags. A tenth of its documents have no
tags. A twentieth of the tags have a proposed merge, and nearly all a proposed parent. The real
command serves it on 127.0.0.1, to headless Chromium. Timing starts once the model is trained, and
the model goes on learning meanwhile.
"""

import argparse
import json
import os
import shutil
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright
from serving import serving

from tagwright.formats.vocabularies.decisions import Edge, Merge, write_rows

WORDS, TEXT_WORDS = 60_000, 80
# From the event's own time until the frame after the last answer has been drawn.
STOPWATCH = """
const fetched = fetch;
let [waiting, began, ended] = [0, 0, 0];
const drawn = () => requestAnimationFrame(() => setTimeout(() => (ended = performance.now())));
for (const type of ["keydown", "click"]) {
  addEventListener(type, (event) => ((began = event.timeStamp), drawn()), true);
}
window.fetch = async (address, options) => {
  if (address.endsWith("api/collection")) return fetched(address, options); // only the progress
  waiting++;
  const response = await fetched(address, options);
  const body = response.status === 204 ? null : await response.json();
  return Object.assign(response, { json: async () => (waiting--, drawn(), body) },
    response.status === 204 && (waiting--, {}));
};
window.lap = () => new Promise((resolve) => {
  const timer = setInterval(() => {
    if (waiting || ended < began || performance.now() - ended < 150) return;
    clearInterval(timer);
    resolve(ended - began);
  }, 25);
});
"""


def zipf(draw, count, size):
    weights = 1 / np.arange(10, count + 10)
    return draw.choice(count, size, p=weights / weights.sum())


def make_collection(folder, n_documents, n_tags):
    draw = np.random.default_rng(0)
    syllables = [a + b for a, b in product("bdfgklmnprstvz", "aeiou")]
    spelled = draw.permutation(len(syllables) ** 3)[:WORDS]
    words = ["".join(syllables[n // 70**place % 70] for place in range(3)) for n in spelled]
    tags = [f"{words[-1 - n]}-{words[n % 997]}" if n % 2 else words[-1 - n] for n in range(n_tags)]
    own, filler = zipf(draw, n_tags, (n_documents, 3)), zipf(draw, WORDS, (n_documents, TEXT_WORDS))
    tagged = np.flatnonzero(np.arange(n_documents) % 10)
    own[tagged[:n_tags], 2] = np.arange(n_tags)  # so that every tag is in use
    with (folder / "posts.jsonl").open("w") as file:
        for row in range(n_documents):
            names = list(dict.fromkeys(tags[n] for n in own[row]))
            text = [words[n] for n in filler[row]]
            record = {"title": " ".join(text[:6] + names[:1]), "text": " ".join(text + names)}
            print(json.dumps(record | {"tags": names if row % 10 else []}), file=file)
    scores = draw.uniform(0.2, 1, n_tags).round(3).tolist()
    merges = [
        Merge(tags[n + 1], tags[n], status="review", score=scores[n]) for n in range(0, n_tags, 20)
    ]
    edges = [Edge(tags[n], tags[n // 8], status="new", score=scores[n]) for n in range(200, n_tags)]
    write_rows(Merge, folder / "merges.csv", merges)
    write_rows(Edge, folder / "tree.tsv", edges)
    return words, tags


def one_round(page, word, tag, laps):
    def timed(name, action, *arguments):
        action(*arguments)
        laps[name].append(page.evaluate("lap()"))

    def press(name, keys):
        for key in keys:
            timed(name, page.keyboard.press, key)

    def view(name):
        timed("Change of view", page.click, f'nav [href="#{name}"]')

    def type_in(name, box, text):
        page.focus(box)
        press(f"Keystroke: {name}", text)
        page.fill(box, "")
        page.locator(box).blur()
        page.evaluate("lap()")

    view("documents")
    type_in("searching documents", "#find", word)
    page.select_option("#show", "untagged")
    page.evaluate("lap()")
    type_in("completing a tag", "#document-add", tag[:4])
    for _ in range(3):
        press("Decision: a document's tag", "ar")
        press("Next document", "j")
    view("tag")
    type_in("suggesting", "#text", tag[:6])
    view("tidy")
    for kind in "merges", "edges":
        timed("Change of view", page.click, f"#queue-{kind}")
        press(f"Decision: {'a merge' if kind == 'merges' else 'a parent'}", "aarua")
    view("explore")
    timed("Opening a tag", page.locator("#tree .name").first.click)
    type_in("searching tags", "#search", tag[:4])
    if errors := page.locator(".error").all_inner_texts():
        sys.exit(f"The page showed: {errors}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--documents", type=int, default=100_000)
    parser.add_argument("--tags", type=int, default=40_000)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    words, tags = make_collection(arguments.work, arguments.documents, arguments.tags)
    command = [sys.executable, "-m", "tagwright", "serve", "--port", "{port}"]
    command += ["--data", "posts.jsonl", "--merges", "merges.csv", "--tree", "tree.tsv"]
    laps, began = defaultdict(list), time.monotonic()
    os.environ["XDG_STATE_HOME"] = tempfile.mkdtemp()  # or the last run's changes would return
    with serving(command, arguments.work) as (port, _), sync_playwright() as playwright:
        print(f"Listening after {time.monotonic() - began:.0f} s.")
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.add_init_script(STOPWATCH)
        page.goto(f"http://127.0.0.1:{port}/#explore")
        page.get_by_text("untagged").first.wait_for(timeout=0)
        print(f"Trained after {time.monotonic() - began:.0f} s.\n")
        for number in range(arguments.rounds):
            one_round(page, words[number], tags[number], laps)
    print("| Action | Times | Median | Slowest |\n|---|--:|--:|--:|")
    for name, own in sorted(laps.items()):
        print(f"| {name} | {len(own)} | {statistics.median(own):.0f} ms | {max(own):.0f} ms |")


if __name__ == "__main__":
    main()
