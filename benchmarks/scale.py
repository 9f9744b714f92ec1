"""Measure how the commands' time and memory grow from a small corpus to a large one.

scale.py SMALL LARGE [--only STEP...]

mixing.py makes the two files. Each command runs in a process of its own, once it has been run on
a few documents to compile its kernels. `suggest` tags each file with the model trained on it.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import msgspec
from measure import timed

from tagwright.formats import read_batches

STEPS = {
    "inspect": "inspect {data}",
    "train": "train {data} -o {folder}/model",
    "suggest": "suggest {folder}/model --input {data} --format jsonl",
    "clean": "clean {data} -o {folder}/merges.csv",
    "hierarchy": "hierarchy {data} -o {folder}/tree.tsv",
}


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    gigabytes: float


def run(step, data, folder):
    folder.mkdir(exist_ok=True)
    if step == "suggest" and not (folder / "model").exists():
        run("train", data, folder)
    arguments = [word.format(data=data, folder=folder) for word in STEPS[step].split()]
    command = [sys.executable, "-m", "tagwright", *arguments]
    with (folder / "notes").open("w") as notes:
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=notes)
        seconds, (_, status, used) = timed(os.wait4, process.pid, 0)
    if status:
        sys.exit(f"{step} failed on {data}:\n{(folder / 'notes').read_text()}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss * unit / 1e9)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("small", type=Path)
    parser.add_argument("large", type=Path)
    parser.add_argument("--only", nargs="+", choices=STEPS, default=STEPS)
    arguments = parser.parse_args()
    print("| Command | Seconds | Growth | CPU seconds | Growth | Peak GB | Growth |")
    print("|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        few = scratch / "few.jsonl"
        few.write_bytes(msgspec.json.Encoder().encode_lines(next(read_batches(arguments.small))))
        for step in arguments.only:
            run(step, few, scratch / "few")
            small = run(step, arguments.small, scratch / "small")
            large = run(step, arguments.large, scratch / "large")
            pairs = zip(small, large, strict=True)
            cells = [f"{a:.3g} → {b:.3g} | {b / a:.1f}x" for a, b in pairs]
            print(f"| `{step}` |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
