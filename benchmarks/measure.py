"""Measure one system in a process of its own, so that its peak memory is its alone.

measure.py SYSTEM TRAIN.jsonl TEST.jsonl RESULT.json [VOCABULARY]...
"""

import json
import resource
import statistics
import sys
import tempfile
import time
from pathlib import Path

from systems import SYSTEMS

SECONDS_PER_TIMING = 3


def timed(work, *args):
    start = time.perf_counter()
    result = work(*args)
    return time.perf_counter() - start, result


def median_seconds(suggest, batches):
    """The median over the batches, or over as many as fit the time allowed."""
    seconds = []
    for batch in batches:
        seconds.append(timed(suggest, batch)[0])
        if sum(seconds) > SECONDS_PER_TIMING:
            break
    return statistics.median(seconds)


def peak_megabytes():
    status = Path("/proc/self/status")
    if status.exists():  # on Linux, getrusage also counts the process that started this one
        return int(status.read_text().split("VmHWM:")[1].split()[0]) / 1e3
    unit = 1e6 if sys.platform == "darwin" else 1e3
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit


def read_records(path):
    with open(path, encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def main(name, train_path, test_path, result_path, *vocabularies):
    train, test = read_records(train_path), read_records(test_path)
    test = [{key: value for key, value in record.items() if key != "tags"} for record in test]
    with tempfile.TemporaryDirectory() as folder:
        system = SYSTEMS[name](Path(folder), list(vocabularies))
        result = {"train_seconds": timed(system.train, train)[0], "megabytes": peak_megabytes()}
        system.get_ready()
        result["tags"] = system.suggest(test)
        result["per_second"] = len(test) / median_seconds(system.suggest, [test] * 9)
        result["one_seconds"] = median_seconds(system.suggest, ([one] for one in test[:1000]))
    Path(result_path).write_text(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
