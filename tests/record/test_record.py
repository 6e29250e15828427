"""`stint record` on real programs, judged by what `stint report` makes of its profile."""

import glob
import json
import os
import shutil
import signal
import subprocess
import time

from fixture import MIB, MS, STINT, WORKLOAD as PLAIN, ExportTest, main, need, run

HERE = os.path.dirname(os.path.abspath(__file__))
SOURCE = os.path.join(HERE, "program.c")
REGIONS, HEADERS = (PLAIN.replace("record_plain", "record_" + kind) for kind in ("regions", "headers"))
BURN, LEAK = 60 * MS, 4 * MIB


def load(path):
    with open(path, encoding="utf-8") as file:
        return json.load(file)


class RecordTest(ExportTest):
    def setUp(self):
        super().setUp()
        os.mkdir("tmp")
        self.environment = {"PATH": os.environ["PATH"], "TMPDIR": os.path.abspath("tmp"), "STINT_HEAP_SAMPLE": "all"}

    def record(self, *command, status=0, options=(), **variables):
        done = run(STINT, "record", "-o", "out.json", "-o", "out.txt", *options, "--", *command, status=status,
                   env={**self.environment, **variables})
        self.assertEqual(os.listdir("tmp"), [])
        with open("out.txt", encoding="utf-8") as file:
            self.text = " ".join(file.read().split())
        return done

    def start(self, *arguments, **options):
        process = subprocess.Popen([STINT, "record", "-o", "out.json", *arguments], stdin=subprocess.PIPE,
                                   stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=self.environment,
                                   **options)
        self.addCleanup(process.__exit__, None, None, None)
        return process

    def stacks(self, weight, *options, path="out.json"):
        lines = run(STINT, "report", "--stacks", weight, *options, "--format", "folded", path).stdout.splitlines()
        return [(line.rpartition(" ")[0].split(";"), int(line.rpartition(" ")[2])) for line in lines]

    def weight(self, weight, function, under=("record_plain",), path="out.json"):
        return sum(value for frames, value in self.stacks(weight, path=path)
                   if function in frames and tuple(frames[:len(under)]) == under)

    def assert_burns(self, times, under=("record_plain",)):
        """What follows a thread's last sample is missing, and a busy machine delays that."""
        found = self.weight("cpu", "burn", under)
        self.assertGreater(found, (times - 0.75) * BURN)
        self.assertLess(found, (times + 0.75) * BURN)

    def rows(self, path="out.json"):
        return {row["label"]: row["count"] for row in load(path)["regions"]}

    def compile(self, name, *options):
        done = subprocess.run([os.environ["CC"], "-D_GNU_SOURCE", "-pthread", SOURCE, "-o", name, *options], check=False)
        self.assertEqual(done.returncode, 0)
        return os.path.abspath(name)


