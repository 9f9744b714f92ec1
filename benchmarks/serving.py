"""Load `tagwright serve` beside Annif, or soak it with suggestions and feedback.

serving.py compare CORPUS_FOLDER ANNIF_VENV WORK_FOLDER [SECONDS]
serving.py soak CORPUS_FOLDER WORK_FOLDER [MINUTES]

The corpus folder holds train.jsonl.gz and test.jsonl.gz, in English. Trained models are kept in
the work folder for the next run. `compare` needs wrk, and a virtual environment with
`annif[omikuji]` and gunicorn. `soak` needs Linux. Both servers listen on 127.0.0.1.
"""

import json
import os
import shutil
import socket
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import quote, urlencode

import tagwright

ROUNDS, CONNECTIONS = 3, (1, 32)
SOAK_CLIENTS, SOAK_RATE, FEEDBACK_EVERY = 4, 100, 20
SUGGEST = "/v1/projects/corpus/suggest"
PROJECT = """[corpus]
name=corpus
language=en
backend=omikuji
analyzer=snowball(english)
vocab=corpus
"""
SENTENCE_TABLES = "abbrev_types.txt", "collocations.tab", "ortho_context.tab", "sent_starters.txt"
WRK_SCRIPT = """
local requests, sent = {}, 0
function init(arguments)
  local headers = {["Content-Type"] = "application/x-www-form-urlencoded"}
  for body in io.lines(arguments[1]) do
    table.insert(requests, wrk.format("POST", nil, headers, body))
  end
end
function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end
function done(summary, latency)
  local e = summary.errors
  io.write(string.format("[%f, %f, %d]", summary.requests / summary.duration * 1e6,
    latency:percentile(99) / 1e3, e.connect + e.read + e.write + e.status + e.timeout))
end
"""


def whole_text(document):
    return " ".join(f"{document.title} {document.text}".split())


def our_model(corpus, work):
    work.mkdir(parents=True, exist_ok=True)
    if not (path := work / "corpus.tagwright").exists():
        tagwright.train(tagwright.read(corpus / "train.jsonl.gz")).save(path)
    return path


def use_empty_sentence_tables(work):
    """Annif would download NLTK's. Without their abbreviations, more full stops end a sentence."""
    folder = work / "nltk_data" / "tokenizers" / "punkt_tab" / "english"
    folder.mkdir(parents=True, exist_ok=True)
    for name in SENTENCE_TABLES:
        (folder / name).touch()
    os.environ["NLTK_DATA"] = str(work / "nltk_data")


