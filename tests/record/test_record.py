"""`stint record` on real programs, judged by what `stint report` makes of its profile."""

import glob
import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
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

    def copy_when(self, name, retained):
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline:
            if os.path.exists("out.json") and self.weight("retained", "leak", path=shutil.copy("out.json", name)) == retained:
                return name
            time.sleep(0.05)
        return self.fail(f"no checkpoint has {retained} bytes")

    def compile(self, name, *options):
        done = subprocess.run([os.environ["CC"], "-D_GNU_SOURCE", "-pthread", SOURCE, "-o", name, *options], check=False)
        self.assertEqual(done.returncode, 0)
        return os.path.abspath(name)

    def build(self, name, source, *options):
        compiler = need("g++", "c++") if source.endswith(".cpp") else os.environ["CC"]
        flags = ("-D_GNU_SOURCE", "-pthread", f"-I{HERE}/../../include")
        run(compiler, *flags, f"{HERE}/guests/{source}", "-o", name, *options)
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
                   "handle term": 128 + signal.SIGTERM, "crash": 128 + signal.SIGSEGV, "exec true": 0,
                   "kill": 128 + signal.SIGKILL, "sys": 128 + signal.SIGSYS, "real-time": 128 + signal.SIGRTMIN,
                   "raw-exit": 5}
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

    def test_sigkill_loses_nothing_of_the_heap(self):
        self.record(PLAIN, "leak", "kill", status=128 + signal.SIGKILL)
        self.assertEqual(self.weight("retained", "leak"), LEAK)
        self.assertGreaterEqual(load("out.json")["heap"]["live"], LEAK)

    def test_regions_outlast_every_ending(self):
        for steps, status in {"_exit": 3, "term": 128 + signal.SIGTERM, "exec true": 0}.items():
            with self.subTest(steps):
                self.record(REGIONS, "say", "say", *steps.split(), status=status)
                self.assertGreaterEqual(self.rows()["step"], 2)
        self.record(REGIONS, *["burn"] * 8, "kill", status=128 + signal.SIGKILL)
        self.assertGreater(self.rows()["step"], 0)
        self.assertIn("last checkpoint", self.text)
        self.assert_burns(8, ("record_regions", "step"))

    def test_no_thread_runs_on_while_a_crashed_program_hands_over_its_regions(self):
        crash = self.build("crash", "crash.c")
        done = self.record("sh", "-c", 'ulimit -c 0; exec "$0"', crash, status=128 + signal.SIGSEGV)
        self.assertEqual(done.stdout, "")
        self.assertEqual(self.rows()["step 19999"], 1)

    def test_the_program_has_no_descriptor_or_thread_of_ours(self):
        steps = ("burn", "leak", "list", "reopen")
        self.assertEqual(self.record(PLAIN, *steps, options=["--checkpoint", "10ms"]).stdout, run(PLAIN, *steps).stdout)

    def test_the_profile_names_its_engine(self):
        self.record(PLAIN)
        self.assertIn(load("out.json")["stacks"]["cpu_engine"], ("perf", "timer"))

    def test_the_program_sees_default_actions(self):
        self.assertEqual(self.record(PLAIN, "signals").stdout, run(PLAIN, "signals").stdout)

    def test_a_command_that_cannot_run(self):
        self.assertIn("command not found", run(STINT, "record", "no-such", status=127, env=self.environment).stderr)
        self.assertIn("1ms to 24h", run(STINT, "record", "--checkpoint", "soon", "true", status=2).stderr)
        self.assertEqual(os.listdir("tmp"), [])


