"""A program to give orders to, and `stint top` in a pipe. sys.argv holds STINT and SUBJECT."""
import os
import re
import subprocess
import sys
import time

from profiles import CommandTest

UNITS = {'ns': 1, 'us': 1e3, 'ms': 1e6, 's': 1e9, 'B': 1, 'KiB': 1 << 10, 'MiB': 1 << 20}


def amount(text):
    number, unit = text.lstrip('~').split()
    return float(number) * UNITS[unit]


def table(block, title='region'):
    """Each row's cells by their titles, in the order of the rows."""
    lines = (block[block.index('\n' + title) + 1:] + '\n').split('\n\n')[0].splitlines()
    titles = re.split(r'  +', lines[0])[1:]
    width = lines[1].index(' ')
    cell = r'\S+(?: (?:[num]?s|[KM]iB|B|[kM])(?!\S))?'
    return {line[:width].strip(): dict(zip(titles, re.findall(cell, line[width:])))
            for line in lines[2:] if re.match(r'  +[-+~<>\d]', line[width:])}


class WatchTest(CommandTest):
    def start(self, *command, **options):
        process = subprocess.Popen(command, **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def start_program(self, **variables):
        self.program = self.start(sys.argv[2], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0,
                                  env={**os.environ, 'STINT_OUTPUT': 'p.json', **variables})

    def order(self, *orders):
        for order in orders:
            self.program.stdin.write(order.encode('utf-8', 'surrogateescape') + b'\n')
            self.assertEqual(self.program.stdout.readline(), b'done\n')

    def checkpoint(self, *orders):
        self.order(*orders, 'write 0 0 -')

    def start_top(self, *words):
        """Gives its first words, after which it has looked at the file."""
        self.out = open('out', 'w')
        self.addCleanup(self.out.close)
        self.top = self.start(sys.argv[1], 'top', *words, 'p.json', stdout=self.out, env={**os.environ, 'COLUMNS': '140'})
        self.seen = 0
        return self.expect('\n')

    def until(self, condition, describe=lambda: ''):
        """The limit only turns a hang into a message."""
        limit = time.monotonic() + 60
        while not (found := condition()):
            self.assertLess(time.monotonic(), limit, describe())
            time.sleep(0.01)
        return found

    def unseen(self):
        """A file grows a page at a time, but the offset that top shares moves only by whole writes."""
        end = os.lseek(self.out.fileno(), 0, os.SEEK_CUR)
        with open('out', 'rb') as file:
            file.seek(self.seen)
            return file.read(end - self.seen).decode()

    def expect(self, part):
        """What top has printed since the last call, once that holds `part`."""
        text = self.until(lambda: (text := self.unseen()) and part in text and text, self.unseen)
        self.seen += len(text.encode())
        return text

    def interval(self, *orders):
        self.checkpoint(*orders)
        return self.expect('interval ')
