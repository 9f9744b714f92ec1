"""Time reading notes against the bare YAML and Markdown parsers on the same files.

notes.py DATA_FOLDER [MEGABYTES]

The blog's posts are copied until they reach the size: once as they are, and once with hashtags.
"""

import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

import pyromark
import yaml

import tagwright


def fill(folder, posts, megabytes):
    size = 0
    for number, post in enumerate(cycle(posts)):
        size += (folder / f"{number}.md").write_bytes(post)
        if size >= megabytes * 1e6:
            return


def bare(folder):
    for path in folder.rglob("*.md"):
        _, front, body = path.read_text(encoding="utf-8").split("---\n", 2)
        yaml.load(front, yaml.CSafeLoader)
        list(pyromark.events(body))


def seconds(work, folder):
    start = time.perf_counter()
    work(folder)
    return time.perf_counter() - start


def main(data, megabytes=100):
    posts = [path.read_bytes() for path in sorted(Path(data, "samples", "blog").glob("*.md"))]
    posts = [post for post in posts if post.startswith(b"---\n") and b"\n---\n" in post]
    print("| Notes | Bare parsers | tagwright | Ratio |\n|---|--:|--:|--:|")
    for name, ending in ("as they are", b""), ("each with hashtags", b"\n\n#bread #baking/rye\n"):
        with tempfile.TemporaryDirectory() as folder:
            fill(Path(folder), [post + ending for post in posts], float(megabytes))
            runs = [[seconds(work, Path(folder)) for work in (bare, tagwright.read)] for _ in "12"]
            theirs, ours = map(min, zip(*runs, strict=True))
        print(f"| {name} | {theirs:.2f} s | {ours:.2f} s | {ours / theirs:.2f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