class Rights(RecordTest):
    def need_root(self):
        if os.geteuid():
            self.skipTest("needs root")

    def test_a_fork_that_can_open_nothing_takes_memory_as_it_grows(self):
        steps = ["no-files"] if os.geteuid() else ["chroot", "nobody", "no-files"]
        self.record(PLAIN, *steps, "fork", "many", "leak")
        self.assertEqual(self.weight("allocations", "descend"), 1 << 14)
        self.assertEqual(self.weight("retained", "leak"), LEAK)

    def test_a_program_that_is_started_by_another_user(self):
        self.need_root()
        os.chmod(".", 0o755)
        os.mkdir("bin")
        shutil.copytree(os.path.join(os.path.dirname(STINT), "../lib/stint"), "lib/stint")
        command = (shutil.copy(STINT, "bin/stint"), "record", "-o", "out.json", "-o", "stdout", PLAIN, "nobody", "exec",
                   shutil.copy(PLAIN, "./other"), "leak")
        if subprocess.run([PLAIN, "nobody", "exec", os.path.abspath("other")], check=False).returncode:
            self.skipTest("another user cannot reach the test's folder")
        run(*command, env=self.environment)
        self.assertEqual(self.weight("retained", "leak", ("other",)), LEAK)
        os.chmod("lib", 0o700)
        done = run(*command, env=self.environment)
        self.assertEqual(done.stderr, "")
        self.assertIn("other has no stacks: it was started where", done.stdout)

    def test_namespaces(self):
        unshare = need("util-linux", "unshare")
        if subprocess.run([unshare, "-Urpfi", "true"], check=False).returncode:
            self.skipTest("user namespaces are not allowed")
        for options in ("-Ur", "-Urpf"):
            self.record(unshare, options, PLAIN, "leak", options=["--checkpoint", "10ms"])
            self.assertEqual(self.weight("retained", "leak"), LEAK)
        self.record(unshare, "-Uri", PLAIN, "leak")
        self.assertIn("record_plain has no stacks", self.text)

    def test_a_small_address_space_and_no_temporary_folder(self):
        self.record("sh", "-c", 'ulimit -v 100000; exec "$0" leak', PLAIN, TMPDIR="/nowhere")
        self.assertEqual(self.weight("retained", "leak"), LEAK)

    def test_a_killed_command_leaves_no_shared_memory(self):
        def segments():
            with open("/proc/sysvipc/shm", encoding="ascii") as file:
                return [fields for fields in map(str.split, file) if fields[4] == str(process.pid)]
        process = self.start(PLAIN, "say", "wait")
        process.stdout.readline()
        self.assertEqual({int(fields[2], 8) & 0o777 for fields in segments()}, {0o600})
        process.kill()
        process.communicate()
        deadline = time.monotonic() + 30
        while segments() and time.monotonic() < deadline:
            time.sleep(0.01)
        self.assertEqual(segments(), [])


