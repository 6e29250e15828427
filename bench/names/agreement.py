#!/usr/bin/env python3
"""How far the ten hottest functions are from perf's, in five languages. Usage: agreement.py STINT [LANGUAGE]...

Both watch the same run. perf's samples in the kernel go to the function that entered it, as stint's do.
"""

import json
import os
import re
import runpy
import shutil
import subprocess
import sys
import tempfile
from collections import Counter

LANGUAGES = runpy.run_path(os.path.join(os.path.dirname(os.path.abspath(__file__)), "../../tests/names/languages.py"))
ROUNDS = "500"


def output(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True, errors="replace").stdout


def key_of(symbol: str) -> str:
    """Without what stint leaves out: a compiler's suffixes, and a JIT compiler's tier."""
    return re.sub(r"\.(cold|part|isra|constprop|llvm)\b.*|@.*| \[.*\]$|(?<=^JS:)[~^+*]", "", symbol)


def shares(weights: Counter[str]) -> dict[str, float]:
    return {key: 100 * weight / sum(weights.values()) for key, weight in weights.most_common()}


def by_perf() -> dict[str, float]:
    samples: Counter[str] = Counter()
    text = output("perf", "script", "-iperf.data", "--no-demangle", "--no-inline", "-F", "comm,ip,sym")
    for sample in text.strip().split("\n\n"):
        name, *lines = sample.splitlines()
        frames = [line.split(None, 1) for line in lines]
        if name.strip() != "stint":
            samples[next((key_of(symbol) for address, symbol in frames if int(address, 16) < 1 << 63), "")] += 1
    return shares(samples)


def by_stint() -> dict[str, float]:
    with open("out.json", encoding="utf-8") as file:
        stacks = json.load(file)["stacks"]
    times: Counter[str] = Counter()
    for node in stacks["nodes"]:
        if len(node) > 3 and node[1] is not None:
            times[key_of(stacks["frames"][node[1]][0])] += node[3]
    return shares(times)


def main(stint: str, wanted: list[str]) -> None:
    print("language  stint   perf  largest gap in either's top ten  first")
    for language, (build, tool) in LANGUAGES["LANGUAGES"].items():
        if wanted and language not in wanted:
            continue
        has_tool = LANGUAGES["find_python"]() if language == "Python" else shutil.which(tool)
        if not has_tool or not shutil.which("perf"):
            print(f"{language:8}  skipped: needs perf and a recent {tool}")
            continue
        said = output("perf", "record", "-operf.data", "-q", "-N", "-e", "cpu-clock", "-F", "997", "-g", "--", stint,
                      "record",
                      "--no-heap", "-o", "out.json", "--", *build(), ROUNDS)
        ours, theirs = by_stint(), by_perf()
        LANGUAGES["remove_map"](said)
        gap, worst = max((abs(ours.get(key, 0) - theirs.get(key, 0)), key) for key in [*ours][:10] + [*theirs][:10])
        first = next(iter(ours))
        print(f"{language:8}  {ours[first]:4.1f}%  {theirs.get(first, 0):4.1f}%  {gap:3.1f} {worst:27.27}  {first:.40}")


if __name__ == "__main__":
    command = os.path.abspath(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main(command, sys.argv[2:])
