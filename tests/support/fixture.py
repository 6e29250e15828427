"""What the tests of exports and of stint record share: profiles with known figures, and a way to convert them."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest

STINT, WORKLOAD = sys.argv[1:3]
MS = 1_000_000
MIB = 1 << 20

COMPONENTS = {
    "wall_clock": {"unit": "ns", "kind": "counter", "scope": "thread", "available": True},
    "cpu_clock": {"unit": "ns", "kind": "counter", "scope": "process", "available": True},
    "page_rss": {"unit": "bytes", "kind": "gauge", "scope": "process", "available": True},
    "cycles": {"unit": "events", "kind": "counter", "scope": "thread", "available": False, "reason": "no PMU"},
}

AWKWARD_LABELS = [b"a;b", b"two\nlines", b"step 7", b"v 1.5", b'say "hi", twice', b"\x1b[2J", b"bad \xff\xc3",
                  "größe".encode(), b"", b"=1+1", b"+1", b"-x", b"@SUM(A1)", b" =A1", b"\tx", b"<b>&amp;",
                  b"\\'+alert(1))//", b"std::sort<T>(a)"]


def lap(total, **more):
    return {"laps": 1, "sum": total, "min": total, "max": total, "mean": total, "stddev": 0, **more}


def counter(total, own=None, **more):
    return lap(total, **{"self": total if own is None else own}, **more)


def region(label, *children, count=1, fields=None, **metrics):
    raw = label if isinstance(label, bytes) else label.encode()
    return {"label": raw.decode(errors="backslashreplace"), "label_hex": raw.hex(), "count": count, "threads": 1,
            "open": 0, "unfinished": 0, "metrics": metrics, "children": children, **(fields or {})}


def profile(*roots, **more):
    regions = []

    def add(node, parent):
        index = len(regions)
        regions.append({**{k: v for k, v in node.items() if k != "children"}, "id": index, "parent": parent})
        for child in node["children"]:
            add(child, index)

    for root in roots:
        add(root, None)
    return {"format": "stint", "version": 1,
            "run": {"command": ["./app"], "pid": 41, "host": "n01", "rank": None, "ended": "exit"},
            "components": [{"label": label, **rest} for label, rest in COMPONENTS.items()],
            "regions": regions, **more}


def solver():
    """Four workers run under `solve`, `release` frees what `load` took, and `phase` measured no time."""
    return profile(region(
        "main",
        region("load", wall_clock=counter(20 * MS), cpu_clock=counter(20 * MS), page_rss=lap(8 * MIB, peak=10 * MIB)),
        region("solve",
               region("work", count=4, wall_clock=counter(400 * MS), cpu_clock=counter(390 * MS, bound=True)),
               wall_clock=counter(100 * MS), cpu_clock=counter(400 * MS)),
        region("phase", region("hot", count=1000, wall_clock=counter(7 * MS, estimate=True))),
        region("release", wall_clock=counter(3 * MS), page_rss=lap(-6 * MIB, peak=10 * MIB)),
        wall_clock=counter(140 * MS, 10 * MS), cpu_clock=counter(425 * MS, 5 * MS),
        page_rss=lap(3 * MIB, peak=11 * MIB)))


def awkward():
    return profile(*[region(label, wall_clock=counter((i + 1) * MS)) for i, label in enumerate(AWKWARD_LABELS)])


def run(*command, status=0, **options):
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=120, **options)
    assert done.returncode == status, f"{command} ended with {done.returncode}: {done.stderr}"
    return done


def need(package, *commands):
    """The first of the commands that is there. Without one, the test is skipped."""
    found = next(filter(None, map(shutil.which, commands)), None)
    if not found:
        print(f"skipped: needs {package}")
        raise unittest.SkipTest(package)
    return found


class ExportTest(unittest.TestCase):
    extension = ""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def convert(self, source, *options, status=0, name="out"):
        """Converts a profile or a profile's file, keeps the messages, and gives the output's name."""
        if isinstance(source, dict):
            with open("in.json", "w", encoding="utf-8") as file:
                json.dump(source, file)
            source = "in.json"
        self.messages = run(STINT, "report", *options, "-o", name + self.extension, source, status=status).stderr
        return name + self.extension

    def record(self, **options):
        """Runs the workload, and gives its profile's file and its regions by label."""
        run(WORKLOAD, env={"STINT_OUTPUT": "real.json", **options})
        with open("real.json", encoding="utf-8") as file:
            return "real.json", {row["label"]: row for row in json.load(file)["regions"]}


def main():
    result = unittest.main(argv=sys.argv[:1] + sys.argv[3:], exit=False).result
    sys.exit(1 if not result.wasSuccessful() else 77 if result.skipped else 0)