class Sizes(RecordTest):
    def test_processes_in_turn_are_one_run_and_their_sizes_are_not_added(self):
        self.record("sh", "-c", 'for i in 1 2 3 4 5 6 7 8; do "$0" leak; done', PLAIN)
        self.assertEqual(self.rows(), {"sh": 1, "record_plain": 8})
        self.assertEqual([self.weight(weight, "leak") for weight in ("allocated", "peak", "retained")],
                         [8 * LEAK, LEAK, LEAK])
        self.assertNotRegex(run(STINT, "report", "--view", "tree,summary,heap", "out.json").stdout, "runs|imbalance")

    def test_the_leaks_of_programs_in_turn_have_no_total(self):
        self.record("sh", "-c", '"$0" leak; "$1" leak; true', PLAIN, shutil.copy(PLAIN, "./other"))
        self.assertEqual([self.weight("retained", "leak", (name,)) for name in ("record_plain", "other")], [LEAK, LEAK])
        self.assertRegex(self.text, r"never freed (?:(?!TOTAL).)* MOST AT ONE TIME 4\.0\d MiB")

    def test_memory_that_is_not_from_malloc_is_spoken_of_first(self):
        self.record(sys.executable, "-c", "import mmap; m = mmap.mmap(-1, 100 << 20); m[::4096] = bytes(25600)")
        self.assertRegex(self.text, r"malloc: 1\d\d MiB resident, \S+ [KM]iB of it from malloc.* never freed")
        self.record(sys.executable, "-c", "b'x' * (100 << 20)")
        self.assertNotIn("not come from malloc", self.text)

    def test_processes_that_live_together_are_added(self):
        process = self.start("--checkpoint", "20ms", "sh", "-c", 'exec 3<&0; "$0" leak wait <&3 & "$0" leak wait; wait', PLAIN)
        self.copy_when("both.json", 2 * LEAK)
        process.communicate("")
        self.assertEqual(self.weight("peak", "leak"), 2 * LEAK)

    def test_forks_do_not_count_what_they_inherit(self):
        self.record(PLAIN, "leak", "forks")
        self.assertEqual(self.rows(), {"record_plain": 21})
        self.assertLess(load("out.json")["heap"]["live"], 1.1 * LEAK)
        self.assertNotRegex(run(STINT, "report", "out.json").stdout, r"\+[\d.]+ MiB")
        self.assertEqual(self.weight("peak", "leak"), LEAK)

    def test_each_program_has_its_own_cpu_time_and_peak(self):
        other = shutil.copy(PLAIN, "./other")
        self.record(PLAIN, "burn", "burn", "many", "exec", other, "burn")
        figures = {row["label"]: row["metrics"] for row in load("out.json")["regions"]}
        self.assertGreaterEqual(figures["record_plain"]["cpu_clock"]["sum"], 2 * BURN - 5 * MS)
        self.assertAlmostEqual(figures["other"]["cpu_clock"]["sum"], BURN, delta=0.5 * BURN)
        self.assertLess(figures["other"]["peak_rss"]["peak"], figures["record_plain"]["peak_rss"]["peak"] - 4 * MIB)
        self.assertRegex(self.text, r"program +processes .* other 1 \S+ ms .* \S+ MiB")

    def test_a_program_and_a_region_of_one_name_stay_apart(self):
        self.record(shutil.copy(REGIONS, "./step"), "say", "say")
        flat = run(STINT, "report", "--view", "flat", "out.json").stdout
        self.assertEqual(len(re.findall(r"\nstep ", flat)), 2, flat)

    def test_only_our_own_work_is_called_stint(self):
        self.record(PLAIN, *["many"] * 10)
        stacks = [frames for frames, _ in self.stacks("cpu") if "[stint]" in frames]
        self.assertTrue(stacks)
        self.assertEqual([frames for frames in stacks if frames.index("[stint]") != len(frames) - 1], [])


class Damage(RecordTest):
    def test_a_program_that_is_killed_at_any_instant_leaves_a_whole_profile(self):
        chance = random.Random(1)
        for _ in range(8):
            process = self.start("sh", "-c", 'echo $$; exec "$0" leak say churn', PLAIN)
            pid = int(process.stdout.readline())
            process.stdout.readline()
            time.sleep(chance.uniform(0, 0.03))
            os.kill(pid, signal.SIGKILL)
            self.assertEqual((process.wait(), process.stderr.read()), (128 + signal.SIGKILL, ""))
            self.assertEqual(self.weight("retained", "leak"), LEAK)

    def test_a_program_that_overwrites_the_shared_memory_harms_neither_side(self):
        for seed in range(8):
            done = self.record(REGIONS, "leak", "burn", f"scribble{seed}", "leak", "fork", "leak", "say", STINT_OUTPUT="none")
            self.assertEqual(done.stdout, "here\n")
            run(STINT, "report", "--view", "tree,summary,heap", "out.json")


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
        out, said = process.communicate("\n")
        self.assertEqual(out, "here\n")
        self.assertRegex(said, r"^[^\n]*still running[^\n]*--wait-all[^\n]*\n$")
        self.assertRegex(run(STINT, "report", "out.json").stdout.splitlines()[0], "still running.*--wait-all")
        self.assert_burns(1)

    def test_wait_all_follows_a_daemon(self):
        self.record(PLAIN, "daemon", "burn", "exec", PLAIN, "burn", options=["--wait-all"])
        self.assert_burns(2)
        self.assertNotIn("still running", self.text)

    def test_wait_all_ends_on_request(self):
        process = self.start("--wait-all", PLAIN, "daemon", "leak", "say", "wait")
        process.stdout.readline()
        while process.poll() is None:
            process.terminate()
            time.sleep(0.05)
        self.assertEqual(self.weight("retained", "leak"), LEAK)

    def test_a_child_without_handlers_of_fork_leaves_its_parents_sums_alone(self):
        self.record(PLAIN, "leak", "raw-fork")
        self.assertEqual([self.weight(weight, "leak") for weight in ("allocated", "retained")], [LEAK, LEAK])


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

    def test_a_static_descendant_runs_and_is_explained(self):
        static = self.compile("alone", "-static")
        for command in ([PLAIN, "spawn", static], ["sh", "-c", '"$0" "$@"', static]):
            self.assertEqual(self.record(*command, "say", "exit").stdout.count("here"), 1)
            self.assertIn("alone has no stacks: it is linked statically", self.text)

    def test_a_go_program_runs_and_is_explained(self):
        self.assertIn("go version", self.record(need("golang-go", "go"), "version").stdout)
        self.assertIn("a Go program has its own heap", " ".join(self.text.split()))
        with open("out.json", encoding="utf-8") as file:
            self.assertEqual([row["count"] for row in json.load(file)["regions"]], [1])
        self.record("sh", "-c", "go version")
        self.assertIn("go has no stacks: it is written in Go", self.text)

    def test_a_go_program_keeps_its_signal_stack(self):
        """Without one it dies only if it preempts its first thread, as one run in ten does."""
        self.record("sh", "-ec", f"for i in $(seq 40); do {need('golang-go', 'go')} version; done")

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


