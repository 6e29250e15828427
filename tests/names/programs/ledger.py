"""Calls the extension, which calls back. The argument is the number of rounds."""

import os
import sys

import extension


def called_back():
    return sum(i * i for i in range(40000))


def caller():
    return extension.planted(called_back)


for _ in range(int(sys.argv[1])):
    caller()
print(os.getpid())
