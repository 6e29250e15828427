"""stint top on the file of stint record. Usage: record.py STINT PHASES"""
import os
import subprocess
import sys

from profiles import main
from watching import WatchTest, table

HOT, GROWING = 'hottest stacks', 'stacks that grew the live heap'


class Recorded(WatchTest):
    def block_with(self, condition):
        def search():
            return next(filter(condition, self.unseen().split('\nstint: ')), None)
        return self.until(search, self.unseen)

    def follow(self, *command):
        def leads(block, title, function):
            return '\n' + title in block and next(iter(table(block, title))).endswith('/main/' + function)

        self.start_top()
        record = self.start(sys.argv[1], 'record', '-o', 'p.json', '--', *command, stdin=subprocess.PIPE, bufsize=0,
                            env={**os.environ, 'STINT_CHECKPOINT': '100ms'})
        self.block_with(lambda block: leads(block, HOT, 'warm_up'))
        record.stdin.write(b'\n')
        # Over the whole run, the first phase would stay in both tables.
        block = self.block_with(lambda block: leads(block, HOT, 'serve') and leads(block, GROWING, 'remember') and
                                'warm_up' not in block and 'fill_cache' not in block)
        record.stdin.close()
        self.assertEqual(record.wait(), 0)
        self.assertNotIn('restarted', self.expect('The program has ended, after'))
        return block

    def test_the_stacks_are_those_of_the_interval(self):
        self.assertRegex(self.follow(sys.argv[2]), r'live heap  \d')

    def test_a_command_of_several_processes(self):
        self.assertRegex(self.follow('sh', '-c', 'sleep 0; "$0"; :', sys.argv[2]), r'resident   <=\d')


main()
