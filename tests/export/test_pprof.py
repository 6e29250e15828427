"""The .pprof export, read by `go tool pprof`."""

import gzip
import re

from fixture import MIB, MS, ExportTest, awkward, counter, main, need, profile, region, run, solver


class Pprof(ExportTest):
    extension = ".pprof"

    def pprof(self, path, *options):
        done = run(need("golang-go", "go"), "tool", "pprof", *options, path)
        self.assertEqual(done.stderr, "")
        return done.stdout

    def top(self, path, unit, *options):
        """Each function's flat and cumulative value."""
        self.report = self.pprof(path, "-top", "-nodefraction=0", "-nodecount=100000", f"-unit={unit}", *options)
        rows = re.findall(r"^ *(-?\d+)\w* +\S+% +\S+% +(-?\d+)\w* +\S+%  (.*)$", self.report, re.MULTILINE)
        return {name: (int(flat), int(cumulative)) for flat, cumulative, name in rows}

    def test_every_measured_component_is_a_sample_type(self):
        raw = self.pprof(self.convert(solver()), "-raw")
        self.assertIn("\nwall_clock/nanoseconds[dflt] cpu_clock/nanoseconds page_rss/bytes calls/count\n", raw)
        self.assertIn("Comment: cycles: unavailable", raw)
        self.assertIn("page_rss/bytes[dflt]", self.pprof(self.convert(solver(), "--metric", "page_rss"), "-raw"))

    def test_flat_is_self_and_nothing_counts_twice(self):
        path = self.convert(solver())
        wall = self.top(path, "ms")
        self.assertEqual([wall[name] for name in ("main", "solve", "work")], [(10, 540), (100, 500), (400, 400)])
        cpu = self.top(path, "ms", "-sample_index=cpu_clock")
        self.assertEqual([cpu[name] for name in ("main", "solve", "work")], [(5, 425), (10, 400), (390, 390)])
        self.assertEqual(self.top(path, "count", "-sample_index=calls")["hot"], (1000, 1000))

    def test_a_gauge_is_its_net_change(self):
        self.assertEqual(self.top(self.convert(solver()), "B", "-sample_index=page_rss"),
                         {"main": (MIB, 3 * MIB), "load": (8 * MIB, 8 * MIB), "release": (-6 * MIB, -6 * MIB)})
        self.assertIn("page_rss: the net change, not the peak", self.report)

    def test_estimates_and_bounds_are_tagged(self):
        path = self.convert(solver())
        self.assertEqual(self.top(path, "ms", "-tagfocus=estimate=wall_clock")["main"], (0, 7))
        self.assertIn("wall_clock: an estimate", self.report)
        self.assertIn("cpu_clock: an upper bound", self.report)

    def test_recursion_counts_once(self):
        inner = region("a", wall_clock=counter(5 * MS))
        source = profile(region("a", region("b", inner, wall_clock=counter(8 * MS, 3 * MS)),
                                wall_clock=counter(10 * MS, 2 * MS)))
        self.assertEqual(self.top(self.convert(source), "ms"), {"a": (7, 10), "b": (3, 8)})

    def test_labels_are_whole_and_safe_for_a_terminal(self):
        names = self.top(self.convert(awkward()), "ms")
        self.assertEqual(len(names), len(awkward()["regions"]))
        self.assertLessEqual({"a;b", "two\\nlines", "step 7", "\\x1b[2J", "bad \\xff\\xc3", "größe", "(empty)",
                              "std::sort<T>(a)"}, set(names))

    def test_a_file_of_many_blocks_is_valid_gzip(self):
        path = self.convert(profile(*[region(f"r{i}", wall_clock=counter(i + 1)) for i in range(5000)]))
        with gzip.open(path) as file:
            self.assertGreater(len(file.read()), 2 << 16)
        self.assertEqual(self.top(path, "ns"), {f"r{i}": (i + 1, i + 1) for i in range(5000)})

    def test_a_real_profile_keeps_its_totals(self):
        path, regions = self.record()
        top = self.top(self.convert(path), "ns")
        for label in ("step", "assemble", "work"):
            wall = regions[label]["metrics"]["wall_clock"]
            self.assertEqual(top[label], (wall["self"], wall["sum"]))


main()
