#!/usr/bin/env python3
"""What following blocks costs a real program that allocates heavily: Python itself, working on JSON.

Usage: following.py INCLUDE_FOLDER CC
"""
import os
import resource
import shutil
import subprocess
import sys
import tempfile

ROUNDS = 3
WORK = """
import json
rows = [{"id": i, "name": f"row {i}", "tags": [str(i), i / 7]} for i in range(20000)]
for _ in range(6):
    rows = json.loads(json.dumps(rows))
"""


def cpu_seconds(prefix: list[str], settings: dict[str, str]) -> float:
    """Of the command and its children, since heaptrack works in a second process."""
    environment = {**os.environ, "PYTHONMALLOC": "malloc", "STINT_OUTPUT": "/dev/null", **settings}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([*prefix, sys.executable, "-c", WORK], env=environment, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(include: str, compiler: str, folder: str) -> None:
    library = f"{folder}/heap.so"
    build = [compiler, "-O2", "-shared", "-fPIC", "-pthread", "-I", include, "-x", "c", "-", "-o", library, "-ldl"]
    subprocess.run(build, input=b"#include <stint/heap.h>\n", check=True)
    ways: dict[str, tuple[list[str], dict[str, str]]] = {"bare": ([], {})}
    for mean in ("off", "32KiB", "all"):
        ways[f"heap_sample={mean}"] = ([], {"LD_PRELOAD": library, "STINT_HEAP_SAMPLE": mean})
    if shutil.which("heaptrack") and not shutil.which("heaptrack_gui"):  # it would open that and wait
        ways["heaptrack"] = (["heaptrack", "-o", f"{folder}/trace"], {})
    rounds = [{name: cpu_seconds(*way) for name, way in ways.items()} for _ in range(ROUNDS)]
    best = {name: min(times[name] for times in rounds) for name in ways}
    targets = {"heap_sample=32KiB": 1.15}
    if "heaptrack" in best:
        targets["heap_sample=all"] = 0.6 * best["heaptrack"] / best["bare"]
    print(f"{'':20} {'CPU s':>6} {'ratio':>6} {'target':>6}")
    for name, seconds in best.items():
        ratio, target = seconds / best["bare"], targets.get(name)
        verdict = f" {target:6.2f}{'  missed' if ratio > target else ''}" if target else ""
        print(f"{name:20} {seconds:6.2f} {ratio:6.2f}{verdict}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], sys.argv[2], scratch)
