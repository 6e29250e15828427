"""The .folded export, drawn by flamegraph.pl."""

import os
import re
from xml.etree import ElementTree

from fixture import MIB, MS, ExportTest, awkward, counter, lap, main, need, profile, region, run, solver

os.environ["PATH"] += ":/usr/share/perl5/Devel/NYTProf"


class Folded(ExportTest):
    extension = ".folded"

    def widths(self, source, *options):
        """Each frame's width, as the SVG gives it."""
        flamegraph = need("libdevel-nytprof-perl", "flamegraph.pl")
        drawn = run(flamegraph, "--minwidth", "0", self.convert(source, *options),
                    env={**os.environ, "PERL_UNICODE": "SD"})
        self.assertEqual(drawn.stderr, "")
        self.svg = ElementTree.fromstring(drawn.stdout)
        widths = {}
        for title in self.svg.iterfind(".//{*}title"):
            # A second percentage would mean that it took the file for a differential graph.
            name, width = re.fullmatch(r"(.*) \(([\d,]+) samples, [\d.]+%\)", title.text).groups()
            widths[name] = widths.get(name, 0) + int(width.replace(",", ""))
        return widths

    def test_time_on_other_threads_adds_to_the_parent(self):
        self.assertEqual(self.widths(solver()), {
            "all": 540 * MS, "main": 540 * MS, "load": 20 * MS, "solve": 500 * MS, "work": 400 * MS,
            "phase": 7 * MS, "hot [estimate]": 7 * MS, "release": 3 * MS})

    def test_a_process_counter_is_not_counted_twice(self):
        self.assertEqual(self.widths(solver(), "--metric", "cpu_clock"), {
            "all": 425 * MS, "main": 425 * MS, "load": 20 * MS, "solve": 400 * MS, "work [bound]": 390 * MS})

    def test_a_gauge_shows_growth(self):
        self.assertEqual(self.widths(solver(), "--metric", "page_rss"), {"all": 8 * MIB, "main": 8 * MIB, "load": 8 * MIB})

    def test_without_wall_clock_it_takes_what_was_measured(self):
        self.assertEqual(self.widths(profile(region("a", cpu_clock=counter(5)))), {"all": 5, "a": 5})

    def test_every_label_is_one_frame(self):
        names = ["a:b", "two\\nlines", "step_7", "v_1.5", 'say "hi", twice', "\\x1b[2J", "bad \\xff\\xc3", "größe",
                 "(empty)", "=1+1", "+1", "-x", "@SUM(A1)", " =A1", "\\tx", "(b)&amp:", '\\"+alert(1))//',
                 "std::sort(T)(a)"]
        widths = self.widths(awkward())
        del widths["all"]
        self.assertEqual(widths, {name: (i + 1) * MS for i, name in enumerate(names)})
        for frame in self.svg.iterfind(".//{*}g[@onmouseover]"):
            self.assertRegex(frame.get("onmouseover"), r"^s\('([^'\\]|\\.)*'\)$")

    def test_a_numbered_label_is_the_same_frame_under_its_children(self):
        source = profile(region("step 1", region("part 2", wall_clock=counter(3)), wall_clock=counter(10, 7)))
        self.assertEqual(self.widths(source), {"all": 10, "step_1": 10, "part_2": 3})

    def test_nothing_to_draw_is_refused(self):
        for source, options, cause in [(solver(), ("--metric", "cycles"), "no PMU"),
                                       (profile(region("a", page_rss=lap(-MIB, peak=MIB))), (), "rose in no region"),
                                       (profile(), (), "no measured region")]:
            self.assertFalse(os.path.exists(self.convert(source, *options, status=2)))
            self.assertIn(cause, self.messages)

    def test_a_real_profile_keeps_its_totals(self):
        path, regions = self.record()
        widths = self.widths(path)
        for label in ("step", "assemble", "work", "request"):
            self.assertEqual(widths[label], regions[label]["metrics"]["wall_clock"]["sum"])


main()
