"""What --stat compares, and the files for CI as their consumers read them. Usage: outputs.py STINT"""
import json
import subprocess

from profiles import AWKWARD_LABELS, MS, CommandTest, Elements, laps, main, read, read_csv, write_profile


def spread(members, total, highest):
    return {'members': members, 'total': total, 'lowest': 0, 'highest': highest, 'slowest': 0}


def requests(tail):
    """2,000 laps: most take 10 ns, 30 take 40 ns, and 3 take `tail`. Below 64, each has its own bucket."""
    return {'wall_clock': {'laps': 2000, 'sum': 20870 + 3 * tail, 'self': 7, 'stddev': 4, 'min': 10, 'max': tail + 1,
                           'histogram': [[10, 1967], [40, 30], [tail, 3]]}}


class Statistics(CommandTest):
    def test_each_statistic_is_its_figure(self):
        write_profile('a.json', {('request',): requests(50)})
        expected = {'sum': 21020, 'self': 7, 'mean': 11, 'max': 51, 'p50': 10, 'p99': 40, 'p999': 50,
                    'P99.9': 50, 'highest': 21020}
        for stat, figure in expected.items():
            result = json.loads(self.stint(f'diff --stat {stat} --format json a.json a.json').stdout)
            self.assertEqual(result['regions'][0]['old'], figure, stat)

    def test_a_short_lap_can_fail_by_default(self):
        write_profile('a.json', {('request',): {'wall_clock': laps(100 * MS, 1000)}})
        write_profile('b.json', {('request',): {'wall_clock': laps(100 * MS, 500)}})
        self.stint('diff --fail-above 10 a.json b.json')
        self.assertIn('wall_clock (p99)', self.stint('diff --stat p99 --fail-above 10 a.json b.json', 1).stdout)
        self.assertIn('laps enough', self.stint('diff --stat p999 --fail-above 10 a.json b.json', 2).stderr)

    def test_more_threads_or_ranks_are_no_regression_of_the_highest(self):
        write_profile('a.json', {('work',): 100 * MS})
        for workers in 'threads', 'ranks':
            shared = laps(118 * MS, 4, **{workers: spread(4, 118 * MS, 31 * MS)})
            write_profile('b.json', {('work',): {'wall_clock': shared, 'threads': 4}})
            summed = self.stint('diff --fail-above 10 a.json b.json', 1).stdout
            self.assertIn('(threads: 1 -> 4)', summed)
            self.assertIn('--stat highest', summed)
            self.assertIn('-69.0%', self.stint('diff --stat highest --fail-above 10 a.json b.json').stdout)

    def test_an_added_region_does_not_slip_past_a_gate_on_self(self):
        write_profile('a.json', {('main',): 100 * MS})
        write_profile('b.json', {('main',): {'wall_clock': laps(200 * MS, self=100 * MS)}, ('main', 'new'): 100 * MS})
        self.assertIn('REGRESSION  (all regions)', self.stint('diff --stat self --fail-above 10 a.json b.json', 1).stdout)

    def test_a_statistic_that_is_not_there_is_refused(self):
        write_profile('a.json', {('main',): {'wall_clock': laps(MS), 'page_rss': laps(0, peak=4096)}})
        self.assertIn('is a gauge', self.stint('diff --metric page_rss --stat p99 a.json a.json', 2).stderr)
        self.assertIn('--stat takes', self.stint('diff --stat p95 a.json a.json', 2).stderr)


class Files(CommandTest):
    def setUp(self):
        super().setUp()
        for run in range(10):
            write_profile(f'a/{run}.json', {(label,): (100 + run) * MS for label in AWKWARD_LABELS + ['gone']})
            write_profile(f'b/{run}.json', {(label,): (200 + run) * MS for label in AWKWARD_LABELS})
        self.text = self.stint('diff --fail-above 10 -o d.json -o d.csv -o d.MD -o d.txt a b', 1).stdout

    def test_text_is_still_printed(self):
        self.assertEqual(read('d.txt'), self.text)

    def test_json(self):
        result = json.loads(read('d.json'))
        self.assertEqual((result['verdict'], result['unit'], result['old']['runs']), ('regression', 'ns', 10))
        rows = {row['path'][0]: row for row in result['regions']}
        self.assertEqual(set(rows), {*AWKWARD_LABELS, 'gone'})
        self.assertEqual(rows['gone']['verdict'], 'removed')
        self.assertNotIn('new', rows['gone'])
        row = rows['a|b']
        self.assertEqual((row['verdict'], row['change'], row['percent']), ('regression', 100 * MS, 95.69))
        self.assertTrue(91 * MS < row['low'] < 100 * MS < row['high'] < 109 * MS)

    def test_csv(self):
        rows = {row['path']: row for row in read_csv('d.csv')}
        self.assertEqual(set(rows), {"'" + AWKWARD_LABELS[0], *AWKWARD_LABELS[1:], 'gone'})
        self.assertEqual((rows['a|b']['new'], rows['gone']['new']), ('204500000', ''))

    def test_markdown(self):
        extensions = '-e table -e strikethrough -e autolink'.split()
        page = Elements(subprocess.check_output(['cmark-gfm', '--unsafe', *extensions, 'd.MD'], encoding='utf-8'))
        self.assertEqual(page.tags(), {'h3', 'p', 'table', 'thead', 'tbody', 'tr', 'th', 'td', 'strong'})
        self.assertLessEqual(set(AWKWARD_LABELS), set(page.texts('td')))
        self.assertEqual(page.texts('strong'), ['REGRESSION'] * len(AWKWARD_LABELS))

    def test_a_result_is_never_taken_for_a_run_or_written_over_one(self):
        before = read('b/3.json')
        self.assertIn('would replace', self.stint('diff -o b/3.json a b', 2).stderr)
        self.assertEqual(read('b/3.json'), before)
        self.stint('diff -o b/result.json a b')
        self.assertIn('b (median of 10 runs)', self.stint('diff a b').stdout)

    def test_bad_outputs_are_refused(self):
        self.assertIn('.json, .csv, .md and .folded', self.stint('diff -o d.xml a b', 2).stderr)
        self.assertIn('cannot write', self.stint('diff -o absent/d.md a b', 2).stderr)


main()
