"""The .csv export, read by Python's csv module."""

import csv

from fixture import AWKWARD_LABELS, MIB, MS, ExportTest, awkward, main, profile, region, solver


class Csv(ExportTest):
    extension = ".csv"

    def rows(self, source):
        with open(self.convert(source), newline="", encoding="utf-8") as file:
            header, *rows = csv.reader(file, strict=True)
        self.assertEqual(len(set(header)), len(header))
        self.assertEqual({len(row) for row in rows} | {len(header)}, {len(header)})
        return [dict(zip(header, row)) for row in rows]

    def test_a_row_has_its_place_and_plain_numbers(self):
        rows = {row["path"]: row for row in self.rows(solver())}
        top, work = rows["main"], rows["main > solve > work"]
        self.assertEqual((top["parent"], top["depth"]), ("", "0"))
        self.assertEqual((top["wall_clock_sum_ns"], top["wall_clock_self_ns"]), (str(140 * MS), str(10 * MS)))
        self.assertEqual((work["parent"], work["depth"], work["count"]), (rows["main > solve"]["id"], "2", "4"))
        self.assertEqual(rows["main > release"]["page_rss_sum_bytes"], str(-6 * MIB))
        self.assertEqual(rows["main > release"]["page_rss_peak_bytes"], str(10 * MIB))

    def test_what_was_not_measured_is_empty_or_marked(self):
        rows = {row["label"]: row for row in self.rows(solver())}
        self.assertEqual((rows["main"]["cycles_sum"], rows["main"]["cycles_note"]), ("", "unavailable"))
        self.assertEqual(rows["phase"]["wall_clock_sum_ns"], "")
        self.assertEqual(rows["hot"]["wall_clock_note"], "estimate")
        self.assertEqual(rows["work"]["cpu_clock_note"], "bound")
        self.assertEqual(rows["work"]["wall_clock_note"], "")

    def test_a_gauge_that_never_stopped_has_only_a_peak(self):
        (row,) = self.rows(profile(region("open", page_rss={"laps": 0, "peak": MIB})))
        self.assertEqual([row[f"page_rss_{name}_bytes"] for name in ("sum", "min", "peak")], ["", "", str(MIB)])

    def test_a_deep_path_keeps_its_end(self):
        chain = region("39")
        for depth in reversed(range(39)):
            chain = region(str(depth), chain)
        rows = self.rows(profile(chain))
        self.assertEqual(rows[31]["path"], " > ".join(map(str, range(32))))
        self.assertEqual((rows[39]["depth"], rows[39]["path"]), ("39", " > ".join(["...", *map(str, range(8, 40))])))

    def test_labels_stay_text(self):
        changed = {b"\x1b[2J": "\\x1b[2J", b"bad \xff\xc3": "bad \\xff\\xc3"}
        changed.update({label: "'" + label.decode() for label in (b"=1+1", b"+1", b"-x", b"@SUM(A1)", b" =A1", b"\tx")})
        expected = [changed.get(label) or label.decode() for label in AWKWARD_LABELS]
        rows = self.rows(awkward())
        self.assertEqual([row["label"] for row in rows], expected)
        self.assertEqual([row["path"] for row in rows], expected)

    def test_a_real_profile_has_the_same_figures(self):
        path, regions = self.record()
        rows = self.rows(path)
        self.assertEqual([row["label"] for row in rows], list(regions))
        for row in rows:
            wall = regions[row["label"]]["metrics"]["wall_clock"]
            for name in ("sum", "self", "min", "max", "mean", "stddev", "p50", "p99"):
                self.assertEqual(int(row[f"wall_clock_{name}_ns"]), wall[name])


main()
