#!/usr/bin/env python3
"""How near the default sample comes to the truth, on average over 100 runs of Python.

Usage: accuracy.py STINT
"""
import collections
import os
import subprocess
import sys
import tempfile

RUNS, FUNCTIONS, TARGET = 100, 3, 0.02
WORK = """
import ctypes
kept = [(bytes(100 + i % 900), "x" * (i % 3000), [None] * (i % 500)) for i in range(8000)]
ctypes.pythonapi.Py_IncRef(ctypes.py_object(kept[::2]))
"""
WEIGHTS = ("allocated", "retained", "peak")


def measure(stint: str, profile: str, mean: str) -> collections.Counter[tuple[str, str]]:
    """The weights of the functions that call malloc."""
    environment = {**os.environ, "PYTHONMALLOC": "malloc", "PYTHONHASHSEED": "0", "STINT_HEAP_SAMPLE": mean}
    subprocess.run([stint, "record", "-o", profile, "--", sys.executable, "-Sc", WORK], env=environment, check=True)
    sums: collections.Counter[tuple[str, str]] = collections.Counter()
    for weight in WEIGHTS:
        folded = subprocess.check_output([stint, "report", "--stacks", weight, "--format", "folded", profile], text=True)
        for line in folded.splitlines():
            stack, amount = line.rsplit(" ", 1)
            sums[weight, stack.rsplit(";", 1)[-1]] += int(amount)
    return sums


def main(stint: str, profile: str) -> None:
    truth = measure(stint, profile, "all")
    sums: collections.Counter[tuple[str, str]] = collections.Counter()
    for _ in range(RUNS):
        sums += measure(stint, profile, "32KiB")
    print(f"{'weight':10} {'function':28} {'bytes':>10} {'mean off by':>12} {'target':>7}")
    for weight in WEIGHTS:
        for key, amount in [item for item in truth.most_common() if item[0][0] == weight][:FUNCTIONS]:
            bias = sums[key] / RUNS / amount - 1
            print(f"{weight:10} {key[1]:28} {amount:10} {bias:+12.2%} {TARGET:7.0%}{'  missed' * (abs(bias) > TARGET)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], f"{scratch}/p.json")
