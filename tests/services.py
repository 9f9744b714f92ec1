"""Services for tests to talk to, all on 127.0.0.1."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from fastapi.testclient import TestClient

from tagwright.feedback.live import LiveModel
from tagwright.server.app import create_app
from tagwright.server.guard import Access
from tagwright.server.review import Files

BREAD = "my dough and yeast make a flat loaf"
ORIGAMI = {"text": "fold the paper crane along each crease", "tags": ["origami"]}


def write_notes(folder, documents):
    folder.mkdir()
    for one in documents:
        tags = f"tags: {json.dumps(one.tags)}\n" if one.tags else ""
        source = f"---\ntitle: {json.dumps(one.title)}\n{tags}---\n{one.text}\n"
        (folder / f"{one.id}.md").write_text(source, encoding="utf-8")
    return folder


def client_of(*paths, learn=False, merges=None, tree=None, language=None, **access):
    """A client of a service in this process."""
    models = {path.stem: LiveModel(path, learn) for path in paths}
    app = create_app(models, Access(**access), Files(merges, tree), language)
    return TestClient(app, "http://localhost:5000")


@contextmanager
def running(*arguments, state=None):
    """The real command's process, and the address that it serves. `state` keeps unsaved changes."""
    command = [sys.executable, "-m", "tagwright", "serve", "--port", "0", *map(str, arguments)]
    with (
        TemporaryDirectory() as unused,
        subprocess.Popen(
            command,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {"XDG_STATE_HOME": str(state or unused)},
        ) as process,
    ):
        try:
            lines = []
            while "Serving" not in (line := process.stderr.readline()):
                assert line, "".join(lines)
                lines.append(line)
            yield process, line.split()[-1]
        finally:
            process.terminate()


def wait_until(holds):
    for _ in range(1200):
        if holds():
            return
        time.sleep(0.02)
    raise AssertionError("It never came to pass.")


def tags_in(response):
    assert response.status_code == 200, response.text
    return [one["tag"] for one in response.json()["tags"]]
