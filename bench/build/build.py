#!/usr/bin/env python3
"""Checks `stint run` on a parallel C++ build under make and ninja: how far each job's peak is from
GNU time's, and how much slower the build gets. Needs cmake, make, ninja, GNU time and a C++ compiler."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

GENERATORS = {"make": "Unix Makefiles", "ninja": "Ninja"}
PEAK_TARGET, SLOWDOWN_TARGET = 5.0, 2.0
HEADERS = ["vector", "map", "unordered_map", "sstream", "functional", "random", "future", "regex"]

UNIT = """
template <int N> struct item{unit} {{
    std::string name;
    bool operator<(const item{unit} &other) const {{ return name < other.name; }}
}};
template <int N> std::size_t sorted{unit}(const char *name) {{
    std::vector<item{unit}<N>> items(N + 2, item{unit}<N>{{name}});
    std::sort(items.begin(), items.end());
    if constexpr (N > 0) return items.size() + sorted{unit}<N - 1>(name);
    return items.size();
}}
std::size_t unit{unit}(const char *name) {{ return sorted{unit}<{depth}>(name); }}
"""


def generate_project(folder: Path, units: int) -> None:
    """Writes translation units that differ in size, as those of a real project do."""
    folder.mkdir()
    for unit in range(units):
        headers = ["algorithm", "string", *HEADERS[: 1 + unit % len(HEADERS)]]
        includes = "".join(f"#include <{header}>\n" for header in headers)
        (folder / f"unit{unit}.cpp").write_text(includes + UNIT.format(unit=unit, depth=unit * 5 % 7))
    (folder / "main.cpp").write_text("int main() {}\n")
    (folder / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.16)\nproject(generated CXX)\nset(CMAKE_CXX_STANDARD 17)\n"
        "file(GLOB sources *.cpp)\nadd_executable(app ${sources})\n"
    )


def run(*command: object) -> float:
    """Gives the CPU time of the command and its descendants."""
    process = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return usage.ru_utime + usage.ru_stime


class Timing(NamedTuple):
    wall: float
    cpu: float


class Build:
    def __init__(self, options: argparse.Namespace, tool: str, folder: Path) -> None:
        self.options, self.tool, self.folder = options, tool, folder
        self.profile = folder / "profile.json"
        self.watcher = [options.stint, "run", "--watch", options.watch, "-o", self.profile, "--"]

    def configure(self, *launcher: object) -> None:
        words = ";".join(map(str, launcher))
        run("cmake", "-S", self.options.project, "-B", self.folder, "-G", GENERATORS[self.tool],
            "-DCMAKE_BUILD_TYPE=RelWithDebInfo", f"-DCMAKE_CXX_COMPILER_LAUNCHER={words}",
            f"-DCMAKE_CXX_LINKER_LAUNCHER={words}")

    def rebuild(self, *wrapper: object) -> Timing:
        run(self.tool, "-C", self.folder, "clean")
        start = time.monotonic()
        cpu = run(*wrapper, self.tool, "-C", self.folder, f"-j{self.options.jobs}")
        return Timing(time.monotonic() - start, cpu)

    def peaks_by_gnu_time(self) -> dict[str, int]:
        log = self.folder / "time.log"
        self.configure(shutil.which("time"), "--append", "--output", log, "--format", "%M %C")
        self.rebuild()
        self.configure()
        lines = [line.split() for line in log.read_text().splitlines()]
        return {words[words.index("-o") + 1]: int(words[0]) * 1024 for words in lines}

    def peaks_by_stint(self) -> dict[str, int]:
        """The largest process of each job, which is what GNU time reports, by the job's object file."""
        processes = json.loads(self.profile.read_text())["processes"]
        peaks: dict[str, int] = {}
        for process in processes:
            member = process
            while "job" in member:
                words = member["command"]
                if "-o" in words[:-1]:
                    output = words[words.index("-o") + 1]
                    peak = max(process["peak_rss"] or 0, process.get("family_peak", 0))
                    peaks[output] = max(peaks.get(output, 0), peak)
                member = processes[member["parent"]]
        return peaks

    def cpu_without_watcher(self) -> float:
        total = json.loads(self.profile.read_text())["run"]["total"]
        return (total["user"] + total["system"]) / 1e9


def describe(percents: list[float]) -> str:
    error = statistics.stdev(percents) / len(percents) ** 0.5
    return (f"mean {statistics.mean(percents):+.1f}% (standard error {error:.1f}), "
            f"median {statistics.median(percents):+.1f}%, {min(percents):+.1f}% to {max(percents):+.1f}%")


def measure(build: Build) -> None:
    expected = build.peaks_by_gnu_time()
    plain: list[Timing] = []
    watched: list[Timing] = []
    shares, errors = [], []
    for round_number in range(build.options.rounds):
        # Alternating the order cancels a drift of the machine.
        for is_watched in (True, False) if round_number % 2 else (False, True):
            timing = build.rebuild(*(build.watcher if is_watched else []))
            if not is_watched:
                plain.append(timing)
                continue
            watched.append(Timing(timing.wall, build.cpu_without_watcher()))
            shares.append(100 * (timing.cpu / watched[-1].cpu - 1))
            found = build.peaks_by_stint()
            errors += [100 * abs(found.get(output, 0) / peak - 1) for output, peak in expected.items()]
    slowdowns = [100 * (b.wall / a.wall - 1) for a, b in zip(plain, watched)]
    noise = [100 * (b.wall / a.wall - 1) for a, b in zip(plain, plain[1:])]
    # The machine's speed changes the wall and the CPU time alike. This misses what watching does to the caches.
    levelled = [100 * (b.wall / b.cpu / (a.wall / a.cpu) - 1) for a, b in zip(plain, watched)]
    print(f"{build.tool} -j{build.options.jobs}: {len(expected)} compilations and links of "
          f"{min(expected.values()) >> 20} to {max(expected.values()) >> 20} MiB, "
          f"{statistics.median(timing.wall for timing in plain):.1f} s, {build.options.rounds} rounds")
    print(f"  peak against GNU time  worst {max(errors):.2f}%, median {statistics.median(errors):.2f}% "
          f"({sum(error >= PEAK_TARGET for error in errors)} of {len(errors)} are off by {PEAK_TARGET:.0f}% or more)")
    print(f"  slowdown               {describe(slowdowns)} (target: under {SLOWDOWN_TARGET:.0f}%)")
    print(f"    for equal CPU time   {describe(levelled)}")
    print(f"  plain against plain    {describe(noise)}")
    print(f"  stint's own CPU time   {statistics.median(shares):.2f}% of the build's", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stint", type=Path, help="the stint command")
    parser.add_argument("--project", type=Path, help="a CMake project in C++ (default: a generated one)")
    parser.add_argument("--units", type=int, default=4, help="source files of the generated project")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--rounds", type=int, default=6, help="pairs of a plain and a watched build")
    parser.add_argument("--watch", default="auto", help="as for stint run")
    parser.add_argument("--tool", choices=GENERATORS, help="only this one")
    options = parser.parse_args()
    tools = [options.tool] if options.tool else list(GENERATORS)
    if options.rounds < 3:
        parser.error("--rounds must be at least 3")
    for program in ["cmake", "time", *tools]:
        if not shutil.which(program):
            print(f"skipped: needs {program}")
            return
    options.stint = options.stint.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        if not options.project:
            options.project = Path(scratch, "project")
            generate_project(options.project, options.units)
        for tool in tools:
            measure(Build(options, tool, Path(scratch, tool)))


if __name__ == "__main__":
    main()
