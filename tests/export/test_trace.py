"""The .trace.json export, imported by speedscope in headless Chromium."""

import base64
import json
import os
import random
import re
from collections import Counter, defaultdict
from pathlib import Path
from urllib.parse import unquote

from fixture import AWKWARD_LABELS, MIB, MS, STINT, ExportTest, awkward, lap, main, need, profile, region, run, solver

os.environ["PATH"] += f":{Path(STINT).parents[1]}/node_modules/.bin"
DRIVER = Path(__file__).with_name("speedscope.js").read_text(encoding="utf-8")


def import_in_speedscope(paths):
    """For each file, its tracks by name, each a list of (stack of labels, nanoseconds)."""
    speedscope = Path(need("npm's speedscope", "speedscope")).resolve().parents[1] / "dist/release/index.html"
    chromium = need("chromium", "chromium", "chromium-browser")
    files = [[path, base64.b64encode(Path(path).read_bytes()).decode()] for path in paths]
    Path("driver.js").write_text(f"{DRIVER}\nimportTraces({json.dumps(files)});", encoding="utf-8")
    page = run(chromium, "--headless", "--disable-gpu", "--enable-unsafe-swiftshader", "--disable-quic",
               "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
               "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={Path('browser').resolve()}",
               *["--no-sandbox"] * (os.geteuid() == 0), "--window-size=400,300", "--virtual-time-budget=5000",
               "--dump-dom", f"{speedscope.as_uri()}#localProfilePath={Path('driver.js').resolve()}")
    found = re.search("RESULTS:(.*):END", page.stdout)
    assert found, f"speedscope did not finish: {page.stdout[-1000:]} {page.stderr[-1000:]}"
    imported = {}
    for path, result in json.loads(unquote(found[1])).items():
        assert not result["warnings"], (path, result["warnings"])
        frames, imported[path] = result["saved"]["shared"]["frames"], {}
        for track in result["saved"]["profiles"]:
            stack, laps = [], []
            for event in track["events"]:
                if event["type"] == "O":
                    stack.append((frames[event["frame"]]["name"], event["at"]))
                else:
                    laps.append((tuple(name for name, _ in stack), round((event["at"] - stack[-1][1]) * 1000)))
                    stack.pop()
            imported[path][re.sub(r" \([pt]id \d+\)", "", track["name"])] = laps
    return imported


def history(*laps, finished=1, **more):
    """A profile of (label, start, end, other keys) laps, in which each label has finished so many."""
    labels = list(dict.fromkeys(label for label, *_ in laps))
    regions = [region(label, wall_clock={**lap(0), "self": 0, "laps": finished}) for label in labels]
    timeline = [{"region": labels.index(label), "start": start, "end": end, **dict(*rest)}
                for label, start, end, *rest in laps]
    return profile(*regions, timeline=timeline, **more)


def tangle(seed):
    """Laps on a coarse clock, late in a run: they touch, end together, overlap and take no time."""
    choose = random.Random(seed)
    starts = [987_654_321_987 + 1001 * choose.randrange(60) for _ in range(150)]
    return [(f"r{choose.randrange(5)}", start, start + 1001 * choose.choice([0, 0, 1, 2, 3, 20]),
             {"thread": choose.randrange(2), "async": choose.random() < 0.2}) for start in starts]


