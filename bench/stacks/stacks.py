#!/usr/bin/env python3
"""What <stint/stacks.h> costs, beside gperftools' profiler, perf record and gprof.

Usage: stacks.py INCLUDE_FOLDER [COMPILER]. It needs libgoogle-perftools-dev, linux-perf and libstb-dev.
"""

import os
import resource
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROUNDS = 3
TARGET = 1.0  # per cent of the CPU time
PERF = "perf record -q -e cpu-clock -F 250 --call-graph dwarf -o perf.data"
GPERFTOOLS = "env CPUPROFILE=cpu.prof CPUPROFILE_FREQUENCY=250"

# Each profiler's flags for the compiler, and the words before the program. gprof's rate is fixed at 100 Hz.
PROFILERS = {
    "none": ("", ""),
    "stint": ("stacks.o", "env STINT_OUTPUT=p.json"),
    "gperftools": ("-Wl,--no-as-needed -lprofiler", GPERFTOOLS),
    "perf record": ("", PERF),
    "gprof": ("-pg", ""),
}


def run(command: str) -> tuple[float, str]:
    """Gives the command's CPU time in milliseconds, with its children's, and its output."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.run(shlex.split(command), check=True, capture_output=True, text=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime), output


def main() -> None:
    include = shlex.quote(str(Path(sys.argv[1]).resolve()))
    compiler = f"{sys.argv[2] if len(sys.argv) > 2 else 'cc'} -O2 -I{include}"
    sources = {"pauses": HERE / "pauses.c", "images": HERE.parent / "calls" / "round_trip.c"}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("stacks.c").write_text("#include <stint/stacks.h>\n")
        run(f"{compiler} -c stacks.c")
        for program, source in sources.items():
            run(f"{compiler} -c {shlex.quote(str(source))} -o {program}.o")
            run(f"{compiler} -c {shlex.quote(str(source))} -pg -o {program}-pg.o")
        lost: dict[str, list[float]] = {name: [] for name in PROFILERS}
        times: dict[str, list[float]] = {name: [] for name in PROFILERS}
        usable: list[tuple[int, str, str]] = []
        for index, (name, (flags, prefix)) in enumerate(PROFILERS.items()):
            try:
                for program in sources:
                    run(f"{compiler} {program}{flags if flags == '-pg' else ''}.o {flags} -lm -o {program}{index}")
                run(f"{prefix} ./images{index} 8")
                usable.append((index, name, prefix))
            except (OSError, subprocess.CalledProcessError):
                if name in ("none", "stint"):  # a peer may be missing, or forbidden by the system
                    raise
        for _ in range(ROUNDS):
            for index, name, prefix in usable:
                lost[name].append(float(run(f"{prefix} ./pauses{index}")[1]))
                times[name].append(run(f"{prefix} ./images{index} 1024")[0])

    print(f"{'':12} {'% lost to samples':>18} {'target':>7} {'images, ms':>11} {'ratio':>6}")
    for name in PROFILERS:
        if not times[name]:
            print(f"{name:12} cannot run here")
            continue
        cost, time = min(lost[name]) - min(lost["none"]), min(times[name])
        target = f"{TARGET:.2f}" if name == "stint" else ""
        verdict = "  missed" if target and cost > TARGET else ""
        print(f"{name:12} {cost:18.2f} {target:>7} {time:11.0f} {time / min(times['none']):6.2f}{verdict}")


if __name__ == "__main__":
    main()
