"""The CSV of one profile and of many, as pandas reads it. Usage: tables.py STINT"""
import os
import subprocess
import sys

from noted import noted, queue, write
from profiles import CommandTest, main, read

SYSTEM_PYTHON = '/usr/bin/python3'

try:
    import pandas
except ImportError:
    if sys.executable != SYSTEM_PYTHON and os.path.exists(SYSTEM_PYTHON):
        os.execv(SYSTEM_PYTHON, [SYSTEM_PYTHON, '-B', *sys.argv])
    print('skipped: needs python3-pandas')
    sys.exit(77)


class Tables(CommandTest):
    def test_a_profile_has_its_values_levels_places_and_tags(self):
        write('p.json', {'a': ({'r': noted(3e15, 1e-9, non_finite=1)}, {'file': '=a.c', 'line': 7}),
                         'b': queue(min=4, mean=12.5, last=9)}, tags={'shift': '-5', 'count': '=1+1'})
        self.stint('report -o p.csv p.json')
        table = pandas.read_csv('p.csv', index_col='path')
        a, b = table.loc['a'], table.loc['b']
        self.assertEqual([a.value_r_count, a.value_r_last, a.value_r_per_second, a.value_r_non_finite],
                         [2, 1e-9, 1.5e15, 1])
        self.assertEqual([b.queue_mean, b.queue_level_min, b.queue_level_mean, b.queue_level_last], [0, 4, 12.5, 9])
        self.assertEqual([a.file, a.line, a.tag_shift, a.tag_count, a['count']], ["'=a.c", 7, -5, "'=1+1", 1])
        self.assertTrue(pandas.isna([b.value_r_sum, b.file, a.queue_level_mean]).all())

    def test_each_run_rank_and_region_has_a_row(self):
        for size in 10, 20:
            for rank in range(3):
                write(f'r/{size}.{rank}.json', {'a': {}, 'a > b': {'cells': noted(size + rank)}}, rank=rank,
                      tags={'size': str(size)})
        write('r/odd.json', {'c': queue(min=1, mean=2, last=3), 'd': {'other': noted(5)}}, tags={'kind': 'a,"b"\n'})
        self.stint('report --each -o all.csv r')
        table = pandas.read_csv('all.csv')
        self.assertEqual(len(table), 14)
        self.assertFalse(table.duplicated(['run', 'rank', 'path']).any())
        self.assertEqual(table.groupby('tag_size').value_cells_sum.sum().to_dict(), {10: 33, 20: 63})
        self.assertEqual(table.groupby('rank').value_cells_sum.max().tolist(), [20, 21, 22])
        self.assertEqual(table.wall_clock_sum_ns.sum(), 13 * 2e9)
        odd = table.set_index('path').loc['c']
        self.assertEqual([odd.run, odd.tag_kind, odd.queue_level_mean], ['r/odd.json', 'a,"b"\n', 2])

    def test_each_takes_a_pipe_and_refuses_what_it_cannot_list(self):
        write('a.json', {'a': {}})
        run = subprocess.run([sys.argv[1], 'report', '--each', '-', 'a.json'], input=read('a.json'), text=True,
                             capture_output=True, check=True)
        self.assertEqual(len(run.stdout.splitlines()), 3)
        self.assertIn('one CSV', self.stint('report --each -o all.json a.json', 2).stderr)
        self.stint('report --each -o all.csv a.json missing.json', 2)
        self.assertFalse(os.path.exists('all.csv'))


main()
