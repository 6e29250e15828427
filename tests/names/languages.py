"""Builds the program of each language in the current folder, and gives its command without the number of rounds.

Each has a hot function called `planted`. One that leaves a perf map prints its pid first.
"""

import os
import shutil
import subprocess
from typing import Callable, Optional

SOURCES = os.path.join(os.path.dirname(os.path.abspath(__file__)), "programs")
NODE_FLAGS = ["--perf-basic-prof", "--interpreted-frames-native-stack"]
JAVA_FLAGS = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+DumpPerfMapAtExit", "-XX:+PreserveFramePointer"]


def source(name: str) -> str:
    return os.path.join(SOURCES, name)


def build(*command: str) -> None:
    subprocess.run(command, check=True)


def cpp(*flags: str, compiler: str = "g++") -> list[str]:
    build(compiler, "-O2", "-g", *flags, source("ledger.cpp"), "-o", "ledger")
    return ["./ledger"]


def rust(*flags: str) -> list[str]:
    build("rustc", "-O", *flags, source("ledger.rs"), "-o", "ledger")
    return ["./ledger"]


def node() -> list[str]:
    return ["node", *NODE_FLAGS, "--no-turbo-inlining", source("ledger.cjs")]


def java() -> list[str]:
    build("javac", "-d", ".", source("Ledger.java"))
    return ["java", *JAVA_FLAGS, "-XX:-Inline", "-XX:-UsePerfData", "Ledger"]


def find_python() -> Optional[str]:
    """One that can write a perf map."""
    ask = ["-c", "import sys, sysconfig\n"
           "if sysconfig.get_config_var('PY_HAVE_PERF_TRAMPOLINE'): print(sys.executable)"]
    for name in (os.environ.get("PERF_PYTHON", ""), "python3", "python3.14", "python3.13", "python3.12"):
        if shutil.which(name) and (path := subprocess.run([name, *ask], capture_output=True, text=True).stdout):
            return path.strip()
    return None


def python() -> list[str]:
    build(os.environ.get("CC", "cc"), "-O1", "-fPIC", "-shared", source("extension.c"), "-o", "extension.so")
    return [find_python() or "python3", "-X", "perf", shutil.copy(source("ledger.py"), os.getcwd())]


def remove_map(output: str) -> None:
    if output and os.path.lexists(path := f"/tmp/perf-{output.split()[0]}.map"):
        os.remove(path)


# With the command that each needs.
LANGUAGES: dict[str, tuple[Callable[[], list[str]], str]] = {
    "C++": (cpp, "g++"), "Rust": (rust, "rustc"), "Node": (node, "node"), "Java": (java, "javac"),
    "Python": (python, "python3")}