def train_annif(corpus, annif, work):
    if (work / "data" / "projects" / "corpus" / "omikuji-model").exists():
        return
    documents = list(tagwright.read(corpus / "train.jsonl.gz"))
    uris = {tag: f"<urn:tagwright:{quote(tag, safe='')}>" for d in documents for tag in d.tags}
    rows = (f"{whole_text(d)}\t{' '.join(map(uris.get, d.tags))}\n" for d in documents)
    (work / "train.tsv").write_text("".join(rows), "utf-8")
    (work / "tags.tsv").write_text("".join(f"{u}\t{tag}\n" for tag, u in uris.items()), "utf-8")
    (work / "projects.cfg").write_text(PROJECT)
    for command in "load-vocab corpus tags.tsv --language en", "train corpus train.tsv":
        subprocess.run([annif, *command.split()], cwd=work, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def serving(command, work):
    """Start a server on a free port, which the command has a {port} for."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([str(word).format(port=port) for word in command], cwd=work) as server:
        try:
            while server.poll() is None:
                with suppress(ConnectionError), closing(HTTPConnection("127.0.0.1", port)) as link:
                    link.request("GET", "/v1/projects")
                    link.getresponse().read()
                    break
                time.sleep(0.2)
            yield port, server.pid
        finally:
            server.terminate()


def ours(model, *options):
    return [sys.executable, "-m", "tagwright", "serve", model, "--port", "{port}", *options]


def load(port, connections, seconds, work):
    """Requests per second, and the 99th percentile of latency in milliseconds."""
    options = f"-t1 -c{connections} -d{seconds}s --timeout 20s -s load.lua".split()
    command = ["wrk", *options, f"http://127.0.0.1:{port}{SUGGEST}", "--", "bodies.txt"]
    output = subprocess.run(command, cwd=work, check=True, capture_output=True, text=True).stdout
    rate, latency, errors = json.loads(output.splitlines()[-1])
    if errors:
        sys.exit(f"{errors} requests failed:\n{output}")
    return rate, latency


def compare(corpus, venv, work, seconds=4):
    corpus, programs, work = Path(corpus), Path(venv, "bin").absolute(), Path(work).resolve()
    model = our_model(corpus, work)
    use_empty_sentence_tables(work)
    train_annif(corpus, programs / "annif", work)
    bodies = (urlencode({"text": whole_text(d)}) for d in tagwright.read(corpus / "test.jsonl.gz"))
    (work / "bodies.txt").write_text("\n".join(bodies))
    (work / "load.lua").write_text(WRK_SCRIPT)
    annif = [programs / "gunicorn", "annif:create_app()", "--bind", "127.0.0.1:{port}"]
    annif += ["--worker-class", "uvicorn.workers.UvicornWorker", "--workers", os.cpu_count()]
    with serving(annif, work) as (their_port, _), serving(ours(model), work) as (our_port, _):
        ports = their_port, our_port
        for port in ports:  # Annif's workers load the model at their first request
            load(port, max(CONNECTIONS), seconds, work)
        print("| Connections | Annif, per second | tagwright | Ratio ", end="")
        print("| Annif, 99th percentile | tagwright | Ratio |\n" + "|--:" * 7 + "|")
        for count in CONNECTIONS:
            runs = [[load(port, count, seconds, work) for port in ports] for _ in range(ROUNDS)]
            (rate, wait), (our_rate, our_wait) = (
                map(statistics.median, zip(*side, strict=True)) for side in zip(*runs, strict=True)
            )
            print(f"| {count} | {rate:,.0f} | {our_rate:,.0f} | {our_rate / rate:.1f} ", end="")
            print(f"| {wait:.2f} ms | {our_wait:.2f} ms | {wait / our_wait:.1f} |")


def client(port, documents, start, count):
    """Send this client's share of a minute's requests at a steady pace. Returns the failures."""
    failures = 0
    for number in range(start, start + count):
        began, document = time.monotonic(), documents[number % len(documents)]
        action, body = "suggest", {"title": document.title, "text": document.text}
        if number % FEEDBACK_EVERY == 0:
            action, body = "feedback", {"documents": [body | {"tags": document.tags}]}
        elif number % FEEDBACK_EVERY == 1:
            body["explain"] = True
        with closing(HTTPConnection("127.0.0.1", port, timeout=600)) as link:
            link.request("POST", f"/api/models/corpus/{action}", json.dumps(body))
            with link.getresponse() as response:
                failures += response.status != 200 or not json.load(response)
        time.sleep(max(0, began + SOAK_CLIENTS / SOAK_RATE - time.monotonic()))
    return failures


def soak(corpus, work, minutes=10):
    corpus, work = Path(corpus), Path(work).resolve()
    model, folder = our_model(corpus, work), work / "soak"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    model = shutil.copy(model, folder)
    documents = list(tagwright.read(corpus / "test.jsonl.gz"))
    before, share = tagwright.load(model).record.documents, 60 * SOAK_RATE // SOAK_CLIENTS
    print("| Minute | Failures | Memory |\n|--:|--:|--:|")
    with serving(ours(model, "--learn"), work) as (port, pid), ThreadPoolExecutor() as pool:
        for minute in range(int(minutes)):
            starts = [(minute * SOAK_CLIENTS + n) * share for n in range(SOAK_CLIENTS)]
            failures = sum(pool.map(lambda start: client(port, documents, start, share), starts))
            resident = int(Path(f"/proc/{pid}/status").read_text().split("VmRSS:")[1].split()[0])
            print(f"| {minute + 1} | {failures} | {resident / 1e3:.0f} MB |", flush=True)
    sent, learned = int(minutes) * 60 * SOAK_RATE, tagwright.load(model).record.documents - before
    print(f"{sent:,} requests, {sent // FEEDBACK_EVERY:,} with feedback; {learned:,} learned.")


if __name__ == "__main__":
    {"compare": compare, "soak": soak}[sys.argv[1]](*sys.argv[2:])