class Trace(ExportTest):
    extension = ".trace.json"

    def events(self, source, phase):
        events = json.loads(Path(self.convert(source)).read_text(encoding="utf-8"))["traceEvents"]
        return [event for event in events if event["ph"] == phase]

    def test_speedscope_imports_every_kind_of_trace(self):
        """One test, because starting the browser takes most of its time."""
        real, regions = self.record(STINT_TIMELINE="1000")
        run(STINT, "run", "--watch", "trace", "-o", "build.json", "--", "sh", "-c", "sleep 0 & sleep 0; wait")
        sources = {
            "overlap": history(("main", 0, 9000), ("read", 1000, 4000), ("parse", 3000, 6000),
                               ("work", 2000, 5000, {"thread": 1}), ("get", 100, 700, {"async": True}),
                               ("get", 200, 900, {"async": True}), ("get", 800, 850, {"async": True})),
            "layout": solver(), "labels": awkward(), "real": real, "build": "build.json",
            **{f"tangle{seed}": history(*tangle(seed)) for seed in range(4)}}
        imported = import_in_speedscope([self.convert(source, name=name) for name, source in sources.items()])
        tracks = {name: imported[name + self.extension] for name in sources}
        laps = {name: [lap for track in tracks[name].values() for lap in track] for name in sources}

        self.assertEqual(tracks["overlap"], {
            "app, thread 0": [(("main", "read"), 3000), (("main",), 9000)],
            "app, thread 0, overlapping": [(("parse",), 3000)], "app, thread 1": [(("work",), 3000)],
            "app, async, lane 1": [(("get",), 600), (("get",), 50)], "app, async, lane 2": [(("get",), 700)]})

        layout = dict(tracks["layout"]["app: a layout of totals, not a history, wall_clock"])
        self.assertEqual((layout["main",], layout["main", "solve", "work"]), (540 * MS, 400 * MS))
        self.assertEqual(layout["main", "phase", 'hot {"total":"estimate"}'], 7 * MS)

        self.assertEqual([stack for stack, _ in laps["labels"]],
                         [(label.decode(errors="backslashreplace") or "(unnamed)",) for label in AWKWARD_LABELS])

        self.assertEqual(Counter(stack[-1] for stack, _ in laps["real"]),
                         {label: row["count"] for label, row in regions.items()})
        assembled = [time for stack, time in laps["real"] if stack == ("main", "step", "assemble")]
        self.assertAlmostEqual(sum(assembled), regions["assemble"]["metrics"]["wall_clock"]["sum"], delta=1000)

        self.assertEqual(sum(stack[-1].startswith("sleep") for stack, _ in laps["build"]), 2)

        for seed in range(4):
            expected, found = defaultdict(list), defaultdict(list)
            for label, start, end, _ in tangle(seed):
                expected[label].append((end - start) // 1001)
            for stack, time in laps[f"tangle{seed}"]:
                found[stack[-1]].append(round(time / 1001))
            self.assertEqual({k: sorted(v) for k, v in found.items()}, {k: sorted(v) for k, v in expected.items()})

    def test_memory_comes_from_the_series_the_laps_and_the_windows(self):
        source = history(("a", 0, 2000, {"resident": 2 * MIB}), ("a", 2500, 2600),
                         series=[{"time": 1000, "resident": MIB}, {"time": 3000, "resident": 3 * MIB, "heap_live": 9}],
                         windows=[{"steps": 1, "start": 0, "end": 4000, "resident": 4 * MIB}])
        self.assertEqual([(event["name"], event["ts"], event["args"]["bytes"]) for event in self.events(source, "C")],
                         [("resident memory", 1, MIB), ("resident memory", 2, 2 * MIB), ("resident memory", 3, 3 * MIB),
                          ("live heap", 3, 9), ("resident memory", 4, 4 * MIB)])
        self.assertEqual([(event["name"], event["ts"]) for event in self.events(source, "i")], [("end of step 0", 4)])
        self.assertEqual(self.messages, "")

    def test_lost_laps_are_marked(self):
        source = history(("a", 5000, 6000), ("a", 7000, 8000), ("a", 0, 1000, {"thread": 1}), finished=9)
        self.assertEqual([(event["name"], event["ts"]) for event in self.events(source, "i")],
                         [("earlier laps were not kept", 6)])
        self.assertIn("app: only the last 3 of 9 laps", [event["args"]["name"] for event in self.events(source, "M")])
        self.assertIn("a larger STINT_TIMELINE", self.messages)

    def test_a_real_ring_says_whether_it_lost_laps(self):
        self.convert(self.record(STINT_TIMELINE="4")[0])
        self.assertIn("only the last", self.messages)
        self.assertTrue(self.events(self.record(STINT_TIMELINE="1000")[0], "C"))
        self.assertEqual(self.messages, "")

    def test_a_layout_says_how_to_get_a_history_and_stays_apart_from_one(self):
        source = {**solver(), "series": [{"time": 1000, "resident": MIB}]}
        pids = [{event["pid"] for event in self.events(source, phase)} for phase in "XC"]
        self.assertEqual(len(pids[0] | pids[1]), 2)
        self.assertIn("STINT_TIMELINE=", self.messages)

    def test_a_profile_without_any_time_is_refused(self):
        self.assertFalse(os.path.exists(self.convert(profile(region("a", page_rss=lap(1, peak=1))), status=2)))
        self.assertIn("STINT_TIMELINE=", self.messages)


main()