class Libraries(RecordTest):
    """A C program with a C++ library: recorded, with the headers alone, and with both."""

    def each_way(self, library, *functions, links=(), **variables):
        for name, options in (("plain", ()), ("headers", ("-DWITH_HEADERS", "-rdynamic"))):
            if not os.path.exists(name):
                self.build(name, "host.c", *options, "-Wl,--no-as-needed", *links, "-ldl")
            command = ("timeout", "-s", "KILL", "60", f"./{name}", library, *functions)
            self.assertEqual(self.record(*command, **variables).stdout, "done\n")
            yield
        done = run(*command, env={**self.environment, "STINT_OUTPUT": "out.json", **variables})
        self.assertEqual(done.stdout, "done\n")
        yield

    def plugin(self, name, *options):
        return self.build(name, "plugin.cpp", "-std=c++17", "-shared", "-fPIC", "-O1", *options)

    def retained(self, function):
        return self.weight("retained", function, ())

    def test_new_is_the_plugins_own(self):
        for options in ((), ("-DOWN_NEW", "-Wl,-Bsymbolic-functions")):
            for _ in self.each_way(self.plugin("plugin.so", *options), "refuse_too_much", "trade_with_library", "lose"):
                self.assertAlmostEqual(self.retained("lose"), 2 * MIB, delta=100)

    def test_a_linked_library_keeps_its_new_and_what_it_frees_at_exit_is_no_leak(self):
        library = self.plugin("library.so", "-DOWN_NEW", "-Wl,-Bsymbolic-functions")
        for _ in self.each_way(library, "trade_with_library", "fill_until_exit", links=[library]):
            self.assertGreater(self.weight("allocated", "fill_until_exit", ()), 4000000)
            self.assertEqual(self.retained("fill_until_exit"), 0)

    def test_an_allocators_own_new_and_strdup_are_counted(self):
        plugin = self.plugin("plugin.so")
        bump = self.build("bump.so", "bump.c", "-shared", "-fPIC", "-fno-builtin")
        for _ in self.each_way(plugin, "lose", LD_PRELOAD=bump):
            self.assertEqual(self.retained("lose"), 2 * MIB)
        found = glob.glob("/usr/lib/*/libjemalloc.so.2") or need("libjemalloc2")
        for _ in self.each_way(plugin, "refuse_too_much", "fill_until_exit", "lose", LD_PRELOAD=found[0]):
            self.assertEqual([self.retained("lose"), self.retained("fill_until_exit")], [2 * MIB, 0])

    def test_a_script_puts_an_allocator_in_front(self):
        bump = self.build("bump.so", "bump.c", "-shared", "-fPIC", "-fno-builtin")
        self.record("sh", "-c", 'LD_PRELOAD=$1:$LD_PRELOAD exec "$0" leak', PLAIN, bump)
        self.assertEqual(self.weight("retained", "leak"), LEAK)

    def test_nothing_is_looked_up_while_a_plugin_is_loaded(self):
        self.assertEqual(len(list(self.each_way(self.plugin("plugin.so", "-DSPAWNS")))), 3)