class Endings(RecordTest):
    def test_the_default_report_names_the_hot_function_and_the_owner(self):
        done = run(STINT, "record", PLAIN, "burn", "leak", "say", env=self.environment)
        self.assertEqual(done.stdout, "here\n")
        self.assertRegex(done.stderr, r"function .*\n-.*\nburn ")
        self.assertRegex(done.stderr, r"\nleak < main.* 4\.00 MiB")

    def test_only_a_program_with_regions_has_a_time_before_them(self):
        for program, has_regions in ((PLAIN, False), (REGIONS, True)):
            self.record(program, "burn")
            summary = run(STINT, "report", "--view", "summary", "out.json").stdout
            self.assertIn("the whole run", summary)
            self.assertEqual("before regions" in summary, has_regions, summary)

    def test_every_ending_keeps_the_stacks_and_the_status(self):
        endings = {"exit": 0, "_exit": 3, "quick_exit": 4, "abort": 128 + signal.SIGABRT, "term": 128 + signal.SIGTERM,
                   "handle term": 128 + signal.SIGTERM, "crash": 128 + signal.SIGSEGV, "exec true": 0}
        for steps, status in endings.items():
            with self.subTest(steps):
                self.record("sh", "-c", f'ulimit -c 0; exec "$0" failed-exec burn {steps}', PLAIN, status=status)
                self.assert_burns(1)
                self.assertNotIn("checkpoint", self.text)

    def test_ctrl_c(self):
        process = self.start(PLAIN, "burn", "say", "wait", start_new_session=True,
                             preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        process.stdout.readline()
        os.killpg(process.pid, signal.SIGINT)
        self.assertEqual(process.wait(), -signal.SIGINT)
        self.assert_burns(1)

    def test_sigkill_leaves_a_checkpoint(self):
        self.record(PLAIN, "leak", *["burn"] * 6, "kill", status=128 + signal.SIGKILL)
        self.assertEqual(self.weight("retained", "leak"), LEAK)
        self.assertIn("Only the last checkpoint", self.text)

    def test_the_program_sees_default_actions(self):
        self.assertEqual(self.record(PLAIN, "signals").stdout, run(PLAIN, "signals").stdout)

    def test_a_command_that_cannot_run(self):
        self.assertIn("command not found", run(STINT, "record", "no-such", status=127, env=self.environment).stderr)
        self.assertIn("1ms to 24h", run(STINT, "record", "--checkpoint", "soon", "true", status=2).stderr)
        self.assertEqual(os.listdir("tmp"), [])


class Children(RecordTest):
    def test_threads_and_forks_count_once(self):
        self.record(PLAIN, "leak", "thread", "fork", "burn")
        self.assert_burns(2)
        self.assertEqual(self.rows(), {"record_plain": 2})
        self.assertEqual([self.weight(weight, "leak") for weight in ("allocated", "retained")], [LEAK, LEAK])

    def test_a_worker_that_inherits_a_full_mask_is_sampled(self):
        self.record(PLAIN, "worker")
        self.assert_burns(1)

    def test_each_program_has_a_top_row(self):
        other = shutil.copy(PLAIN, "./other")
        for how in ("exec", "spawn", "spawn-bare", "vfork"):
            with self.subTest(how):
                self.record(PLAIN, "burn", how, other, "burn")
                self.assertEqual(self.rows(), {"record_plain": 1, "other": 1})
                self.assert_burns(1)
                self.assert_burns(1, ("other",))

    def test_a_cleared_environment_stays_clear(self):
        self.assertEqual(self.record("env", "-i", "A=1", "/usr/bin/env", "/usr/bin/env").stdout, "A=1\n")
        self.assertEqual(self.rows(), {"env": 3})
        self.assertEqual(self.record("env", "-i", "LD_PRELOAD=", "/usr/bin/env").stdout, "LD_PRELOAD=\n")

    def test_a_daemon_outlives_the_command_in_silence(self):
        process = self.start(PLAIN, "burn", "daemon", "wait", "burn", "exec", PLAIN, "say")
        self.assertEqual(process.wait(), 0)
        self.assertEqual(process.communicate("\n"), ("here\n", ""))
        self.assert_burns(1)
        self.assertEqual(os.listdir("tmp"), [])


class Programs(RecordTest):
    def test_regions_are_kept_and_so_is_the_programs_own_output(self):
        for program in (REGIONS, HEADERS):
            with self.subTest(program):
                name = os.path.basename(program)
                done = self.record("sh", "-c", '"$0" burn leak; true', program, STINT_OUTPUT="own.json")
                self.assertEqual((done.stderr, glob.glob("own*")), ("", ["own.json"]))
                self.assertEqual(self.rows("own.json"), {"step": 2})
                self.assertEqual(self.rows(), {"sh": 1, name: 1, "step": 2})
                self.assert_burns(1, (name, "step"))
                self.assertEqual(self.weight("allocated", "leak", (name, "step")), LEAK)

    def test_a_program_without_stint_says_and_writes_nothing(self):
        done = self.record(PLAIN, "burn", STINT_OUTPUT="own.json", STINT_ENABLED="1", STINT_CHECKPOINT="10ms")
        self.assertEqual((done.stderr, glob.glob("own*")), ("", []))

    def test_a_program_of_another_abi_keeps_its_own_runtime_and_file(self):
        other = self.compile("other", f"-I{HERE}/../../include", "-DSTINTI_ABI_VERSION=999", "-DWITH_REGIONS")
        self.record(other, "burn", STINT_OUTPUT="own.json")
        self.assertEqual((glob.glob("own*"), self.rows("own.json")), (["own.json"], {"step": 1}))
        self.assertEqual(self.rows(), {"other": 1})
        self.assert_burns(1, ("other",))

    def test_a_static_program_runs_and_is_explained(self):
        static = self.compile("alone", "-static")
        for command in ([static], [PLAIN, "spawn", static], ["sh", "-c", '"$0" "$@"', static]):
            self.assertEqual(self.record(*command, "say", "exit").stdout.count("here"), 1)
            self.assertIn("alone has no stacks: it is linked statically", self.text)

    def test_a_go_program_runs_and_is_explained(self):
        self.assertIn("go version", self.record(need("golang-go", "go"), "version").stdout)
        self.assertIn("go has no stacks: it is written in Go", self.text)

    def test_a_sanitized_program_finds_no_leak_of_ours(self):
        done = self.record(self.compile("checked", "-fsanitize=address"), "burn")
        self.assertEqual(done.stderr, "")
        self.assert_burns(1, ("checked",))

    def test_the_users_allocator_stays(self):
        found = glob.glob("/usr/lib/*/libjemalloc.so.2")
        if not found:
            need("libjemalloc2")
        done = self.record(PLAIN, "leak", LD_PRELOAD=found[0], MALLOC_CONF="stats_print:true")
        self.assertEqual(done.stderr.count("Begin jemalloc statistics"), 2)  # the command's own too
        self.assertEqual(self.weight("retained", "leak"), LEAK)

    def test_without_the_heap(self):
        self.record(PLAIN, "burn", "leak", options=["--no-heap", "-o", "out.folded"])
        self.assertIn("without --no-heap", run(STINT, "report", "--stacks", "peak", "out.json", status=2).stderr)
        with open("out.folded", encoding="utf-8") as file:
            self.assertRegex(file.read(), r"record_plain;.*;main;.*burn \d+\n")


class Checkpoints(RecordTest):
    def copy_when(self, name, retained):
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline:
            if os.path.exists("out.json") and self.weight("retained", "leak", path=shutil.copy("out.json", name)) == retained:
                return name
            time.sleep(0.05)
        return self.fail(f"no checkpoint has {retained} bytes")

    def test_two_copies_of_an_idle_forked_server_show_its_leak(self):
        process = self.start("--checkpoint", "50ms", PLAIN, "say", "fork", "leak", "wait", "leak", "wait")
        process.stdout.readline()
        early = self.copy_when("early.json", LEAK)
        process.stdin.write("\n")
        process.stdin.flush()
        late = self.copy_when("late.json", 2 * LEAK)
        self.assertEqual(load(late)["run"]["ended"], "running")
        done = run(STINT, "diff", "--stacks", "retained", "--fail-above", "10", early, late, status=1)
        self.assertRegex(done.stdout, r"\+4\.00 MiB.* > leak")
        self.assertEqual(process.communicate("\n"), ("", ""))
        self.assertEqual(load("out.json")["run"]["ended"], "exit")


class Lines(RecordTest):
    def line_of(self, comment):
        with open(SOURCE, encoding="utf-8") as file:
            return next(number for number, line in enumerate(file, 1) if comment in line)

    def test_lines_and_inlined_functions(self):
        need("binutils", "addr2line")
        self.record(PLAIN, "burn", "leak")
        frames, _ = max(self.stacks("cpu", "--lines"), key=lambda stack: stack[1])
        self.assertEqual(frames[-1], f"spin [inlined] at program.c:{self.line_of('the hot line')}")
        self.assertRegex(frames[-2], r"^burn at program\.c:\d+$")
        frames, value = max(self.stacks("retained", "--lines"), key=lambda stack: stack[1])
        self.assertEqual((frames[-1], value), (f"leak at program.c:{self.line_of('the leaking line')}", LEAK))

    def test_a_rebuilt_program_and_a_missing_tool(self):
        self.record(shutil.copy(PLAIN, "./app"), "burn")
        report = (STINT, "report", "--stacks", "cpu", "--lines", "out.json")
        self.assertIn("binutils", run(*report, status=2, env={"PATH": "/nowhere"}).stderr)
        shutil.copy(REGIONS, "app")
        done = run(*report, status=2)
        self.assertIn("build id", done.stderr)
        self.assertRegex(done.stdout, r"burn  ")


main()
