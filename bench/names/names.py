#!/usr/bin/env python3
"""How long names and lines take for a program as large as clang, and how that grows. Usage: names.py STINT"""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time

UNITS, FUNCTIONS = 300, 500
FUNCTION = "int function_%d(int *a, int n) { int s = 0; while (n--) s += outer(a, n + %d); return s; }\n"
INLINED = """static inline int inner(int *a, int i) { return a[i] > i ? a[i / 3] * 7 : a[i % 5] ^ a[i + 9]; }
static inline int middle(int *a, int i) { return inner(a, i) + inner(a, i * 3); }
static inline __attribute__((always_inline)) int outer(int *a, int i) { return middle(a, i) * middle(a, a[i]); }
"""


def output(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def build() -> None:
    """Copies of one unit, each with names of its own, as long as C++'s."""
    with open("unit.c", "w", encoding="utf-8") as file:
        file.write(INLINED + "".join(FUNCTION % (i, i) for i in range(FUNCTIONS)))
    output("cc", "-O2", "-g", "-fPIC", "-c", "unit.c")
    for unit in range(UNITS):
        output("objcopy", f"--prefix-symbols={'a_long_name_' * 6}{unit}_", "unit.o", f"{unit}.o")
    os.mkdir("symbols")
    output("cc", "-shared", "-Wl,--build-id", *(f"{unit}.o" for unit in range(UNITS)), "-o", "symbols/large")


def write_profile(count: int) -> None:
    """As if the program had been stripped, with addresses from all over it."""
    size, start = (int(word, 16)
                   for word in re.findall(r"\.text +(\w+) +(\w+)", output("objdump", "-h", "symbols/large"))[0])
    build_id = re.findall(r"Build ID: (\w+)", output("readelf", "-n", "symbols/large"))[0]
    addresses = random.Random(1).sample(range(start, start + size), count)
    stacks = {"has_cpu": True, "modules": [{"path": "large", "build_id": build_id}],
              "frames": [[f"large+{address:#x}", 0, address, address] for address in addresses],
              "nodes": [[None, None, 0], *([0, i, None, 1000000, 1] for i in range(count))]}
    with open("large.json", "w", encoding="utf-8") as file:
        json.dump({"format": "stint", "version": 1, "run": {}, "components": [], "stacks": stacks,
                   "regions": [{"id": 0, "parent": None, "label": "large", "count": 1, "metrics": {}}]}, file)


def seconds(stint: str, expected: str, *options: str) -> float:
    times = []
    for _ in range(3):
        start = time.monotonic()
        text = output(stint, "report", "--view", "stacks", "--wide", "--symbols", "symbols", *options, "large.json")
        times.append(time.monotonic() - start)
        assert expected in text, text
    return min(times)


def main(stint: str) -> None:
    if not shutil.which("llvm-symbolizer"):
        print("skipped: needs llvm")
        return
    build()
    print(f"{UNITS * FUNCTIONS:,} functions, {os.path.getsize('symbols/large') >> 20} MiB with debug information")
    print("addresses     names   --lines")
    for count in (1000, 10000, 100000):
        write_profile(count)
        print(f"{count:9,}  {seconds(stint, 'function_'):6.2f} s  {seconds(stint, ' at unit.c:', '--lines'):6.2f} s")


if __name__ == "__main__":
    command = os.path.abspath(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main(command)