class Confined(RecordTest):
    def test_filters_that_kill(self):
        sandbox = self.build("sandbox", "sandbox.c", "-O1")
        if subprocess.run([sandbox, "strict"], check=False).returncode == 77:
            self.skipTest("seccomp is not allowed")
        for mode in ("strict", "few", "most"):
            self.assertEqual(self.record(sandbox, mode).stdout, "done\n")
            self.assertEqual("seccomp" in self.text, mode != "most", self.text)
        self.assertGreater(self.weight("cpu", "work", ()), 0)
        self.assertEqual(self.weight("allocations", "work", ()), 2000)
        self.assertEqual(self.record(sandbox, "most", PLAIN, "say").stdout, "here\n")
        self.assertIn("record_plain has no stacks: it was started under a seccomp filter", self.text)

    def test_sanitizers(self):
        for options, why in ((["-fsanitize=address", f"{HERE}/guests/options.c"], "it defines __asan_default_options"),
                             (["-fsanitize=thread"], "it ran under")):
            program = self.compile("checked", *options)
            if "san.so" not in run("ldd", program).stdout or subprocess.run([program], check=False).returncode:
                self.skipTest("needs gcc's sanitizers")
            done = self.record("sh", "-c", '"$0" thread say', program)
            self.assertEqual((done.stdout, done.stderr), ("here\n", ""))
            self.assertIn("checked has no stacks: " + why, self.text)

    def test_valgrind(self):
        done = self.record(need("valgrind", "valgrind"), "-q", "--error-exitcode=9", PLAIN, "fork", "say")
        self.assertEqual((done.stdout, done.stderr), ("here\n", ""))
        self.assertIn("record_plain has no stacks: it ran under valgrind", self.text)

    def test_a_loader_of_the_programs_own(self):
        loader = re.search(r"/\S*ld-linux\S*", run("ldd", PLAIN).stdout)
        if not loader:
            self.skipTest("needs glibc")
        with open(loader[0], "rb") as file:
            code = file.read()
        if b"release version 2." not in code:
            self.skipTest("needs glibc 2.33")
        program = self.compile("own", "-Wl,--dynamic-linker=" + shutil.copy(loader[0], os.path.abspath("loader")))
        self.record(program, "leak")
        self.assertEqual(self.weight("retained", "leak", ("own",)), LEAK)
        with open("loader", "wb") as file:
            file.write(re.sub(rb"release version 2\.\d\d", b"release version 2.17", code))
        self.assertEqual(self.record(program, "say").stdout, "here\n")
        self.assertIn("own has no stacks: it has a glibc of its own", self.text)


class Checkpoints(RecordTest):
    def test_a_file_can_be_read_during_the_run_unasked(self):
        process = self.start(PLAIN, "leak", "wait")
        self.assertEqual(load(self.copy_when("early.json", LEAK))["run"]["ended"], "running")
        process.communicate("")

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
        need("llvm", "llvm-symbolizer")
        self.record(PLAIN, "burn", "leak")
        frames, _ = max(self.stacks("cpu", "--lines"), key=lambda stack: stack[1])
        self.assertEqual(frames[-1], f"spin [inlined] at program.c:{self.line_of('the hot line')}")
        self.assertRegex(frames[-2], r"^burn at program\.c:\d+$")
        frames, value = max(self.stacks("retained", "--lines"), key=lambda stack: stack[1])
        self.assertEqual((frames[-1], value), (f"leak at program.c:{self.line_of('the leaking line')}", LEAK))

    def test_a_rebuilt_program_and_a_missing_tool(self):
        self.record(shutil.copy(PLAIN, "./app"), "burn")
        report = (STINT, "report", "--stacks", "cpu", "--lines", "out.json")
        self.assertIn("llvm", run(*report, status=2, env={"PATH": "/nowhere"}).stderr)
        shutil.copy(REGIONS, "app")
        done = run(*report, status=2)
        self.assertIn("build id", done.stderr)
        self.assertRegex(done.stdout, r"burn  ")


main()
