#!/usr/bin/env python3
"""Whether `stint record` agrees with perf on Debian's own binaries.

Usage: record.py STINT. Both profilers watch the same run, so that only their sampling differs. At 250
samples a second, a share of 20% takes six seconds to be known to about 2 points."""

import bisect
import collections
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile

PYTHON = """
import json, re
rows = [{"id": i, "name": f"item {i}", "tags": [str(i % 7)] * 5} for i in range(20000)]
for _ in range(240):
    text = json.dumps(rows)
    sorted(json.loads(text), key=lambda row: row["name"])
    re.findall(r"item (\\d+)", text)
"""
LUA = """
local t = {}
for round = 1, 200 do
  for i = 1, 50000 do t[i] = tostring(i * 7919 % 100003) .. "x" end
  table.sort(t)
end
"""
PROGRAMS = {"python3": ["/usr/bin/python3", "-c", PYTHON], "lua5.4": ["lua5.4", "-e", LUA],
            "xz": ["xz", "-6", "-T2", "--block-size=2MiB", "-kf", "words", "words"]}

Function = tuple[str, int]  # its module's file, and its start there


def output(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


class Module:
    """A file's functions by binutils, since perf gives a stripped function's addresses a row each."""

    def __init__(self, path: str) -> None:
        frames = subprocess.run(["readelf", "--debug-dump=frames", "--debug-dump=no-follow-links", path], check=False,
                                capture_output=True, text=True).stdout
        self.starts = sorted(int(start, 16) for start in re.findall(r" FDE .* pc=(\w+)\.\.", frames))
        self.segments = [[int(word, 16) for word in words]
                         for words in re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+)", output("readelf", "-lW", path))]

    def function_at(self, address: int) -> int:
        return self.starts[bisect.bisect_right(self.starts, address) - 1]

    def address_of(self, offset: int) -> int:
        return next(offset - first + address for first, address, size in self.segments if 0 <= offset - first < size)


class Modules(dict[str, Module]):
    def __missing__(self, path: str) -> Module:
        return self.setdefault(path, Module(path))


def perf_samples(program: str, modules: Modules) -> collections.Counter[Function]:
    """Time in the kernel goes to the innermost frame outside it, as it does in stint."""
    samples: collections.Counter[Function] = collections.Counter()
    for sample in output("perf", "script", "-F", "comm,ip,dso", "--no-inline").split("\n\n"):
        frame = re.search(r"^\s+(\w+) \((/[^/].*)\)$", sample, re.MULTILINE)
        if frame and sample.split()[0] == program and "libstint" not in frame[2]:
            module = modules[path := os.path.realpath(frame[2])]
            samples[path, module.function_at(module.address_of(int(frame[1], 16)))] += 1
    return samples


def compare(stint: str, program: str, command: list[str], modules: Modules) -> None:
    subprocess.run(["perf", "record", "-q", "-N", "-e", "cpu-clock", "-F", "999", "-g", "--", stint, "record", "--no-heap", "-o",
                    "run.json", "--", *command], check=True, stdout=subprocess.DEVNULL)
    with open("run.json", encoding="utf-8") as file:
        stacks = json.load(file)["stacks"]
    ours: collections.Counter[Function] = collections.Counter()
    names: dict[Function, str] = {}
    reaches: list[bool] = []
    samples = whole = 0
    for node in stacks["nodes"]:
        parent, frame, _, cpu, count = (node + [None, None, None, 0, 0][len(node):])[:5]
        symbol, module, address = (stacks["frames"][frame] + [None, 0])[:3] if frame is not None else ("", None, 0)
        is_outermost = parent is not None and stacks["nodes"][parent][0] is None
        reaches.append(not symbol.startswith("[") if is_outermost else parent is not None and reaches[parent])
        samples += count or 0
        whole += (count or 0) * reaches[-1]
        if count and module is not None and os.path.isfile(path := os.path.realpath(stacks["modules"][module]["path"])):
            ours[path, modules[path].function_at(address)] += cpu
            names[path, modules[path].function_at(address)] = symbol

    theirs = perf_samples(program, modules)
    print(f"\n{program:40}   perf  stint")
    gaps = []
    for function, count in theirs.most_common(10):
        shares = 100 * count / sum(theirs.values()), 100 * ours[function] / sum(ours.values())
        gaps.append(abs(shares[0] - shares[1]))
        print(f"  {names.get(function, hex(function[1])):38.38} {shares[0]:5.1f}% {shares[1]:5.1f}%")
    print(f"largest gap {max(gaps):.1f} points (target 3); {100 * whole / samples:.1f}% of {samples} stacks reach their "
          "thread's start (target 99)")


def main() -> None:
    stint = os.path.abspath(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        random.seed(1)
        with open("words", "w", encoding="ascii") as file:
            file.write(" ".join(random.choices([f"{random.getrandbits(24):x}" for _ in range(5000)], k=1200000)))
        modules = Modules()
        for program, command in PROGRAMS.items():
            if all(map(shutil.which, ("perf", "readelf", command[0]))):
                compare(stint, program, command, modules)
            else:
                print(f"skipped: needs linux-perf, binutils and {program}")


if __name__ == "__main__":
    main()
