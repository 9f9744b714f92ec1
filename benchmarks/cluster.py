"""Measure the processor time and memory of `suggest --input`, alone and as a cluster's client.

cluster.py MODEL DOCUMENTS.jsonl COPIES...

The documents are repeated into one JSON Lines file, one Parquet file, and a folder with a file for
each copy. The cluster is two workers on loopback, and its output must equal that of one process.
"""

import filecmp
import subprocess
import sys
import tempfile
from pathlib import Path

import polars as pl
from distributed import LocalCluster

COMMAND = """
import sys, time
from measure import peak_megabytes
from tagwright.cli import main
main(standalone_mode=False)
print(f"{time.process_time():.1f} s of processor, {peak_megabytes():.0f} MB", file=sys.stderr)
"""


def suggest(model, data, output, *more):
    words = ["suggest", model, "--input", data, "--format", "jsonl", *more]
    with open(output, "w") as file:
        done = subprocess.run(
            [sys.executable, "-c", COMMAND, *words],
            stdout=file,
            stderr=subprocess.PIPE,
            cwd=Path(__file__).parent,
            text=True,
            check=True,
        )
    return done.stderr.splitlines()[-1]


def main(model, documents, *copies):
    model, table = Path(model).resolve(), pl.read_ndjson(documents)
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address="127.0.0.1:0")
    with cluster, tempfile.TemporaryDirectory() as folder:
        names = "one.jsonl", "one.parquet", "parts", "alone", "shared"
        lines, parquet, parts, alone, shared = (Path(folder, name) for name in names)
        parts.mkdir()
        for count in sorted(map(int, copies)):
            whole = pl.concat([table] * count)
            whole.write_ndjson(lines)
            whole.write_parquet(parquet)
            for number in range(count):
                table.write_parquet(parts / f"{number}.parquet")
            for data in lines, parquet, parts:
                print(f"{len(whole):,} documents in {data.name}")
                print("  alone: ", suggest(model, data, alone))
                address = cluster.scheduler_address
                print("  client:", suggest(model, data, shared, "--cluster", address))
                assert filecmp.cmp(alone, shared, shallow=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
