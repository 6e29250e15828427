"""stint top on a pseudo-terminal, and in tmux under a shell. Usage: terminal.py STINT SUBJECT"""
import os
import resource
import select
import shlex
import signal
import subprocess
import sys
import termios

from profiles import main
from watching import WatchTest, table

TAKEN, GIVEN_BACK = b'\033[?1049h', b'\033[?7h\033[?25h\033[?1049l'


class Endings(WatchTest):
    def read_until(self, part):
        def has_part():
            while select.select([self.master], [], [], 0)[0]:
                self.text += os.read(self.master, 65536)
            return part in self.text
        self.until(has_part, lambda: self.text)

    def test_the_terminal_is_restored_however_it_ends(self):
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        endings = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGSEGV, signal.SIGABRT]
        for number in endings:
            signal.signal(number, signal.SIG_DFL)  # a test that runs in the background inherits some as ignored
        for ending in 0, *endings:
            self.master, slave = os.openpty()
            self.text, modes = b'', termios.tcgetattr(slave)
            top = self.start(sys.argv[1], 'top', 'p.json', stdin=slave, stdout=slave, start_new_session=True,
                             env={**os.environ, 'TERM': 'xterm'})
            self.read_until(b'is missing')
            self.assertIn(TAKEN, self.text)
            self.assertFalse(termios.tcgetattr(slave)[3] & termios.ECHO)
            top.send_signal(ending) if ending else os.write(self.master, b'q')
            self.read_until(GIVEN_BACK)
            self.assertEqual(top.wait(), -ending)
            self.assertEqual(termios.tcgetattr(slave), modes)


class Screen(WatchTest):
    def tmux(self, *words):
        return subprocess.run(['tmux', '-u', '-f', '/dev/null', '-S', self.socket, *words], check=True,
                              stdout=subprocess.PIPE, encoding='utf-8').stdout

    def screen(self):
        return self.tmux('capture-pane', '-p')

    def shows(self, *parts):
        return self.until(lambda: (text := self.screen()) and all(part in text for part in parts) and text, self.screen)

    def has_screen(self, wanted):
        state = '1 0\n' if wanted else '0 1\n'
        self.until(lambda: self.tmux('display', '-p', '#{alternate_on} #{cursor_flag}') == state, self.screen)

    def setUp(self):
        super().setUp()
        self.socket = os.path.abspath('socket')
        self.tmux('new-session', '-d', '-x', '100', '-y', '20', 'env PS1=ready: bash --norc +o history')
        self.addCleanup(self.tmux, 'kill-server')
        self.shows('ready:')
        self.start_program()

    def start_top(self, words=''):
        self.tmux('send-keys', f'{shlex.quote(sys.argv[1])} top {words} p.json', 'Enter')
        self.shows('is missing')

    def test_keys_sort_and_rows_follow_the_window(self):
        self.start_top()
        self.checkpoint('work 5000 10 frequent', 'work 100 9000 slow', 'work 2000 1000 heavy', 'work 1 500 \033[2J',
                        *(f'work 1 5 small{i}' for i in range(30)))
        for key, title, first in (('s', 'self', 'heavy'), ('c', 'calls/s', 'frequent'), ('p', 'p99', 'slow'),
                                  ('Right', 'p99.9', 'heavy'), ('Left', 'p99', 'slow')):
            self.tmux('send-keys', key)
            text = self.shows(f'by {title} ', 'of 34 rows')
            self.until(lambda: next(iter(table(self.screen()))) == first, self.screen)
        self.assertIn(r'\x1b[2J', text)
        self.tmux('resize-window', '-x', '70', '-y', '60')
        self.until(lambda: len(table(self.screen())) == 34, self.screen)
        self.tmux('resize-window', '-x', '20', '-y', '3')
        self.tmux('resize-window', '-x', '100', '-y', '16')
        self.shows('stint: ', 'of 34 rows')

    def test_control_z_and_control_c_give_the_shell_its_screen(self):
        self.start_top()
        self.tmux('send-keys', 'C-z')
        self.shows('Stopped')
        self.has_screen(False)
        self.checkpoint('work 5 10 meanwhile')
        self.tmux('send-keys', 'bg; echo $((6 * 7))', 'Enter')
        self.assertNotIn('meanwhile', self.shows('\n42\n'))
        self.tmux('send-keys', 'fg', 'Enter')
        self.shows('meanwhile')
        self.has_screen(True)
        self.tmux('send-keys', 'c')
        self.shows('by calls/s')
        self.tmux('send-keys', 'C-c')
        self.has_screen(False)
        self.assertNotIn('meanwhile', self.shows('Stopped'))

    def test_the_last_of_a_count_stays_on_the_screen(self):
        self.start_top('--count 1 --follow')
        self.checkpoint('work 5 10 request')
        self.has_screen(False)
        self.shows('ready:', 'request')


main()
