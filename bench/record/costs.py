#!/usr/bin/env python3
"""What `stint record` costs. Each part takes a few seconds.

Usage: costs.py STINT [start|processes|heap|forks|command|attach]..."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from typing import Callable, NamedTuple, Optional

HERE = os.path.dirname(os.path.abspath(__file__))
ALLOCATING_PYTHON = """
import json
rows = [{"id": i, "name": f"row {i}", "tags": [str(i), i / 7]} for i in range(20000)]
for _ in range(12):
    rows = json.loads(json.dumps(rows))
"""


def cpu_seconds(command: list[str], environment: Optional[dict[str, str]] = None) -> float:
    """With all descendants."""
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL, env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    assert not status, command
    return float(usage.ru_utime + usage.ru_stime)


def cpu_ratio(stint: str, command: list[str], environment: Optional[dict[str, str]] = None) -> float:
    """The two take turns, so that a busy machine slows both alike."""
    recorded = [stint, "record", "--", *command]
    return statistics.median(cpu_seconds(recorded, environment) / cpu_seconds(command, environment) for _ in range(7))


def build_forks() -> str:
    source = os.path.join(HERE, "forks.c")
    subprocess.run([os.environ.get("CC", "cc"), "-O1", source, "-o", "forks"], check=True)
    return os.path.abspath("forks")


def start(stint: str) -> None:
    def milliseconds(command: list[str]) -> float:
        began = time.perf_counter()
        subprocess.run(command, check=True, stderr=subprocess.DEVNULL)
        return (time.perf_counter() - began) * 1000
    added = [milliseconds([stint, "record", "--", "true"]) - milliseconds(["true"]) for _ in range(30)]
    print(f"stint record -- true: {statistics.median(added):.1f} ms more than true (target 20)")


def processes(stint: str) -> None:
    ratio = cpu_ratio(stint, ["sh", "-c", "i=0; while [ $i -lt 1000 ]; do /bin/true; i=$((i + 1)); done"])
    print(f"1,000 runs of true: {ratio:.2f} times the CPU time, with the command's own (target 2)")


def heap(stint: str) -> None:
    ratio = cpu_ratio(stint, [sys.executable, "-c", ALLOCATING_PYTHON], {**os.environ, "PYTHONMALLOC": "malloc"})
    print(f"Python with every object from malloc: {ratio:.2f} times the CPU time, with the command's own (target 1.1)")


def forks(stint: str) -> None:
    program = build_forks()

    def microseconds(stacks: int) -> float:
        return float(subprocess.run([stint, "record", "--", program, str(stacks), "1", "500"], check=True,
                                    capture_output=True).stdout)
    few, many = (min(microseconds(stacks) for _ in range(3)) for stacks in (100, 100000))
    print(f"a fork after 100,000 stacks: {many / few:.2f} times one after 100, which takes {few:.0f} us (target 1)")


class Usage(NamedTuple):
    cpu: float  # in seconds, as is wall
    wall: float
    peak_mib: float


def usage_of_command(stint: str, program: list[str]) -> Usage:
    """Its figures are those of the whole tree, less what the profile has for the program."""
    process = subprocess.Popen([stint, "record", "-o", "run.json", "--", *program], stdout=subprocess.DEVNULL)
    usage = os.wait4(process.pid, 0)[2]
    with open("run.json", encoding="utf-8") as file:
        total = json.load(file)["run"]["total"]
    return Usage(usage.ru_utime + usage.ru_stime - (total["user"] + total["system"]) / 1e9, total["wall"] / 1e9,
                 usage.ru_maxrss / 1024)


def command(stint: str) -> None:
    program = build_forks()
    print(f"{'stacks':>7} {'visits':>7} {'forks':>6} {'command CPU ms':>15} {'peak MiB':>9}")
    for case in ((1000, 1, 0), (1000, 100, 0), (1000, 1, 2000), (10000, 1, 0), (100000, 1, 0)):
        usage = usage_of_command(stint, [program, *map(str, case)])
        print(f"{case[0]:7} {case[1]:7} {case[2]:6} {usage.cpu * 1e3:15.0f} {usage.peak_mib:9.0f}")


def attach(stint: str) -> None:
    """The whole command, with the names and the report, less the time that it was asked to record."""
    busy_threads = ("import threading, time\n"
                    "for _ in range(1000): threading.Thread(target=time.sleep, args=(60,)).start()\n"
                    "print(flush=True)\nwhile True: pass")
    programs = {"Node": ["node", "-e", "console.log(); for (;;) JSON.parse(JSON.stringify(process.env))"],
                "Python with 1,000 threads": [sys.executable, "-c", busy_threads]}
    for name, words in programs.items():
        if not shutil.which(words[0]):
            print(f"{name}: skipped, needs {words[0]}")
            continue
        with subprocess.Popen(words, stdout=subprocess.PIPE) as program:
            assert program.stdout and program.stdout.readline()
            with open(f"/proc/{program.pid}/maps", encoding="utf-8") as maps:
                files = {line.split()[-1] for line in maps if " r-xp " in line and " /" in line}
            began = time.perf_counter()
            done = subprocess.run([stint, "record", "--pid", str(program.pid), "--duration", "200ms"], check=False,
                                  capture_output=True, text=True)
            added = time.perf_counter() - began - 0.2
            program.kill()
        assert not done.returncode, done.stderr
        size = sum(map(os.path.getsize, files)) / 2**20
        print(f"attaching to {name}, with {size:.0f} MiB of binaries: {added * 1000:.0f} ms (target 1,000)")


def run_parts(*parts: Callable[[str], None]) -> None:
    """Those that the command line names, or all."""
    by_name = {part.__name__: part for part in parts}
    stint = os.path.abspath(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in sys.argv[2:] or by_name:
            by_name[name](stint)


if __name__ == "__main__":
    run_parts(start, processes, heap, forks, command, attach)
